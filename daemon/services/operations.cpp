#include "daemon/services/operations.hpp"

namespace soden::service {
namespace {

bool has_checkpoint(const SyncState& state, std::uint64_t first) {
  const LenderSyncState own = state.own();
  return own.base >= first && !own.partial;
}

}  // namespace

void mute(Node& node, const std::string& lender, bool muted, const risk::Actor& actor) {
  node.run([&](Role& role) {
    Core& core = role.core();
    role.recorder().record({actor, muted ? "mute" : "unmute", {{"lender", lender}}}, {},
                           [&] { core.mute(lender, muted); });
  });
}

std::uint64_t accept_surge(Node& node, const std::string& lender, const risk::Actor& actor) {
  return node.run([&](Role& role) {
    const Member& member = role.core().member_named(lender);
    const std::vector<risk::Surge> all = risk::surge::all(*node.store().read());
    const auto surge = std::ranges::find(all, member.id, &risk::Surge::lender);
    if (surge == all.end())
      throw Error{"no_surge", "the list of " + member.name + " has no surge to accept", "see `soden status`"};
    role.recorder().record({actor, "accept", {{"lender", member.name}, {"listings", surge->listings}}},
                           [&](Transaction& store) { risk::surge::accept(store, member.id); });
    role.config().revise();
    return surge->listings;
  });
}

std::vector<std::string> dismiss(Node& node, const risk::Actor& actor) {
  std::vector<std::string> notices;
  node.run([&](Role& role) {
    Core& core = role.core();
    role.recorder().record({actor, "dismiss"}, {}, [&] { notices = core.dismiss_notices(); });
  });
  return notices;
}

std::uint64_t begin_checkpoint(Node& node, bool as_is, const risk::Actor& actor) {
  std::uint64_t first = 0;
  node.run([&](Role& role) {
    Core& core = role.core();
    role.recorder().record({actor, as_is ? "checkpoint_as_is" : "checkpoint"}, {},
                           [&] { first = core.begin_checkpoint(as_is); });
  });
  return first;
}

Wait until_checkpointed(std::uint64_t first) {
  return {[first](const SyncState& state) {
            return state.write_refusal || !state.write_failure.empty() || has_checkpoint(state, first);
          },
          std::chrono::years{1}};
}

void require_checkpointed(const Node& node, std::uint64_t first) {
  const auto state = node.sync_state();
  if (state->write_refusal) throw Error{*state->write_refusal};
  if (has_checkpoint(*state, first)) return;
  // Another cause that ended the wait may have passed since.
  if (state->write_failure.empty())
    throw Error{"not_ready", "the checkpoint was interrupted", "it goes on by itself while the node runs"};
  throw Error{"store_unwritable", state->write_failure, "the checkpoint then goes on by itself"};
}

}  // namespace soden::service
