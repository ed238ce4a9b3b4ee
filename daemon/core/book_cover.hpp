#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "daemon/core/core.hpp"
#include "daemon/guard/asker.hpp"
#include "daemon/risk/guarded_book.hpp"

namespace soden {

/// Obtains the guarded marks of this lender's watched borrowers, behind live checks and within the quota that
/// those leave. It goes through the book once to count, and again to ask. Only the writer's thread calls it.
class BookCover {
 public:
  using Coverage = risk::watchlist::Coverage;

  BookCover(Core& core, Asker& asker, Workers& workers) : core_{core}, asker_{asker}, workers_{workers} {}

  /// Does a bounded piece of the work.
  void tend();
  /// Whether `tend` has more to do at once.
  [[nodiscard]] bool has_step() const {
    return pass_ && pass_->is_read && (!pass_->inquiry || pass_->inquiry->is_done());
  }
  void book_has_changed() { must_count_ = true; }
  [[nodiscard]] Coverage coverage(MemberId lender) const;

 private:
  struct Pass {
    std::vector<MemberId> listers;
    /// Empty while counting.
    std::vector<MemberId> askable;
    bool counts = false;
    Duration began{};
    std::map<MemberId, Coverage> coverage;
    std::optional<risk::watchlist::BookSlice> slice;
    bool is_read = false;
    std::shared_ptr<Inquiry> inquiry;
  };
  /// All about the lists that decides which marks are needed, and whether a listing that has gone is in
  /// sight.
  using Outline =
      std::vector<std::tuple<MemberId, std::vector<ListKeyId>, std::vector<std::uint8_t>, bool, bool>>;

  [[nodiscard]] Duration now() const { return core_.gossip().context().now(); }
  [[nodiscard]] Outline outline() const;
  [[nodiscard]] std::vector<MemberId> askable() const;
  void read_slice(Mark first);
  void write_slice();

  Core& core_;
  Asker& asker_;
  Workers& workers_;
  std::shared_ptr<Pass> pass_;
  std::map<MemberId, Coverage> coverage_;
  Outline outline_;
  bool must_count_ = true;
  Duration next_count_{};
  Duration next_asking_{};
};

}  // namespace soden
