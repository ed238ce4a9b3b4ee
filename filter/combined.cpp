#include "filter/combined.hpp"

namespace soden::filter {
namespace {

/// Chained, not XORed, so that swapped or equal attributes do not collide.
std::uint64_t mark_of_record(CombinedFilter::Record record) {
  std::uint64_t whole = 0;
  for (const std::uint64_t mark : record) whole = draw(whole ^ mark, 0);
  return whole;
}

}  // namespace

CombinedFilter::CombinedFilter(std::size_t attributes, Shape shape)
    : CombinedFilter{std::vector(attributes, BloomFilter{shape}), BloomFilter{shape}} {}

CombinedFilter::CombinedFilter(std::vector<BloomFilter> attributes, BloomFilter records)
    : attributes_{std::move(attributes)}, records_{std::move(records)} {
  if (attributes_.empty()) throw std::invalid_argument{"a combined filter needs an attribute"};
  for (const BloomFilter& attribute : attributes_) require_same(attribute.key(), records_.key());
}

void CombinedFilter::require_length(Record record) const {
  if (record.size() != attributes_.size()) {
    throw std::invalid_argument{"a record needs one mark for each attribute"};
  }
}

void CombinedFilter::add(Record record) {
  require_length(record);
  for (std::size_t i = 0; i < record.size(); ++i) attributes_[i].add(record[i]);
  records_.add(mark_of_record(record));
}

bool CombinedFilter::may_contain(Record record) const {
  return may_contain_each(record) && records_.may_contain(mark_of_record(record));
}

bool CombinedFilter::may_contain_each(Record record) const {
  require_length(record);
  for (std::size_t i = 0; i < record.size(); ++i) {
    if (!attributes_[i].may_contain(record[i])) return false;
  }
  return true;
}

void CombinedFilter::merge(const CombinedFilter& other) {
  require_same("attributes", attributes_.size(), other.attributes_.size());
  for (std::size_t i = 0; i < attributes_.size(); ++i) {
    require_same(attributes_[i].shape(), other.attributes_[i].shape());
  }
  records_.merge(other.records_);
  for (std::size_t i = 0; i < attributes_.size(); ++i) attributes_[i].merge(other.attributes_[i]);
}

std::size_t CombinedFilter::memory_bytes() const noexcept {
  std::size_t bytes = records_.memory_bytes();
  for (const BloomFilter& attribute : attributes_) bytes += attribute.memory_bytes();
  return bytes;
}

}  // namespace soden::filter
