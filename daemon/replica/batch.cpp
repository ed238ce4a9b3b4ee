#include "daemon/replica/batch.hpp"

#include <algorithm>

#include <boost/sort/spreadsort/integer_sort.hpp>

namespace soden {
namespace {

constexpr std::size_t max_single_run = 1 << 14;
constexpr int run_bits = 8;

static_assert(sizeof(Claim) == 24);

}  // namespace

std::string_view name_of(Intent intent) {
  constexpr std::array<std::string_view, 4> names{"add", "remove", "import", "replace"};
  return names.at(static_cast<std::size_t>(intent));
}

void Batch::add(const Person& person, const Terms& terms, std::uint32_t line) {
  inputs_.clear();
  for (const Identifier& identifier : person) {
    inputs_.push_back({static_cast<std::uint8_t>(identifier.kind), identifier.value});
  }
  marks_.resize(person.size());
  const Marker& marker = *markers_.back();
  marker.mark(inputs_, marks_);

  Claim claim{.line = line,
              .listed = terms.listed ? number_of(*terms.listed) : std::uint16_t{0},
              .expires = terms.expires ? number_of(*terms.expires) : std::uint16_t{0},
              .facts = (terms.facts ? terms.facts->packed() : Claim::no_facts) & Claim::no_facts,
              .category = std::uint32_t{terms.category.value_or(Claim::no_category)} & Claim::no_category};
  for (std::size_t index = 0; index < person.size(); ++index) {
    claim.mark = marks_[index];
    claim.has_tag = false;
    for (std::size_t other = 0; other < person.size() && person[index].kind != Kind::national_id; ++other) {
      if (person[other].kind != Kind::national_id) continue;
      claim.tag = marker.tag(claim.mark, marks_[other]);
      claim.has_tag = true;
      append(claim);
      if (may_be_guarded_) partners_.push_back({claim.mark, claim.tag, marks_[other]});
    }
    if (!claim.has_tag) append(claim);
  }

  older_marks_.resize(person.size());
  for (std::size_t epoch = 0; epoch + 1 < markers_.size(); ++epoch) {
    if (!markers_[epoch]) continue;
    markers_[epoch]->mark(inputs_, older_marks_);
    for (std::size_t index = 0; index < person.size(); ++index)
      aliases_.push_back({marks_[index], older_marks_[index], static_cast<std::uint8_t>(epoch)});
  }
}

void Batch::spare(const Identifier& identifier) {
  const MarkInput input{static_cast<std::uint8_t>(identifier.kind), identifier.value};
  for (std::size_t epoch = 0; epoch < markers_.size(); ++epoch) {
    if (!markers_[epoch]) continue;
    markers_[epoch]->mark({&input, 1}, {&spared_.emplace_back(), 1});
    if (may_be_guarded_) spared_open_.push_back({spared_.back(), static_cast<std::uint8_t>(epoch)});
  }
}

void Batch::append(const Claim& claim) {
  if (++size_ == max_single_run) {
    const SpillVector<Claim> all = std::exchange(runs_.front(), {});
    runs_.resize(1 << run_bits);
    for (const Claim& earlier : all) runs_[earlier.mark >> (64 - run_bits)].push_back(earlier);
  }
  runs_[runs_.size() == 1 ? 0 : claim.mark >> (64 - run_bits)].push_back(claim);
}

void Batch::take_back(const Person& identifiers) {
  const Marker& marker = *markers_.back();
  inputs_.clear();
  for (const auto& [kind, value] : identifiers) inputs_.push_back({static_cast<std::uint8_t>(kind), value});
  marks_.resize(identifiers.size());
  marker.mark(inputs_, marks_);
  std::ranges::sort(marks_);
  const auto is_taken_back = [&](Mark mark) { return std::ranges::binary_search(marks_, mark); };

  // Only a claim of the same line can have the tag of a national ID, and that ID's own claim has no tag.
  SpillVector<std::pair<std::uint32_t, Mark>> by_line;
  for (SpillVector<Claim>& run : runs_) {
    for (const Claim& claim : run) {
      if (!claim.has_tag && is_taken_back(claim.mark)) by_line.emplace_back(claim.line, claim.mark);
    }
    std::erase_if(run, [&](const Claim& claim) { return is_taken_back(claim.mark); });
  }
  std::ranges::sort(by_line);
  size_ = 0;
  for (SpillVector<Claim>& run : runs_) {
    size_ += run.size();
    for (Claim& claim : run) {
      auto id = std::ranges::lower_bound(by_line, std::pair{claim.line, Mark{0}});
      for (; claim.has_tag && id != by_line.end() && id->first == claim.line; ++id)
        claim.has_tag = claim.tag != marker.tag(claim.mark, id->second);
    }
  }
  std::erase_if(aliases_, [&](const Alias& alias) { return is_taken_back(alias.mark); });
}

void Batch::sort() {
  for (SpillVector<Claim>& run : runs_) {
    boost::sort::spreadsort::integer_sort(
        run.begin(), run.end(), [](const Claim& claim, unsigned shift) { return claim.mark >> shift; },
        [](const Claim& left, const Claim& right) { return left.mark < right.mark; });
  }
  std::ranges::sort(spared_);
  std::ranges::sort(aliases_);
  aliases_.erase(std::unique(aliases_.begin(), aliases_.end()), aliases_.end());
}

const Claim* Batch::find_claimed_over(std::size_t most) const {
  for (const SpillVector<Claim>& run : runs_) {
    for (std::size_t at = most; at < run.size(); ++at) {
      if (run[at].mark == run[at - most].mark) return &run[at];
    }
  }
  return nullptr;
}

std::span<const Batch::Alias> Batch::aliases_of(Mark mark) const {
  const auto first = std::ranges::lower_bound(aliases_, mark, {}, &Alias::mark);
  const auto last = std::ranges::upper_bound(first, aliases_.end(), mark, {}, &Alias::mark);
  return {first, last};
}

}  // namespace soden
