#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "filter/bloom.hpp"

namespace soden::filter {

/// Xie Kun's combined multi-dimension filter, for records of several attributes. A filter for each attribute
/// would accept one person's phone with another's email, so one more, over whole records, confirms that the
/// attributes belong together. Never a false no.
class CombinedFilter {
 public:
  /// A mark for each attribute, in order.
  using Record = std::span<const std::uint64_t>;

  /// Empty, with `attributes` + 1 filters of that shape. Throws std::invalid_argument for no attributes, or
  /// a shape out of range.
  CombinedFilter(std::size_t attributes, Shape shape);
  /// Adopts filters, which may differ in geometry. Throws std::invalid_argument for no attributes, and
  /// Mismatch for different keys.
  CombinedFilter(std::vector<BloomFilter> attributes, BloomFilter records);

  /// These three throw std::invalid_argument for a record of the wrong length.
  void add(Record record);
  [[nodiscard]] bool may_contain(Record record) const;
  /// Whether each attribute may be in some record: all that separate filters could say.
  [[nodiscard]] bool may_contain_each(Record record) const;

  /// Becomes exactly the filter of the union. Throws Mismatch.
  void merge(const CombinedFilter& other);

  /// For questions about one attribute.
  [[nodiscard]] const std::vector<BloomFilter>& attributes() const noexcept { return attributes_; }
  [[nodiscard]] const BloomFilter& records() const noexcept { return records_; }
  [[nodiscard]] Key key() const noexcept { return records_.key(); }
  [[nodiscard]] std::size_t memory_bytes() const noexcept;
  bool operator==(const CombinedFilter&) const = default;

 private:
  void require_length(Record record) const;

  std::vector<BloomFilter> attributes_;
  BloomFilter records_;
};

}  // namespace soden::filter
