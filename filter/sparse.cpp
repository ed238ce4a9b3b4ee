#include "filter/sparse.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <stdexcept>

#include "filter/bit_stream.hpp"

namespace soden::filter {
namespace {

constexpr std::size_t marks_header_bytes = 13;
constexpr std::size_t column_header_bytes = 5;

/// For two marks or more. Since 2^(k+1) exceeds the mean gap, the unary parts average under two zeros.
unsigned rice_parameter(std::span<const std::uint64_t> marks) {
  const std::uint64_t mean_gap = (marks.back() - marks.front()) / (marks.size() - 1) - 1;
  return static_cast<unsigned>(std::bit_width(mean_gap | 1)) - 1;
}

struct Frame {
  std::uint32_t least = 0;
  unsigned width = 0;

  bool operator==(const Frame&) const = default;
};

Frame frame_of(std::span<const std::uint32_t> values) {
  std::uint32_t least = values.front();
  std::uint32_t greatest = least;
  for (const std::uint32_t value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return {least, static_cast<unsigned>(std::bit_width(greatest - least))};
}

}  // namespace

std::vector<std::uint8_t> encode_marks(std::span<const std::uint64_t> marks) {
  if (marks.size() > std::numeric_limits<std::uint32_t>::max() ||
      std::ranges::adjacent_find(marks, std::greater_equal{}) != marks.end()) {
    throw std::invalid_argument{"marks to encode must ascend strictly and be fewer than 2^32"};
  }
  if (marks.empty()) return {};
  const unsigned k = marks.size() > 1 ? rice_parameter(marks) : 0;
  BitWriter out{marks_header_bytes + (marks.size() * (k + 3) + 7) / 8};
  out.write(marks.size(), 32);
  out.write(low_bits(marks.front(), 32), 32);
  out.write(marks.front() >> 32, 32);
  if (marks.size() > 1) out.write(k, 8);
  for (std::size_t i = 1; i < marks.size(); ++i) {
    const std::uint64_t gap = marks[i] - marks[i - 1] - 1;
    out.write_unary(gap >> k);
    out.write(low_bits(gap, k), k);
  }
  return std::move(out).finish();
}

std::optional<std::vector<std::uint64_t>> decode_marks(std::span<const std::uint8_t> bytes,
                                                       std::size_t max_count) {
  constexpr std::uint64_t greatest = std::numeric_limits<std::uint64_t>::max();
  if (bytes.empty()) return std::vector<std::uint64_t>{};
  BitReader in{bytes};
  const std::uint64_t count = in.read(32);
  std::uint64_t mark = in.read(32);
  mark |= in.read(32) << 32;
  const auto k = static_cast<unsigned>(count > 1 ? in.read(8) : 0);
  if (count == 0 || count > max_count || k > 63 || count - 1 > in.remaining() / (k + 1)) return std::nullopt;

  std::vector<std::uint64_t> marks(count);
  marks.front() = mark;
  for (std::size_t i = 1; i < count; ++i) {
    const std::uint64_t high = in.read_unary();
    const std::uint64_t gap = high << k | in.read(k);
    if (high > greatest >> k || gap >= greatest - mark) return std::nullopt;
    mark += gap + 1;
    marks[i] = mark;
  }
  if (!in.ended_cleanly() || (count > 1 && k != rice_parameter(marks))) return std::nullopt;
  return marks;
}

std::vector<std::uint8_t> encode_column(std::span<const std::uint32_t> values) {
  if (values.empty()) return {};
  const Frame frame = frame_of(values);
  BitWriter out{column_header_bytes + (values.size() * frame.width + 7) / 8};
  out.write(frame.least, 32);
  out.write(frame.width, 8);
  if (frame.width > 0) {
    for (const std::uint32_t value : values) out.write(value - frame.least, frame.width);
  }
  return std::move(out).finish();
}

std::optional<std::vector<std::uint32_t>> decode_column(std::span<const std::uint8_t> bytes,
                                                        std::size_t count) {
  if (bytes.empty() != (count == 0)) return std::nullopt;
  if (count == 0) return std::vector<std::uint32_t>{};
  BitReader in{bytes};
  const Frame frame{static_cast<std::uint32_t>(in.read(32)), static_cast<unsigned>(in.read(8))};
  if (frame.width > 32 || (frame.width > 0 && count > in.remaining() / frame.width)) return std::nullopt;

  std::vector<std::uint32_t> values(count, frame.least);
  if (frame.width > 0) {
    for (std::uint32_t& value : values) value += static_cast<std::uint32_t>(in.read(frame.width));
    // This also refuses a value that wrapped round, since it falls below the least.
    if (frame_of(values) != frame) return std::nullopt;
  }
  if (!in.ended_cleanly()) return std::nullopt;
  return values;
}

}  // namespace soden::filter
