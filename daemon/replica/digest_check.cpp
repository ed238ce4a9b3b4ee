#include "daemon/replica/digest_check.hpp"

#include <fmt/format.h>

#include "daemon/replica/layout.hpp"

namespace soden {

void DigestCheck::check_some(std::ptrdiff_t& budget) {
  for (; !is_done() && budget > 0; lenders_.pop_front()) {
    const MemberId lender = lenders_.front();
    if (!snapshot_) snapshot_ = store_.read();
    bool has_more = false;
    snapshot_->scan(table::listings(lender), next_, last_mark, [&](Mark mark, ByteView row) {
      next_ = mark;
      has_more = budget-- == 0;
      if (!has_more) found_.add(mark, row);
      return !has_more;
    });
    if (has_more) return;
    if (found_ != LenderState::load(*snapshot_, lender).contents)
      throw_damaged(fmt::format("the listings of member {} do not match their digest", lender));
    snapshot_.reset();
    next_ = 0;
    found_ = {};
  }
}

void require_digests(const Store& store) {
  std::deque<MemberId> lenders;
  store.read()->scan(table::lender_states, 0, max_member_id, [&](std::uint64_t lender, ByteView) {
    lenders.push_back(static_cast<MemberId>(lender));
    return true;
  });
  std::ptrdiff_t rows = PTRDIFF_MAX;
  DigestCheck{store, std::move(lenders)}.check_some(rows);
}

}  // namespace soden
