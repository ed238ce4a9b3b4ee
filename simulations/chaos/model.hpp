#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace soden::chaos {

/// Lenders and their nodes count from 0 here, and from 1 in their names.
inline constexpr std::size_t lender_count = 5;
[[nodiscard]] std::string lender_name(std::size_t lender);

using Key = std::uint32_t;
/// What one lender says of one key: an index into `state_names`.
using State = std::uint8_t;
inline constexpr State absent = 0;
inline constexpr std::array<std::string_view, 4> state_names{"not listed", "late", "default", "fraud"};

/// The judge of a chaos run: for each lender, a map from a key to what was written to it. Thread-safe.
///
/// A lender has one write under way at a time. A write that was begun and never settled may have taken effect
/// or not, key by key, until an acknowledged one overwrites it.
class Model {
 public:
  /// Call before the request is sent.
  void begin(std::size_t lender, std::vector<Key> keys, State state);
  /// The lender's latest write is in every replica whose clock for that lender has reached `seq`.
  void acknowledge(std::size_t lender, std::uint64_t seq);
  /// The lender's latest write was refused, so it must show nowhere.
  void refuse(std::size_t lender);

  struct Ruling {
    std::optional<std::string> violation;
    /// Whether only one state was allowed.
    bool exact = false;
  };
  /// Judges a node that showed `state` while it held the lender's feed at least up to `seq`. It may have
  /// held more by the time it looked, so any later write is allowed too.
  [[nodiscard]] Ruling judge(std::size_t lender, Key key, std::uint64_t seq, State state) const;

  /// The highest number that the lender has acknowledged.
  [[nodiscard]] std::uint64_t acknowledged(std::size_t lender) const;

 private:
  static constexpr std::uint64_t unsettled = std::numeric_limits<std::uint64_t>::max();

  struct Write {
    State state = absent;
    std::uint64_t seq = unsettled;
  };
  struct List {
    std::map<Key, std::vector<Write>> writes;
    std::vector<Key> under_way;
    std::uint64_t acknowledged = 0;
  };

  mutable std::mutex mutex_;
  std::array<List, lender_count> lists_;
};

}  // namespace soden::chaos
