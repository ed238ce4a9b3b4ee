#pragma once

#include <map>

#include "daemon/replica/digest_check.hpp"
#include "daemon/replica/filters.hpp"
#include "daemon/replica/finder.hpp"
#include "daemon/replica/list_writer.hpp"

namespace soden {

/// What a node keeps in memory of the lenders' tables: the state of each, the filters, and the finder's view.
///
/// One thread calls everything but `finder`. A mark is counted into the filters before the commit that lists
/// it and out after the commit that removes it, so the filters hold at least what any snapshot does.
class ListIndex {
 public:
  explicit ListIndex(const Store& store) : finder{store}, store_{store} {}

  /// Reads the lenders' states, after which checks are answered from the tables alone, slowly but rightly.
  /// `self` is verified first. This and the next two throw Error `store_damaged`.
  void open(const Roster& roster, MemberId self, unsigned shard_bits);
  /// Reads about so many rows, first to build the filters and then to verify the tables.
  void load_some(std::ptrdiff_t rows);
  /// Returns once the lender's table has matched its digest.
  void verify(MemberId lender);
  [[nodiscard]] bool is_loading() const { return !filters_->are_built() || !digests_->is_done(); }
  /// Sets what checks see beside the lists: the roster, markers and `incomplete` of `base`, and who is muted.
  void show(Finder::View base, std::vector<MemberId> muted);

  /// Commits a change to one lender's list, moving the filters and the view in step with it.
  void commit(Transaction& transaction, MemberId lender, LenderState next, const Effects& effects);
  /// For a list that has left the store. It stays in the view until the next `show`.
  void forget(MemberId lender);
  /// Resizes and recounts filters, for a few tens of milliseconds. Returns true if there may be more to do.
  bool maintain();

  [[nodiscard]] const LenderState& state(MemberId lender) const;
  /// Whether some of the lender's listings may be under other marks than a new one would get.
  [[nodiscard]] bool has_older_marks(MemberId lender) const;
  /// Covers every stored row, so equal hashes mean equal lists.
  [[nodiscard]] std::string content_hash() const;
  [[nodiscard]] const Filters& filters() const { return *filters_; }

  Finder finder;

 private:
  /// `coming` is a state of `whose` that is about to be committed, for which the view must be ready too.
  void publish_view(MemberId whose = 0, const LenderState* coming = nullptr);

  const Store& store_;
  std::map<MemberId, LenderState> states_;
  /// These two are set by `open`.
  std::optional<Filters> filters_;
  std::optional<DigestCheck> digests_;
  Finder::View base_;
  std::vector<MemberId> muted_;
};

}  // namespace soden
