#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <span>
#include <string>

#include <fmt/format.h>

#include "filter/key.hpp"
#include "simulations/experiments/experiments.hpp"

namespace soden::experiments {

/// Random marks that take no memory: a stretch of one stream, in which no mark comes twice.
class Entries {
 public:
  /// Lists with different numbers share no mark.
  Entries(const Trial& trial, std::uint64_t list, std::uint64_t size)
      : stream_{filter::draw(trial.seed, 0)}, start_{list << 40}, size_{size} {}

  [[nodiscard]] std::uint64_t size() const { return size_; }
  std::uint64_t operator[](std::uint64_t index) const { return filter::draw(stream_, start_ + index); }

  /// From index `from` to before `to`.
  [[nodiscard]] Entries slice(std::uint64_t from, std::uint64_t to) const {
    assert(from <= to && to <= size_);
    Entries part = *this;
    part.start_ += from;
    part.size_ = to - from;
    return part;
  }

  static constexpr std::size_t batch_size = 1024;

  template <typename Visit>
  void in_batches(Visit visit) const {
    std::array<std::uint64_t, batch_size> marks{};
    for (std::uint64_t done = 0; done < size_; done += batch_size) {
      const std::size_t count = std::min<std::uint64_t>(batch_size, size_ - done);
      for (std::size_t i = 0; i < count; ++i) marks[i] = (*this)[done + i];
      visit(std::span<const std::uint64_t>{marks}.first(count));
    }
  }

 private:
  std::uint64_t stream_;
  std::uint64_t start_;
  std::uint64_t size_;
};

/// Marks that no experiment adds.
[[nodiscard]] inline Entries strangers(const Trial& trial, std::uint64_t size) {
  return {trial, 1 << 20, size};
}

template <typename Part, typename Whole>
[[nodiscard]] double share_of(Part part, Whole whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// "5,000,000"
[[nodiscard]] inline std::string digits(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

template <typename Test>
[[nodiscard]] std::uint64_t count_where(const Entries& entries, Test test) {
  std::uint64_t count = 0;
  for (std::uint64_t i = 0; i < entries.size(); ++i) count += test(entries[i]) ? 1 : 0;
  return count;
}

// Only some filters take batches, which are faster and give the same answers.

template <typename Filter>
void add_all(Filter& target, const Entries& entries) {
  entries.in_batches([&](std::span<const std::uint64_t> marks) {
    if constexpr (requires { target.add(marks); }) {
      target.add(marks);
    } else {
      for (const std::uint64_t mark : marks) target.add(mark);
    }
  });
}

template <typename Filter>
[[nodiscard]] std::uint64_t count_found(const Filter& target, const Entries& entries) {
  if constexpr (requires { target.may_contain(std::span<const std::uint64_t>{}, std::span<bool>{}); }) {
    std::uint64_t found = 0;
    std::array<bool, Entries::batch_size> room{};
    entries.in_batches([&](std::span<const std::uint64_t> marks) {
      const std::span<bool> answers{room.data(), marks.size()};
      target.may_contain(marks, answers);
      found += std::ranges::count(answers, true);
    });
    return found;
  } else {
    return count_where(entries, [&](std::uint64_t mark) { return target.may_contain(mark); });
  }
}

template <typename Filter>
void remove_all(Filter& target, const Entries& entries) {
  for (std::uint64_t i = 0; i < entries.size(); ++i) target.remove(entries[i]);
}

template <typename Filter>
[[nodiscard]] Filter filled(Filter target, const Entries& entries) {
  add_all(target, entries);
  return target;
}

template <typename Filter>
[[nodiscard]] std::uint64_t count_missed(const Filter& target, const Entries& entries) {
  return entries.size() - count_found(target, entries);
}

template <typename Filter>
[[nodiscard]] double share_found(const Filter& target, const Entries& entries) {
  return share_of(count_found(target, entries), entries.size());
}

}  // namespace soden::experiments
