#include "net/gossip/gossip.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace soden {
namespace {

/// How often timeouts are looked at. Nothing that a healthy network does waits for it.
constexpr Duration round_interval = 200ms;

template <class T, class... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

Context begin_run(Context context) {
  context.incarnation = context.random.next();
  const Member* self = context.roster().find(context.identity.public_key());
  context.self = self != nullptr ? self->id : 0;
  return context;
}

}  // namespace

Gossip::Gossip(Context context) : context_{begin_run(std::move(context))} {}

void Gossip::on_open(LinkId link, const PublicKey& key, bool dialled) { links_.on_open(link, key, dialled); }

void Gossip::on_dial_failed(const PublicKey& key, const std::string& reason) {
  dialer_.on_dial_failed(key, reason);
}

void Gossip::on_close(LinkId link) { links_.close(link); }

void Gossip::on_progress(LinkId id) {
  const Link* link = links_.heard(id);
  if (link != nullptr && link->is_ready()) feeds_.on_progress(id);
}

void Gossip::on_frame(LinkId id, ByteView frame) {
  Link* link = links_.heard(id);
  if (link == nullptr) return;
  const PublicKey key = link->key;
  try {
    dispatch(*link, decode_message(frame));
  } catch (const Malformed& problem) {
    // Strangers are not logged, or anyone could fill the disk.
    if (const Member* member = context_.roster().find(key)) {
      context_.log(fmt::format("closed the link to {}: {}", member->name, problem.what()));
    }
    links_.close(id);
  } catch (const Error& error) {
    context_.log(error.what());
    links_.close(id);
  }
  convene();
}

void Gossip::dispatch(Link& link, const Message& message) {
  using namespace message;
  std::visit(
      [&]<class T>(const T& body) {
        if constexpr (is_one_of<T, Hello, Refusal, Versions, MoreVersions, Ping>) {
          links_.receive(link, body);
        } else if (!link.is_ready()) {
          // The peer may be a step ahead in the greeting. A summary follows once this end is ready too.
          if (!link.hello_received) throw Malformed{"it did not say hello"};
        } else if constexpr (is_one_of<T, Announce, Push, Updates>) {
          if constexpr (std::is_same_v<T, Updates>) relay_.overhear(link, body);
          feeds_.receive(link.id, body);
          on_holding(link, body.holding);
        } else if constexpr (std::is_same_v<T, Fetch>) {
          body.relayed ? relay_.receive(link, body) : feeds_.receive(link.id, body);
        } else if constexpr (std::is_same_v<T, TreePlace>) {
          tree_.receive(link.id, body);
        } else if constexpr (std::is_same_v<T, Summary>) {
          repeats_.remember(link.id, body);
          on_summary(link, body);
        } else if constexpr (std::is_same_v<T, SameSummary>) {
          on_summary(link, repeats_.last_summary(link.id));
        } else if constexpr (std::is_same_v<T, NoteOffer>) {
          board_.receive_offer(link.id, body.stamps);
        } else if constexpr (std::is_same_v<T, NoteRequest>) {
          board_.receive_request(link.id, body.stamps);
        } else if constexpr (std::is_same_v<T, Notes>) {
          for (const Bytes& encoded : body.notes) on_note(board_.receive_note(link.id, encoded));
        } else if constexpr (std::is_same_v<T, Repeat>) {
          on_note(board_.receive_repeat(link.id, body));
        } else if constexpr (std::is_same_v<T, Overdue>) {
          repeats_.receive(link.id, body);
        } else if constexpr (std::is_same_v<T, Direct>) {
          on_direct(link, body.content);
        }
      },
      message);
}

void Gossip::on_holding(const Link& link, const Holding& holding) {
  presence_.on_holding(link.member, link.incarnation, holding);
  presence_.on_feed(holding.lender);
}

void Gossip::on_summary(const Link& link, const message::Summary& summary) {
  feeds_.receive(link.id, summary);
  for (const Holding& holding : summary.holdings) on_holding(link, holding);
  board_.receive_offer(link.id, summary.notes);
  catch_up_.receive(link.id, summary);
  council_.on_informed();
}

void Gossip::on_note(const Note* note) {
  if (note == nullptr) return;
  switch (note->key.topic) {
    case Topic::heartbeat:
      presence_.on_heartbeat(*note);
      break;
    case Topic::address:
      dialer_.replan();
      break;
    case Topic::council:
      council_.on_note(note->key.author);
      break;
    case Topic::post:
      break;  // It is read from the board.
  }
  feeds_.allow_repair(!presence_.is_cloned(context_.self));
}

void Gossip::on_ready(const Link& link) {
  context_.log(fmt::format("linked to {}", context_.name_of(link.member)));
  dialer_.on_ready(link);
  tree_.on_ready(link.id);
  feeds_.on_ready(link.id, link.member);
  board_.on_ready(link.id);
  if (link.takes_repeats) repeats_.on_ready(link.id);
  // The peer may not be ready for this one, so it is not one to repeat.
  context_.send(link.id, summary());
}

void Gossip::on_gone(const Link& link) {
  dialer_.on_gone(link);
  if (!link.is_ready()) return;
  tree_.on_gone(link.id);
  feeds_.on_gone(link.id);
  board_.on_gone(link.id);
  repeats_.on_gone(link.id);
  catch_up_.on_gone(link.id);
  const bool replaced =
      std::ranges::any_of(links_.all(), [&](const auto& other) { return other.second.key == link.key; });
  if (context_.roster().find(link.member) != nullptr && !replaced) {
    presence_.on_link_lost(link.member);
    context_.log(fmt::format("no longer linked to {}", context_.name_of(link.member)));
  }
}

void Gossip::on_new_roster() {
  context_.log(fmt::format("now at roster version {}; members: {}{}", context_.roster().size() - 1,
                           context_.roster().members().size(),
                           context_.self == 0 ? ", and this node's key is not among them" : ""));
  board_.on_new_roster();
  feeds_.on_new_roster();
  presence_.on_new_roster();
  council_.on_new_roster();
  dialer_.replan();
  next_round_ = context_.now();
}

message::Summary Gossip::summary() const {
  return {feeds_.holdings(), board_.stamps(), catch_up_.is_informed(), context_.ledger.progress().lacking};
}

void Gossip::send_summaries() {
  next_summary_ = context_.now() + context_.jittered(std::max<Duration>(5s, context_.heartbeat_interval()));
  const message::Summary held = summary();
  for (const auto& [id, link] : links_.all()) {
    if (link.is_ready()) repeats_.send_summary(id, held);
  }
}

Hash Gossip::propose(const Motion& motion) {
  const Hash id = council_.propose(motion);
  convene();
  return id;
}

void Gossip::approve(const Hash& id) {
  council_.approve(id);
  convene();
}

void Gossip::convene() {
  try {
    while (auto decided = council_.step()) {
      Roster longer = context_.roster();
      longer.extend(std::move(*decided));
      links_.adopt(std::move(longer));
    }
  } catch (const Error&) {
    // The disk is full, which the node reports. The step is taken again at the next event.
  }
}

void Gossip::tick() {
  const bool round_is_due = context_.now() >= next_round_;
  if (round_is_due) do_rounds();
  if (round_is_due || context_.now() >= feeds_.next_tick()) feeds_.tick();
  if (round_is_due || context_.now() >= board_.next_tick()) board_.tick();
  presence_.tick();
  tree_.tick();
}

void Gossip::do_rounds() {
  next_round_ = context_.now() + round_interval;
  links_.tick();
  std::vector<MemberId> errands = presence_.forked_members();
  std::ranges::copy_if(partners_, std::back_inserter(errands),
                       [&](MemberId member) { return context_.roster().find(member) != nullptr; });
  dialer_.tick(errands);
  if (context_.self == 0) return;
  const bool cloned = presence_.is_cloned(context_.self);
  feeds_.allow_repair(!cloned);
  try {
    if (!cloned) directory_.correct_own_entry();
  } catch (const Error&) {
    // As in `convene`.
  }
  if (context_.now() >= next_summary_) send_summaries();
  relay_.tick();
  repeats_.tick();
  convene();
}

Duration Gossip::next_tick() const {
  return std::min(
      {next_round_, feeds_.next_tick(), board_.next_tick(), presence_.next_tick(), tree_.next_tick()});
}

void Gossip::update_progress() {
  if (context_.self == 0 || !catch_up_.update(council_.enacted_latest())) return;
  if (is_informed() && context_.ledger.progress().lacking.empty())
    context_.log("caught up with the other members");
  send_summaries();
}

void Gossip::start_again() {
  context_.incarnation = context_.random.next();
  presence_.start_again();
}

bool Gossip::is_in_touch(MemberId member) const {
  return member == context_.self || links_.reaches(member) || presence_.is_beating(member);
}

std::vector<std::string> Gossip::warnings() const {
  std::vector<std::string> all;
  presence_.warn(all);
  links_.warn(all);
  dialer_.warn(all);
  feeds_.warn(all);
  council_.warn(all);
  return all;
}

}  // namespace soden
