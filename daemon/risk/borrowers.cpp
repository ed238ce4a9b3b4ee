#include "daemon/risk/borrowers.hpp"

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace soden::risk {
namespace {

constexpr std::size_t reference_block_bytes = 1 << 16;
constexpr std::size_t max_partners = 16;

}  // namespace

void Borrowers::add(const Person& person, std::string_view reference) {
  if (references_.empty() || references_.back().size() + reference.size() >= reference_block_bytes)
    references_.emplace_back().reserve(reference_block_bytes);
  const std::size_t at = (references_.size() - 1) * reference_block_bytes + references_.back().size();
  references_.back() += reference;
  const std::size_t first = entries_.size();
  for (const Identifier& identifier : person) {
    const Subjects subjects = subjects_of(identifier, markers_);
    for (std::size_t index = 0; index < subjects.size(); ++index) {
      if (index > 0) newer_marks_.push_back(subjects[index].mark);
      entries_.push_back({subjects[index].mark, static_cast<std::uint32_t>(at),
                          static_cast<std::uint32_t>(newer_marks_.size()), 0, 0,
                          static_cast<std::uint8_t>(reference.size()),
                          static_cast<std::uint8_t>(subjects.size() - index - 1), identifier.kind});
    }
  }
  pair_up(first);
}

void Borrowers::pair_up(std::size_t first) {
  const auto added =
      boost::make_iterator_range(entries_.begin() + static_cast<std::ptrdiff_t>(first), entries_.end());
  for (Entry& entry : added) {
    entry.first_partner = static_cast<std::uint32_t>(partners_.size());
    for (const Entry& other : added) {
      if ((other.kind == Kind::national_id) == (entry.kind == Kind::national_id) ||
          other.newer_count != entry.newer_count || entry.partner_count == max_partners)
        continue;
      partners_.push_back(other.mark);
      ++entry.partner_count;
    }
  }
}

void Borrowers::sort() {
  boost::sort::pdqsort(entries_.begin(), entries_.end(), [&](const Entry& left, const Entry& right) {
    if (left.mark != right.mark) return left.mark < right.mark;
    // Of repeats, the one with the most partners stays, and the same one in any order of the rows.
    return std::tuple{reference(left), right.partner_count, partners(left)} <
           std::tuple{reference(right), left.partner_count, partners(right)};
  });
  const auto is_repeat = [&](const Entry& left, const Entry& right) {
    return left.mark == right.mark && reference(left) == reference(right);
  };
  entries_.erase(std::unique(entries_.begin(), entries_.end(), is_repeat), entries_.end());
}

std::uint64_t Borrowers::identifiers() const { return std::ranges::count(entries_, 0, &Entry::newer_count); }

std::string_view Borrowers::reference(const Entry& entry) const {
  return std::string_view{references_[entry.reference_at / reference_block_bytes]}.substr(
      entry.reference_at % reference_block_bytes, entry.reference_size);
}

std::vector<Mark> Borrowers::newer_marks(const Entry& entry) const {
  const auto first = newer_marks_.begin() + entry.first_newer;
  return {first, first + entry.newer_count};
}

std::vector<Mark> Borrowers::partners(const Entry& entry) const {
  const auto first = partners_.begin() + entry.first_partner;
  return {first, first + entry.partner_count};
}

}  // namespace soden::risk
