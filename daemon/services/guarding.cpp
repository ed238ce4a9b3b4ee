#include "daemon/services/guarding.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/core/guarded_lists.hpp"
#include "daemon/replica/survey.hpp"

namespace soden::service {

namespace {

/// Makes `change` once every guarded listing is one that the private index can move.
void with_whole_index(Node& node, bool drops_lacking, const risk::Actor& actor,
                      const std::function<void(ListGuard&)>& change) {
  ListKeys keys;
  const auto pause = node.run([&](Role& role) {
    keys = role.guard().own().keys_for_edit(false);
    return role.guard().converter().pause_for_bulk();
  });
  const auto state = node.sync_state();
  const std::vector<Mark> lacking =
      Survey{*node.store().read(), state->self, *state->roster, keys, node.today()}.lacking;
  if (!lacking.empty() && !drops_lacking) {
    throw Error{
        "index_incomplete",
        phrase("index_lacks", "the private index lacks {} of this lender's listings, so they could not move",
               lacking.size()),
        "run the replacing import and add those made by hand again, or pass --drop-lacking to take "
        "them off the list"};
  }
  constexpr std::size_t drops_per_step = 10'000;
  for (std::size_t first = 0; first < lacking.size(); first += drops_per_step) {
    const auto some = std::span{lacking}.subspan(first, std::min(drops_per_step, lacking.size() - first));
    node.run([&](Role& role) {
      role.recorder().attribute({{actor, "guard_drop"}},
                                [&] { role.core().edit([&](Editor& editor) { editor.drop(some); }); });
    });
  }
  node.run([&](Role& role) { change(role.guard().own()); });
}

}  // namespace

GuardStatus guard_status(Node& node) {
  return node.run([](Role& role) {
    if (role.core().replica().self() == 0) throw role.core().write_refusal().value();
    return role.guard().status();
  });
}

std::optional<ProposalStatus> guard_on(Node& node, const risk::Actor& actor) {
  const std::lock_guard turn{node.bulk_turn};
  return node.run([&](Role& role) { return role.guard().own().turn_on(actor); });
}

void guard_off(Node& node, bool drops_lacking, const risk::Actor& actor) {
  const std::lock_guard turn{node.bulk_turn};
  node.run([](Role& role) { role.core().require_settled(); });
  with_whole_index(node, drops_lacking, actor, [&](ListGuard& guard) { guard.turn_off(actor); });
}

void rotate_list_key(Node& node, bool drops_lacking, const risk::Actor& actor) {
  const std::lock_guard turn{node.bulk_turn};
  node.run([](Role& role) { role.guard().own().require_may_rotate(); });
  with_whole_index(node, drops_lacking, actor, [&](ListGuard& guard) { guard.rotate(actor); });
}

void set_quota(Node& node, const std::string& name, std::uint64_t daily, const risk::Actor& actor) {
  node.run([&](Role& role) { role.guard().set_quota(name, daily, actor); });
}

void grant_quota(Node& node, const std::string& name, std::uint64_t identifiers, const risk::Actor& actor) {
  node.run([&](Role& role) { role.guard().grant(name, identifiers, actor); });
}

}  // namespace soden::service
