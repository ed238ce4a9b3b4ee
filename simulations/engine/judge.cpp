#include "simulations/engine/judge.hpp"

#include <fmt/format.h>

namespace soden::sim {
namespace {

Roster roster_on(const Host& host) {
  return host.is_up() ? host.core().replica().roster() : load_roster(host.disk());
}

constexpr std::string_view phone_prefix = "+849";

/// Each lender's feed as a disk has it, whether or not its node is up.
std::map<std::string, Feed> feeds_on(const Host& host) {
  const Roster roster = roster_on(host);
  std::map<std::string, Feed> feeds;
  host.disk().read()->scan(table::lender_states, 0, last_key, [&](std::uint64_t lender, ByteView record) {
    feeds[roster.find(static_cast<MemberId>(lender))->name] = LenderState::decode(record).feed;
    return true;
  });
  return feeds;
}

bool has_muted(const Host& host, const Member& lender) {
  return std::ranges::count(host.core().replica().local().muted, lender.id) > 0;
}

bool holds_whole(const std::map<std::string, Feed>& feeds, const std::string& lender,
                 const Request& request) {
  const auto feed = feeds.find(lender);
  return feed != feeds.end() && !feed->second.partial && LenderModel::includes(feed->second, request);
}

/// Up to this many members, every lender's clocks are demanded at every check.
constexpr std::size_t demanding_members = 12;

}  // namespace

Person person_of(PersonId id) { return {{Kind::phone, fmt::format("{}{:08}", phone_prefix, id)}}; }

std::vector<Person> people_of(std::span<const PersonId> ids) {
  std::vector<Person> people;
  people.reserve(ids.size());
  for (const PersonId id : ids) people.push_back(person_of(id));
  return people;
}

std::vector<Mark> open_marks_of(const Host& host, const Person& person) {
  const MarkInput input{static_cast<std::uint8_t>(person[0].kind), person[0].value};
  const auto view = host.core().replica().finder().view();
  std::vector<Mark> marks;
  for (const auto& marker : view->markers) {
    if (marker) marker->mark({&input, 1}, {&marks.emplace_back(), 1});
  }
  return marks;
}

Facts facts_of(std::size_t category, const Roster& roster) {
  if (!roster.allows_facts() || category == 1) return {};
  return category == 0 ? Facts{0, 5, day_of(dawn) - std::chrono::days{10}}
                       : Facts{1e6 * static_cast<double>(category), 40 * category, {}};
}

bool holds_phone_number(ByteView bytes) {
  const std::string_view text = text_of(bytes);
  for (auto at = text.find(phone_prefix); at != text.npos; at = text.find(phone_prefix, at + 1)) {
    const std::string_view digits = text.substr(at + phone_prefix.size(), 8);
    if (digits.size() == 8 && digits.find_first_not_of("0123456789") == digits.npos) return true;
  }
  return false;
}

bool Judge::is_wanted(PersonId person) const {
  return std::ranges::any_of(models_, [&](const auto& entry) {
    return !entry.second.dismissed && entry.second.last_listed(person);
  });
}

Answers Judge::examine(const Host& host, std::span<const PersonId> people, std::shared_ptr<Inquiry> inquiry) {
  const Core& core = host.core();
  Answers answers = service::check(
      host.node(), people_of(people),
      {.freshness = core.settings().freshness, .wants_rulings = false, .inquiry = std::move(inquiry)},
      "judge");
  for (const auto& [id, lender] : core.replica().roster().members()) {
    if (!models_.contains(lender.name) || has_muted(host, lender)) continue;
    examine_progress(host, lender, answers);
    examine_lender(host, lender, people, answers);
    examine_marking(host, lender, people);
  }
  examine_catch_up(host, answers);
  if (models_.size() <= demanding_members) examine_demanded_clocks(host, *answers.sync_state);
  for (std::size_t index = 0; index < people.size(); ++index) {
    if (answers.verdict(index) == Verdict::clear && !answers.unasked_about(index).empty()) {
      accuse_(fmt::format("{} says `clear` of person {}, and has not asked {}", host.name(), people[index],
                          answers.unasked_about(index).front().lender));
    }
    for (const Match& match : answers.matches[index]) {
      if (core.replica().roster().find_named(match.lender) != nullptr && models_.contains(match.lender))
        continue;
      accuse_(fmt::format("{} says that {}, which has no list, lists person {}", host.name(), match.lender,
                          people[index]));
    }
  }
  return answers;
}

void Judge::examine_lender(const Host& host, const Member& lender, std::span<const PersonId> people,
                           const Answers& answers) {
  const Replica& replica = host.core().replica();
  const LenderModel& list = models_.at(lender.name);
  const Feed& feed = replica.feed(lender.id);
  auto& last_whole = dossiers_[&host].last_whole;
  if (!feed.partial) last_whole[lender.name] = feed;
  const auto whole = last_whole.find(lender.name);
  if (whole == last_whole.end()) return;

  for (std::size_t index = 0; index < people.size(); ++index) {
    // Part way through a checkpoint, only those whom nothing has changed are known.
    if (feed.partial &&
        (list.honest_from != 0 || list.told_of_guess || list.differs(whole->second, feed, people[index])))
      continue;
    const Expectation expected =
        list.expect(whole->second, people[index], day_of(host.wall()), latest_day, converged);
    const Matches& matches = answers.matches[index];
    const auto match = std::ranges::find(matches, lender.name, &Match::lender);
    const auto accuse = [&](std::string_view what) {
      accuse_(fmt::format("{} {} person {} by {}, at update {}; the last request was {}", host.name(), what,
                          people[index], lender.name, feed.head.seq,
                          expected.last != nullptr ? name_of(expected.last->intent) : "none"));
    };
    if (match == matches.end()) {
      // A node that lacks a mark key, or is between two epochs, may miss a listing as long as it says so.
      const bool excused =
          answers.doubt && (replica.lender_state(lender.id).changing_epoch || !answers.sync_state->self);
      const bool is_unasked =
          std::ranges::count(answers.unasked_about(index), lender.name, &Unasked::lender) > 0;
      if (!expected.may_be_absent && !excused && !is_unasked) accuse("misses the listing of");
    } else if (expected.categories == 0) {
      accuse("shows a listing that is withdrawn, expired or invented, of");
    } else {
      const auto& categories = replica.roster().categories();
      const auto category =
          std::ranges::find(categories, match->category, &Category::name) - categories.begin();
      if ((expected.categories >> category & 1) == 0) accuse("shows the wrong category for");
      if (match->facts != facts_of(category, replica.roster())) accuse("shows the wrong facts for");
    }
  }
}

void Judge::examine_marking(const Host& host, const Member& lender, std::span<const PersonId> people) {
  const LenderModel& list = models_.at(lender.name);
  const Guarding& stated = host.core().replica().lender_state(lender.id).guarding;
  const bool is_guarded = list.was_never_open || (converged && stated.guards() && !stated.moving);
  if (!is_guarded || list.honest_from != 0) return;
  const auto disk = host.disk().read();
  for (const PersonId person : people) {
    const auto is_listed = [&](Mark open) { return disk->get(table::listings(lender.id), open).has_value(); };
    if (std::ranges::any_of(open_marks_of(host, person_of(person)), is_listed)) {
      accuse_(fmt::format("{} can read, without asking, the guarded listing of person {} by {}", host.name(),
                          person, lender.name));
    }
  }
}

void Judge::examine_progress(const Host& host, const Member& lender, const Answers& answers) {
  const LenderModel& list = models_.at(lender.name);
  const Feed& feed = host.core().replica().feed(lender.id);
  Dossier& dossier = dossiers_[&host];
  const Head before = std::exchange(dossier.last_seen[lender.name], feed.head);
  if (std::pair{feed.head.term, feed.head.seq} < std::pair{before.term, before.seq}) {
    accuse_(fmt::format("the clock of {} fell from {} to {} for {}", host.name(), before.seq, feed.head.seq,
                        lender.name));
  }
  if (list.forked || list.honest_from != 0 || answers.doubt) return;

  if (!clocks_are_true || std::ranges::find(answers.stale, lender.name) != answers.stale.end()) return;
  const Instant long_ago = scheduler_.now() - host.core().settings().freshness.epsilon - 10ms;
  for (const Request& request : list.requests()) {
    if (request.at < long_ago && request.acknowledged &&
        (!LenderModel::includes(feed, request) || feed.partial)) {
      return accuse_(fmt::format("{} calls {} fresh, and lacks its update {}", host.name(), lender.name,
                                 request.head.seq));
    }
  }
}

void Judge::examine_catch_up(const Host& host, const Answers& answers) {
  if (answers.doubt) return;
  const Replica& replica = host.core().replica();
  for (const auto& [name, requests] : std::exchange(dossiers_[&host].must_hold, {})) {
    const LenderModel& list = models_.at(name);
    if (!members_are_honest || list.dismissed) continue;
    const Member* lender = replica.roster().find_named(name);
    if (lender != nullptr && has_muted(host, *lender)) continue;
    for (const Request* request : requests) {
      if (request->may_be_lost) continue;
      if (lender != nullptr && (LenderModel::includes(replica.feed(lender->id), *request) ||
                                request->head.term < lender->terms.back().since))
        continue;
      return accuse_(fmt::format("{} says `clear` before it has caught up with {}{}", host.name(), name,
                                 lender == nullptr ? ", whom it does not know" : ""));
    }
  }
}

void Judge::examine_demanded_clocks(const Host& host, const SyncState& sync_state) {
  constexpr std::size_t most = 16;
  const Replica& replica = host.core().replica();
  for (const auto& [name, list] : models_) {
    if (list.dismissed || list.reuses_numbers) continue;
    const Member* lender = replica.roster().find_named(name);
    if (lender != nullptr && has_muted(host, *lender)) continue;
    const auto& requests = list.requests();
    for (std::size_t index = requests.size() - std::min(requests.size(), most); index < requests.size();
         ++index) {
      const Request& request = requests[index];
      if (!request.acknowledged || !request.is_published() ||
          (lender != nullptr && LenderModel::includes(replica.feed(lender->id), request)))
        continue;
      if (sync_state.has_reached(VectorClock{{{name, request.head.seq}}}))
        return accuse_(fmt::format("{} passes the clock {}={}, and lacks that update", host.name(), name,
                                   request.head.seq));
    }
  }
}

void Judge::read_notices(const Host& host) {
  for (const std::string& notice : host.core().replica().local().notices) {
    LenderModel& list = model(host.name());
    list.told_of_guess |= notice.find("no record of which side") != notice.npos;
    list.told_of_newer_mark_key |= notice.find("newer mark key") != notice.npos;
    list.told_of_void_updates |= notice.find("are void") != notice.npos;
    if (notice.find("held the key of its guarded list") != notice.npos &&
        !std::exchange(dossiers_[&host].told_of_lost_list_key, true))
      list.allow_loss();
    if (notice.find("guard it differently") != notice.npos &&
        std::exchange(dossiers_[&host].told_of_other_marking, host.core().merges()) != host.core().merges())
      list.allow_return();
  }
}

void Judge::examine_mid_commit(const Host& host, std::span<const PersonId> people) {
  const Replica& replica = host.core().replica();
  const Day today = day_of(host.wall());
  const Found found = replica.finder().find(people_of(people), today);
  const auto disk = host.disk().read();
  for (std::size_t index = 0; index < people.size(); ++index) {
    const Person person = person_of(people[index]);
    const std::vector<Mark> open = open_marks_of(host, person);
    const Matches& matches = found.matches[index];
    for (const auto& entry : replica.roster().members()) {
      const Member& lender = entry.second;
      const auto is_held = [&](Mark mark) {
        const auto row = disk->get(table::listings(lender.id), mark);
        return row && Listing::from_row(*row).is_live(today);
      };
      if (has_muted(host, lender) || std::ranges::count(matches, lender.name, &Match::lender) > 0) continue;
      if (std::ranges::any_of(open, is_held) ||
          std::ranges::any_of(replica.finder().guarded_marks(lender.id, person[0]), is_held)) {
        accuse_(fmt::format("{} holds the listing of person {} by {}, and during the commit does not find it",
                            host.name(), people[index], lender.name));
      }
    }
  }
}

void Judge::compare(Hosts hosts) {
  std::map<std::string, std::pair<std::string, const Host*>> lists_by_heads;
  for (const Host* host : hosts) {
    if (!host->is_up()) continue;
    const Replica& replica = host->core().replica();
    const Roster& roster = replica.roster();
    for (std::uint32_t number = 0; number < roster.size(); ++number) {
      if (number == chain_.size()) chain_.push_back(roster.hash(number));
      if (chain_[number] != roster.hash(number)) {
        has_split = forgotten_.contains(number);
        if (has_split) return;
        accuse_(fmt::format("{} has another roster version {} than other nodes", host->name(), number));
      }
    }
    std::string heads = std::to_string(roster.size());
    bool comparable = true;
    for (const auto& [name, list] : models_) {
      const Member* lender = roster.find_named(name);
      if (lender == nullptr) continue;
      const Feed& feed = replica.feed(lender->id);
      comparable &= !feed.partial && feed.base >= list.honest_from;
      heads += fmt::format(" {}:{}", feed.head.seq, list.forked ? feed.head.digest : 0);
    }
    if (!comparable) continue;
    const std::string hash = replica.index().content_hash();
    const auto& [first_hash, first_host] = lists_by_heads.try_emplace(heads, hash, host).first->second;
    if (first_hash != hash) {
      accuse_(
          fmt::format("{} and {} have equal clocks and different lists", first_host->name(), host->name()));
    }
  }
}

void Judge::search_disk(const Host& host) {
  const auto disk = host.disk().read();
  const MemberId self = host.is_up() ? host.core().replica().self() : 0;
  disk->scan(table::shares, 0, self == 0 ? 0 : last_mark, [&](Mark mark, ByteView) {
    const auto row = disk->get(table::listings(self), mark);
    if (!row || Listing::from_row(*row).by_hand)
      accuse_(fmt::format("a source of {} has a share in no imported listing", host.name()));
    return true;
  });
  for (const Table table : disk->tables()) {
    disk->scan(table, 0, last_key, [&](std::uint64_t, ByteView value) {
      if (holds_phone_number(value)) accuse_(fmt::format("the disk of {} holds a phone number", host.name()));
      return true;
    });
  }
}

std::optional<std::string> Judge::missing_write(const Host& host) const {
  const Replica& replica = host.core().replica();
  for (const auto& [name, list] : models_) {
    const Member* lender = replica.roster().find_named(name);
    if (lender == nullptr) continue;
    for (const Request& request : list.requests()) {
      if (!request.acknowledged || !request.is_published() || request.may_be_lost ||
          LenderModel::includes(replica.feed(lender->id), request))
        continue;
      const bool is_old_key = request.head.term < lender->terms.back().since;
      if (is_old_key && list.told_of_void_updates) continue;
      return fmt::format("{} lacks update {} of {}, which was acknowledged{}", host.name(), request.head.seq,
                         name, is_old_key ? " under its old key, and nobody was told" : "");
    }
  }
  return std::nullopt;
}

bool Judge::note_loss(Hosts holders) {
  std::vector<std::map<std::string, Feed>> disks;
  disks.reserve(holders.size());
  std::size_t versions_kept = 0;
  for (const Host* host : holders) {
    disks.push_back(feeds_on(*host));
    versions_kept = std::max<std::size_t>(versions_kept, roster_on(*host).size());
  }
  for (auto& entry : models_) {
    for (Request& request : entry.second.requests()) {
      request.may_be_lost |= std::ranges::none_of(
          disks, [&](const auto& feeds) { return holds_whole(feeds, entry.first, request); });
    }
  }
  // Like a write, a roster version is gone once every disk that had it is.
  if (versions_kept >= chain_.size()) return false;
  chain_.resize(versions_kept);
  return true;
}

void Judge::note_forgetting(Hosts members, Hosts all) {
  std::uint32_t versions = 0;
  for (const Host* host : all) versions = std::max(versions, roster_on(*host).size());
  for (std::uint32_t number = 1; number < versions; ++number) {
    const auto remembers = [&](const Host* host) {
      const Roster roster = roster_on(*host);
      const Member* member = roster.find(host->key());
      return roster.size() > number && member != nullptr && member->terms.back().since < number;
    };
    if (std::ranges::none_of(members, remembers)) forgotten_.insert(number);
  }
}

void Judge::note_new_disk(const Host& host) {
  dossiers_[&host] = {};
  const auto feeds = feeds_on(host);
  for (auto& [other, dossier] : dossiers_) {
    for (auto& entry : dossier.must_hold)
      std::erase_if(entry.second,
                    [&](const Request* request) { return !holds_whole(feeds, entry.first, *request); });
  }
}

void Judge::demand_catch_up(const Host& host, Hosts others) {
  std::vector<std::map<std::string, Feed>> disks;
  for (const Host* other : others) {
    if (other != &host) disks.push_back(feeds_on(*other));
  }
  for (const auto& entry : models_) {
    for (const Request& request : entry.second.requests()) {
      const auto holds = [&](const auto& feeds) { return holds_whole(feeds, entry.first, request); };
      if (request.is_published() && !disks.empty() && std::ranges::all_of(disks, holds))
        dossiers_[&host].must_hold[entry.first].push_back(&request);
    }
  }
}

}  // namespace soden::sim
