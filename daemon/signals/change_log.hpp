#pragma once

#include <algorithm>
#include <deque>

#include "daemon/signals/sync.hpp"

namespace soden::signals {

/// The latest changes to this lender's signals, in memory. A member that is further behind copies them
/// afresh.
class ChangeLog {
 public:
  using Changes = std::map<ListKeyId, Rows>;

  explicit ChangeLog(Position start = 0) : start_{start} {}

  void append(Position position, const Changes& changes) {
    constexpr std::size_t most_kept = 200'000;
    Commit& commit = commits_.emplace_back(Commit{position});
    for (const auto& [key, rows] : changes) {
      for (const auto& [mark, signal] : rows) commit.rows.push_back({key, mark, signal});
    }
    for (kept_ += commit.rows.size(); kept_ > most_kept; commits_.pop_front()) {
      kept_ -= commits_.front().rows.size();
      start_ = commits_.front().position;
    }
  }

  /// Gathers some of what followed `position`, and returns where that ends. Empty if it is not known.
  [[nodiscard]] std::optional<Position> read(Position position, Changes& changes) const {
    const auto found = std::ranges::find(commits_.rbegin(), commits_.rend(), position, &Commit::position);
    if (found == commits_.rend() && position != start_) return std::nullopt;
    std::size_t count = 0;
    for (auto next = found.base(); next != commits_.end() && count < Delivery::usual_rows; ++next) {
      for (const auto& [key, mark, signal] : next->rows) changes[key][mark] = signal;
      count += next->rows.size();
      position = next->position;
    }
    return position;
  }

 private:
  struct Row {
    ListKeyId key = 0;
    Mark mark = 0;
    Signal signal;
  };
  struct Commit {
    Position position = 0;
    std::vector<Row> rows;
  };

  /// The position before the first of `commits_`.
  Position start_;
  std::deque<Commit> commits_;
  std::size_t kept_ = 0;
};

}  // namespace soden::signals
