#include "daemon/replica/list_index.hpp"

#include <bitset>

#include <fmt/format.h>

#include "daemon/replica/layout.hpp"

namespace soden {
namespace {

constexpr std::ptrdiff_t marks_per_maintenance = 2'000'000;

std::bitset<256> epochs_of(const LenderState& lender_state) {
  std::bitset<256> epochs;
  const auto& rows = lender_state.contents.rows_by_epoch;
  for (std::size_t epoch = 0; epoch < rows.size(); ++epoch) epochs[epoch] = rows[epoch] != 0;
  return epochs;
}

}  // namespace

void ListIndex::open(const Roster& roster, MemberId self, unsigned shard_bits) {
  store_.read()->scan(table::lender_states, 0, last_key, [&](std::uint64_t lender, ByteView record) {
    if (lender > max_member_id || roster.find(static_cast<MemberId>(lender)) == nullptr)
      throw_damaged("it has the list of a lender that its roster lacks");
    states_[static_cast<MemberId>(lender)] = LenderState::decode(record);
    return true;
  });
  const auto snapshot = store_.read();
  std::deque<MemberId> lenders;
  for (const auto& [lender, lender_state] : states_) {
    // Blocks show any loss but that of them all.
    if (has_rows(*snapshot, table::listings(lender)) != (lender_state.contents.rows() > 0))
      throw_damaged(fmt::format("the listings of member {} do not match their number", lender));
    lender == self ? lenders.push_front(lender) : lenders.push_back(lender);
  }
  filters_.emplace(shard_bits, states_);
  digests_.emplace(store_, std::move(lenders));
}

void ListIndex::load_some(std::ptrdiff_t rows) {
  filters_->build_some(store_, rows);
  digests_->check_some(rows);
  publish_view();
}

void ListIndex::verify(MemberId lender) {
  while (digests_->awaits(lender)) {
    std::ptrdiff_t rows = marks_per_maintenance;
    digests_->check_some(rows);
  }
}

void ListIndex::show(Finder::View base, std::vector<MemberId> muted) {
  base_ = std::move(base);
  muted_ = std::move(muted);
  publish_view();
}

void ListIndex::publish_view(MemberId whose, const LenderState* coming) {
  Finder::View view = base_;
  view.merged = filters_->merged().shards();
  view.is_loading = !filters_->are_built();
  std::bitset<256> epochs;
  const auto include = [&](const LenderState& lender_state) {
    epochs |= epochs_of(lender_state);
    view.incomplete |= lender_state.changing_epoch;
  };
  if (coming != nullptr) include(*coming);
  for (auto& [lender, filter] : filters_->by_lender()) {
    if (std::ranges::count(muted_, lender) > 0) continue;
    view.lenders.push_back({lender, filter.shards()});
    include(state(lender));
    const auto guard_epoch = view.roster->guard_epoch();
    const LenderState& next = lender == whose ? *coming : state(lender);
    if (state(lender).contents.rows_in(guard_epoch) + next.contents.rows_in(guard_epoch) == 0) continue;
    Guarding both = next.guarding;
    both.include(state(lender).guarding);
    view.guarded.push_back({lender, both.key_ids(), both.epochs, both.keys.empty() || both.has_lost_key()});
  }
  for (std::size_t epoch = view.markers.size(); epoch-- > 0;) {
    if (epochs[epoch] && epoch != view.roster->guard_epoch())
      view.epochs.push_back(static_cast<std::uint8_t>(epoch));
  }
  finder.publish(std::move(view));
}

void ListIndex::commit(Transaction& transaction, MemberId lender, LenderState next, const Effects& effects) {
  const LenderState& before = state(lender);
  const bool reshapes = epochs_of(next) != epochs_of(before) ||
                        next.changing_epoch != before.changing_epoch ||
                        !next.guarding.marks_like(before.guarding);
  if (filters_->count_in(lender, effects.added) || reshapes) publish_view(lender, &next);
  if (!effects.removed.empty()) finder.interrupt();
  try {
    transaction.commit();
  } catch (...) {
    filters_->count_out(lender, effects.added);
    publish_view();
    throw;
  }
  states_[lender] = std::move(next);
  if (!effects.removed.empty()) finder.interrupt();
  filters_->count_out(lender, effects.removed);
  if (reshapes) publish_view();
  maintain();
}

void ListIndex::forget(MemberId lender) {
  states_.erase(lender);
  filters_->forget(lender);
}

bool ListIndex::maintain() {
  std::ptrdiff_t budget = marks_per_maintenance;
  try {
    if (filters_->maintain(store_, budget)) publish_view();
  } catch (...) {
    publish_view();  // New marks go only to the shards that it has rebuilt.
    throw;
  }
  return budget <= 0;
}

const LenderState& ListIndex::state(MemberId lender) const {
  static const LenderState empty;
  const auto found = states_.find(lender);
  return found == states_.end() ? empty : found->second;
}

bool ListIndex::has_older_marks(MemberId lender) const {
  const LenderState& lender_state = state(lender);
  const Guarding& guarding = lender_state.guarding;
  const auto newest = guarding.guards() ? base_.roster->guard_epoch() : base_.roster->open_marking().epoch;
  return lender_state.contents.rows_in(newest) < lender_state.contents.rows() || guarding.keys.size() > 1 ||
         guarding.epochs.size() > 1;
}

std::string ListIndex::content_hash() const {
  std::string lists;
  for (const auto& [lender, lender_state] : states_) {
    const Contents& contents = lender_state.contents;
    if (contents.rows() == 0) continue;
    lists += fmt::format("{} {} {} {}\n", lender, contents.rows(), contents.digest[0], contents.digest[1]);
  }
  return hex_of(hash_of(bytes_of(lists))).substr(0, 32);
}

}  // namespace soden
