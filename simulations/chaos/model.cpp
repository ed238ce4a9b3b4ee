#include "simulations/chaos/model.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace soden::chaos {

std::string lender_name(std::size_t lender) { return fmt::format("lender{}", lender + 1); }

void Model::begin(std::size_t lender, std::vector<Key> keys, State state) {
  const std::lock_guard lock{mutex_};
  List& list = lists_.at(lender);
  for (const Key key : keys) list.writes[key].push_back({state});
  list.under_way = std::move(keys);
}

void Model::acknowledge(std::size_t lender, std::uint64_t seq) {
  const std::lock_guard lock{mutex_};
  List& list = lists_.at(lender);
  for (const Key key : std::exchange(list.under_way, {})) list.writes[key].back().seq = seq;
  list.acknowledged = std::max(list.acknowledged, seq);
}

void Model::refuse(std::size_t lender) {
  const std::lock_guard lock{mutex_};
  List& list = lists_.at(lender);
  for (const Key key : std::exchange(list.under_way, {})) list.writes[key].pop_back();
}

Model::Ruling Model::judge(std::size_t lender, Key key, std::uint64_t seq, State state) const {
  const std::lock_guard lock{mutex_};
  const auto& all = lists_.at(lender).writes;
  std::vector<Write> writes{{absent, 0}};
  if (const auto found = all.find(key); found != all.end()) {
    writes.insert(writes.end(), found->second.begin(), found->second.end());
  }
  const auto held = std::find_if(writes.rbegin(), writes.rend(), [&](Write one) { return one.seq <= seq; });
  writes.erase(writes.begin(), held.base() - 1);

  const auto agreeing = std::ranges::count(writes, state, &Write::state);
  if (agreeing > 0) return {.exact = agreeing == std::ssize(writes)};
  std::string history;
  for (const Write write : writes) {
    history += fmt::format("{}{} ({})", history.empty() ? "" : ", then ", state_names.at(write.state),
                           write.seq == unsettled ? "not acknowledged" : fmt::format("update {}", write.seq));
  }
  return {fmt::format("at update {} of {}, key {} shows as {}, but it was written as {}", seq,
                      lender_name(lender), key, state_names.at(state), history)};
}

std::uint64_t Model::acknowledged(std::size_t lender) const {
  const std::lock_guard lock{mutex_};
  return lists_.at(lender).acknowledged;
}

}  // namespace soden::chaos
