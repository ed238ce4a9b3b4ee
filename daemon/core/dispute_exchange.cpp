#include "daemon/core/dispute_exchange.hpp"

#include <set>

#include <fmt/format.h>

#include "daemon/core/core.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/risk/events.hpp"

namespace soden {

using risk::Dispute;

const Context& DisputeExchange::context() const { return core_.gossip().context(); }

risk::Disputes& DisputeExchange::disputes() {
  if (!disputes_) disputes_ = risk::load_disputes(*core_.replica().store().read(), recorder_.vault().value());
  return *disputes_;
}

bool DisputeExchange::can_act() const {
  return context().self != 0 && !core_.replica().progress().catching_up && !core_.write_refusal() &&
         recorder_.vault();
}

void DisputeExchange::require_ready() const {
  if (can_act()) return;
  throw core_.write_refusal().value_or(Error{"not_ready",
                                             phrase("catching_up", "this node is still catching up"),
                                             "wait until `soden status` shows no warning"});
}

std::vector<Dispute> DisputeExchange::all() {
  std::vector<Dispute> found;
  if (!recorder_.vault()) return found;
  for (const auto& [id, dispute] : disputes()) {
    if (!dispute.is_erased()) found.push_back(dispute);
  }
  std::ranges::stable_sort(found, {}, &Dispute::opened);
  return found;
}

std::size_t DisputeExchange::awaiting_review() {
  if (!recorder_.vault()) return 0;
  return std::ranges::count_if(
      disputes(), [](const auto& entry) { return entry.second.incoming && entry.second.is_open(); });
}

WallTime DisputeExchange::settled_until(MemberId lender, Mark mark) {
  const auto listing =
      live_listing(*core_.replica().store().read(), table::listings(lender), mark, core_.replica().today());
  WallTime until;
  for (const auto& [id, dispute] : disputes()) {
    const bool is_against = dispute.incoming ? lender == context().self : lender == dispute.peer;
    // A listing from after the ruling is another one.
    if (listing && is_against && dispute.state == Dispute::State::upheld &&
        has_any(dispute.subjects, {&mark, 1}) &&
        listing->listed <= day_of(dispute.closed) + std::chrono::days{1})
      until = std::max(until, dispute.settled_until);
  }
  return until;
}

WallTime DisputeExchange::settled_until(MemberId lender, const risk::Subjects& subjects) {
  std::optional<WallTime> earliest;
  for (const risk::Subject& subject : subjects) {
    if (count_listed(lender, {subject}) > 0)
      earliest = std::min(earliest.value_or(WallTime::max()), settled_until(lender, subject.mark));
  }
  return earliest.value_or(WallTime{});
}

void DisputeExchange::settle(Dispute dispute, const risk::Actor& actor) {
  dispute.closed = dispute.is_open() ? WallTime{} : context().time.wall();
  const auto is_disputed = [&](const risk::Subject& subject) {
    // Or a second dispute, opened meanwhile, would keep the mark on.
    if (dispute.state == Dispute::State::upheld ||
        settled_until(context().self, subject.mark) > context().time.wall())
      return false;
    return dispute.is_open() || std::ranges::any_of(disputes(), [&](const auto& other) {
             return other.first != dispute.id && other.second.incoming && other.second.is_open() &&
                    std::ranges::binary_search(other.second.subjects, subject);
           });
  };
  const auto edit = [&](Editor& editor) {
    for (const risk::Subject& subject : dispute.subjects) {
      dispute.state == Dispute::State::withdrawn ? editor.withdraw(subject.mark)
                                                 : editor.set_disputed(subject.mark, is_disputed(subject));
    }
  };
  recorder_.record(
      {actor,
       fmt::format("dispute_{}", name_of(dispute.state)),
       {{"dispute", dispute.name()},
        {dispute.incoming ? "from" : "to", dispute.peer_name},
        {dispute.is_open() ? "reason" : "reply", dispute.is_open() ? dispute.reason : dispute.reply}},
       {{"disputed", marks_of(dispute.subjects)}}},
      [&](Transaction& store) {
        risk::save(store, *recorder_.vault(), dispute);
        risk::events::raise(
            store, dispute.is_open() ? risk::Event::Type::dispute_opened : risk::Event::Type::dispute_closed,
            dispute.peer_name,
            {{"dispute", dispute.name()},
             {"direction", dispute.incoming ? "received" : "sent"},
             {"state", std::string{name_of(dispute.state)}}},
            context().time.wall());
      },
      [&] {
        if (dispute.incoming) recorder_.attribute({{actor, "dispute_listing"}}, [&] { core_.edit(edit); });
      });
  disputes()[dispute.id] = dispute;
  must_post_ = true;
}

risk::Subjects DisputeExchange::listed_by(MemberId lender, const Person& person) const {
  const auto store = core_.replica().store().read();
  const Finder& finder = core_.replica().finder();
  std::set<risk::Subject> listed;
  for (const Identifier& identifier : person) {
    // Every epoch's mark goes, in case the lender moves its list meanwhile.
    risk::Subjects subjects = risk::subjects_of(identifier, finder.view()->markers);
    const risk::Subject newest = subjects.back();
    for (const Mark mark : finder.guarded_marks(lender, identifier))
      subjects.push_back({mark, identifier.kind});
    for (const risk::Subject& subject : subjects) {
      if (!live_listing(*store, table::listings(lender), subject.mark, day_of(context().time.wall())))
        continue;
      listed.insert({subject, newest});
    }
  }
  return {listed.begin(), listed.end()};
}

std::size_t DisputeExchange::count_listed(MemberId lender, const risk::Subjects& subjects) const {
  const auto store = core_.replica().store().read();
  return std::ranges::count_if(subjects, [&](const risk::Subject& subject) {
    return live_listing(*store, table::listings(lender), subject.mark, day_of(context().time.wall()))
        .has_value();
  });
}

std::vector<Dispute> DisputeExchange::open(const Person& person, const std::string& lender,
                                           const std::string& reason, const risk::Actor& actor) {
  require_ready();
  if (2 * person.size() > Dispute::max_subjects) {
    throw Error{"too_large", fmt::format("a dispute can name {} identifiers", Dispute::max_subjects / 2),
                "split it"};
  }
  const MemberId only = lender.empty() ? 0 : core_.member_named(lender).id;
  const WallTime now = context().time.wall();
  std::vector<Dispute> opened;
  std::optional<Error> settled;
  std::size_t open_count = std::ranges::count_if(
      disputes(), [](const auto& entry) { return entry.second.is_open() && !entry.second.incoming; });
  for (const auto& [id, member] : context().roster().members()) {
    if (id == context().self || (only != 0 && id != only)) continue;
    Dispute fresh{.id = context().random.next(),
                  .opened = now,
                  .subjects = listed_by(id, person),
                  .reason = reason,
                  .peer = id,
                  .peer_name = member.name,
                  .received = now};
    if (fresh.subjects.empty()) continue;
    if (const WallTime until = settled_until(id, fresh.subjects); until > now) {
      settled.emplace(
          "dispute_settled",
          phrase("already_upheld", "{} has upheld those listings, which cannot be disputed again before {}",
                 member.name, format_day(day_of(until) + std::chrono::days{1})),
          "take new evidence to that lender directly, or disregard the listings with `soden allow`");
      continue;
    }
    if (fresh.subjects.size() > Dispute::max_subjects)
      throw Error{"too_large", member.name + " has those identifiers under too many marks for one dispute",
                  "split it"};
    fresh.listings = count_listed(id, fresh.subjects);
    const auto same = std::ranges::find_if(disputes(), [&](const auto& entry) {
      return entry.second.is_open() && !entry.second.incoming && entry.second.peer == fresh.peer &&
             entry.second.subjects == fresh.subjects;
    });
    if (same == disputes().end()) ++open_count;
    opened.push_back(same != disputes().end() ? same->second : fresh);
  }
  if (opened.empty() && settled) throw std::move(*settled);
  if (opened.empty()) {
    throw Error{"not_listed",
                only != 0 && only != context().self ? lender + " lists none of those identifiers"
                                                    : "no other lender lists those identifiers",
                "see `soden check`, and withdraw this lender's own listings with `soden remove`"};
  }
  if (open_count > Dispute::max_open) {
    throw Error{"limit_exceeded",
                phrase("too_many_disputes", "a lender can have {} disputes open", Dispute::max_open),
                "wait for answers, or take some back with `soden dispute cancel`"};
  }
  for (const Dispute& dispute : opened) {
    if (!disputes().contains(dispute.id)) settle(dispute, actor);
  }
  post_letters();
  return opened;
}

Dispute DisputeExchange::named(const std::string& id) {
  constexpr std::size_t shortest_id = 4;
  std::vector<const Dispute*> found;
  for (const auto& [key, dispute] : disputes()) {
    if (id.size() >= shortest_id && dispute.name().starts_with(id)) found.push_back(&dispute);
  }
  if (found.size() == 1) return *found.front();
  throw Error{"unknown_dispute",
              found.empty() ? "no dispute has that id" : "several disputes' ids start like that",
              "see `soden dispute list`"};
}

Dispute DisputeExchange::close(const std::string& id, Dispute::State outcome, const std::string& reply,
                               bool confirmed, const risk::Actor& actor) {
  require_ready();
  Dispute dispute = named(id);
  if (dispute.incoming == (outcome == Dispute::State::cancelled)) {
    throw Error{"wrong_side",
                dispute.incoming ? "another lender opened that dispute"
                                 : "only the lender behind a listing can uphold or withdraw it",
                dispute.incoming ? "use `soden dispute uphold` or `withdraw`" : "use `soden dispute cancel`"};
  }
  if (dispute.state == outcome) return dispute;
  if (!dispute.is_open()) {
    throw Error{"dispute_closed", fmt::format("that dispute is closed, as {}", name_of(dispute.state)),
                "see `soden dispute list --all`"};
  }
  // Marks do not show whose they are, so one dispute could be made to carry several people's.
  std::set<Kind> kinds;
  for (const risk::Subject& subject : dispute.subjects) kinds.insert(subject.kind);
  const std::size_t listings = count_listed(context().self, dispute.subjects);
  if (outcome == Dispute::State::withdrawn && listings > kinds.size() && !confirmed) {
    throw Error{"confirmation_required",
                phrase("dispute_of_many",
                       "that dispute covers {} listings, which may not all be one person's", listings),
                "see whose they are with `soden dispute list --file`, and then pass --yes"};
  }
  dispute.state = outcome;
  dispute.reply = reply;
  if (outcome == Dispute::State::upheld) dispute.settled_until = context().time.wall() + Dispute::settled_for;
  settle(dispute, actor);
  tend();
  return disputes().at(dispute.id);
}

void DisputeExchange::erase(std::span<const Mark> marks, const risk::Actor& actor) {
  require_ready();
  tend();
  for (auto [id, dispute] : risk::Disputes{disputes()}) {
    if (!has_any(dispute.subjects, marks)) continue;
    if (dispute.is_open()) {
      dispute.state = dispute.incoming ? Dispute::State::lapsed : Dispute::State::cancelled;
      settle(dispute, actor);
    }
    Dispute blank = disputes().at(id);
    blank.subjects = {};
    blank.reason = blank.reply = {};
    recorder_.commit([&](Transaction& store) { risk::save(store, *recorder_.vault(), blank); });
    disputes()[id] = blank;
  }
  post_letters();
}

void DisputeExchange::read_letter(const Member& author, const risk::Letter& letter) {
  const risk::Actor actor = "lender=" + author.name;
  const WallTime now = context().time.wall();
  std::size_t lately = reopened_today_[author.id];
  for (auto [id, dispute] : risk::Disputes{disputes()}) {
    if (dispute.peer != author.id) continue;
    if (dispute.incoming && dispute.received > now - 24h) ++lately;
    if (!dispute.is_open()) continue;
    if (dispute.incoming) {
      if (std::ranges::find(letter.requests, id, &Dispute::id) == letter.requests.end())
        dispute.state = Dispute::State::cancelled;
    } else if (const auto answer = std::ranges::find(letter.answers, id, &Dispute::id);
               answer != letter.answers.end()) {
      dispute.state = answer->state;
      dispute.reply = answer->reply;
      // An older release names no time.
      const WallTime latest = now + Dispute::settled_for;
      if (dispute.state == Dispute::State::upheld)
        dispute.settled_until =
            answer->settled_until == WallTime{} ? latest : std::min(answer->settled_until, latest);
    }
    if (!dispute.is_open()) settle(dispute, actor);
  }

  for (const Dispute& request : letter.requests) {
    const auto known = disputes().find(request.id);
    // A request that went and is back was never really cancelled: one of the two nodes was restored.
    const bool is_back = known != disputes().end() && known->second.incoming &&
                         known->second.peer == author.id && known->second.state == Dispute::State::cancelled;
    if ((known != disputes().end() && !is_back) || lately++ >= max_received_a_day) continue;
    if (is_back) ++reopened_today_[author.id];
    // An edit may name a mark only once.
    std::map<Mark, Kind> distinct;
    for (const auto& [mark, kind] : request.subjects) distinct.emplace(mark, kind);
    Dispute dispute{.id = request.id,
                    .opened = std::clamp(request.opened, WallTime{}, now),
                    .reason = request.reason,
                    .incoming = true,
                    .peer = author.id,
                    .peer_name = author.name,
                    .received = now};
    for (const auto& [mark, kind] : distinct) dispute.subjects.push_back({mark, kind});
    dispute.listings = count_listed(context().self, dispute.subjects);
    // The lister decides this too, since the asker may be another member, or run any program.
    if (const WallTime until = settled_until(context().self, dispute.subjects); until > now) {
      dispute.state = Dispute::State::upheld;
      dispute.settled_until = until;
      dispute.reply = fmt::format("Already reviewed and upheld. It can be disputed again from {}.",
                                  format_day(day_of(until) + std::chrono::days{1}));
    }
    settle(std::move(dispute), actor);
  }
}

/// Closes the disputes that have lost their listings or their other lender, and marks the listings of the
/// rest.
void DisputeExchange::review_listings() {
  std::vector<Dispute> over;
  std::set<Mark> unmarked;
  {
    const auto store = core_.replica().store().read();
    for (const auto& [id, dispute] : disputes()) {
      if (!dispute.is_open()) continue;
      bool stands = context().roster().find(dispute.peer) != nullptr;
      bool withdrawn = false;
      if (stands && dispute.incoming) {
        stands = false;
        for (const auto& [mark, kind] : dispute.subjects) {
          const auto listing =
              live_listing(*store, table::listings(context().self), mark, day_of(context().time.wall()));
          stands |= listing.has_value();
          withdrawn |= store->get(table::withdrawals, mark).has_value();
          if (listing && !listing->disputed) unmarked.insert(mark);
        }
      }
      if (stands) continue;
      Dispute& closed = over.emplace_back(dispute);
      closed.state = withdrawn ? Dispute::State::withdrawn : Dispute::State::lapsed;
      // Nothing ties an old mark to the new one of the same identifier.
      if (!withdrawn && dispute.incoming && context().roster().markings().size() > 1)
        closed.reply = "The listings may have moved to a new mark key. Check, and dispute them again.";
    }
  }
  for (const Dispute& dispute : over) settle(dispute, "node");
  std::erase_if(unmarked,
                [&](Mark mark) { return settled_until(context().self, mark) > context().time.wall(); });
  set_disputed(unmarked, true);
}

/// A restored node takes its listings back from its peers, marks and all, but not the disputes behind them.
void DisputeExchange::sweep_some() {
  constexpr std::size_t rows_per_sweep = 1 << 18;
  std::set<Mark> stray;
  std::optional<Mark> next;
  std::size_t rows = 0;
  core_.replica().store().read()->scan(table::listings(context().self), *sweep_from_, last_mark,
                                       [&](Mark mark, ByteView row) {
                                         if (rows++ == rows_per_sweep) next = mark;
                                         if (!next && Listing::from_row(row).disputed) stray.insert(mark);
                                         return !next;
                                       });
  for (const auto& [id, dispute] : disputes()) {
    for (const risk::Subject& subject : dispute.subjects) {
      if (dispute.incoming && dispute.is_open()) stray.erase(subject.mark);
    }
  }
  set_disputed(stray, false);
  sweep_from_ = next;
}

void DisputeExchange::set_disputed(const std::set<Mark>& marks, bool disputed) {
  if (marks.empty()) return;
  recorder_.attribute({{"node", "dispute_listing"}}, [&] {
    core_.edit([&](Editor& editor) {
      for (const Mark mark : marks) editor.set_disputed(mark, disputed);
    });
  });
}

void DisputeExchange::post_letters() {
  std::map<MemberId, risk::Letter> letters;
  // Each answer with its place among those to its lender, so that the lenders take turns if not all fit.
  std::multimap<std::size_t, const Dispute*> owed;
  std::map<MemberId, std::size_t> places;
  for (const auto& [id, dispute] : disputes()) {
    if (context().roster().find(dispute.peer) == nullptr) continue;
    const std::vector<std::uint64_t>& asked = read_[dispute.peer].requests;
    if (!dispute.incoming && dispute.is_open()) letters[dispute.peer].requests.push_back(dispute);
    if (dispute.incoming && !dispute.is_open() && std::ranges::find(asked, id) != asked.end())
      owed.emplace(places[dispute.peer]++, &dispute);
  }
  while (owed.size() > Dispute::max_open) owed.erase(std::prev(owed.end()));
  for (const auto& [place, dispute] : owed) {
    letters[dispute->peer].answers.push_back({.id = dispute->id,
                                              .state = dispute->state,
                                              .reply = dispute->reply,
                                              .settled_until = dispute->settled_until});
  }
  std::map<PublicKey, risk::Letter> by_key;
  for (const auto& [member, letter] : letters) by_key[context().roster().find(member)->key()] = letter;
  const Note* note = core_.gossip().board().find({context().self, Topic::post});
  const bool has_nothing_to_say = letters.empty() && (note == nullptr || note->content.empty());
  if (posted_ != by_key && !has_nothing_to_say) {
    core_.post(letters.empty()
                   ? Bytes{}
                   : risk::seal_letters(letters, context().self, context().roster(), context().random));
  }
  posted_ = std::move(by_key);
  must_post_ = false;
}

void DisputeExchange::tend() {
  if (!can_act() || core_.gossip().presence().is_cloned(context().self)) return;
  const Day today = day_of(context().time.wall());
  const bool is_new_day = today != std::get<Day>(reviewed_);
  if (is_new_day) reopened_today_.clear();
  if (is_new_day || !core_.gossip().feeds().own_heads_elsewhere().empty()) sweep_from_ = 0;
  bool has_news = false;
  bool anyone_has_written = false;
  for (const auto& [id, member] : context().roster().members()) {
    const Note* note = core_.gossip().board().find({id, Topic::post});
    anyone_has_written |= note != nullptr;
    if (note == nullptr || (note->version == read_[id].version && !is_new_day)) continue;
    Read read{note->version};
    const auto letter = note->content.empty()
                            ? risk::Letter{}
                            : risk::open_letter(note->content, id, context().self, context().identity);
    if (letter && id != context().self) {
      read_letter(member, *letter);
      for (const Dispute& request : letter->requests) read.requests.push_back(request.id);
    }
    read_[id] = std::move(read);
    has_news = true;
  }
  const auto state = [&] {
    return std::tuple{core_.replica().feed(context().self).head, context().roster().size(), today};
  };
  if (has_news || state() != reviewed_) {
    must_post_ = true;
    review_listings();
    reviewed_ = state();
  }
  if (must_post_) post_letters();
  if (sweep_from_ && anyone_has_written && !core_.gossip().board().awaits_any(Topic::post)) sweep_some();
}

}  // namespace soden
