#include "filter/sparse.hpp"

#include <bit>
#include <functional>
#include <numeric>

#include <boost/test/unit_test.hpp>

#include "tests/filter/marks.hpp"

namespace soden::test {
namespace {

using Encoded = std::vector<std::uint8_t>;
using Column = std::vector<std::uint32_t>;

/// Every truncation, every flipped bit, and one byte too many.
std::vector<Encoded> damaged_copies(const Encoded& bytes) {
  std::vector<Encoded> copies{bytes};
  copies.back().push_back(0);
  for (std::ptrdiff_t at = 0; at < std::ssize(bytes); ++at) {
    copies.emplace_back(bytes.begin(), bytes.begin() + at);
    for (int bit = 0; bit < 8; ++bit) copies.emplace_back(bytes)[at] ^= static_cast<std::uint8_t>(1 << bit);
  }
  return copies;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sparse)

using filter::decode_column;
using filter::decode_marks;
using filter::encode_column;
using filter::encode_marks;

BOOST_AUTO_TEST_CASE(marks_have_the_documented_bytes) {
  BOOST_TEST(encode_marks({}).empty());
  BOOST_TEST(encode_marks(Marks{0x0102030405060708}) == (Encoded{1, 0, 0, 0, 8, 7, 6, 5, 4, 3, 2, 1}));
  // Gaps 2, 0 and 13 have mean 5, so k is 2. In stream order: 1 01, 1 00, 0001 10.
  BOOST_TEST(encode_marks(Marks{256, 259, 260, 274}) ==
             (Encoded{4, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 2, 0b0000'1101, 0b0000'0110}));
}

BOOST_AUTO_TEST_CASE(marks_of_any_spread_come_back_from_a_bounded_size) {
  Marks dense(5000);
  std::iota(dense.begin(), dense.end(), 0);
  Marks outlier = dense;
  outlier.push_back(UINT64_MAX);
  std::vector<Marks> lists{{0, UINT64_MAX}, {UINT64_MAX - 1, UINT64_MAX}, dense, outlier};
  for (unsigned shift = 0; shift < 60; ++shift) {
    Marks marks = sorted(random_marks(3 + shift * shift, shift));
    for (std::uint64_t& mark : marks) mark >>= shift;
    marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
    lists.push_back(marks);
  }
  for (const Marks& marks : lists) {
    const Encoded bytes = encode_marks(marks);
    const std::size_t gaps = marks.size() - 1;
    BOOST_TEST((decode_marks(bytes, marks.size()) == marks));
    BOOST_TEST(!decode_marks(bytes, gaps));
    BOOST_TEST(bytes.size() <= 14 + gaps * (std::bit_width((marks.back() - marks.front()) / gaps) + 2) / 8);
  }
  BOOST_TEST((decode_marks({}, 0) == Marks{}));
  BOOST_TEST((decode_marks(encode_marks(Marks{UINT64_MAX}), 1) == Marks{UINT64_MAX}));
}

BOOST_AUTO_TEST_CASE(a_slice_of_five_million_marks_takes_under_five_and_a_half_bytes_each) {
  Marks slice = sorted(random_marks(50'000, 1));
  for (std::uint64_t& mark : slice) mark = mark / 100 + UINT64_MAX / 2;
  BOOST_TEST(encode_marks(slice).size() < 275'000U);
}

BOOST_AUTO_TEST_CASE(marks_out_of_order_are_not_encoded) {
  BOOST_CHECK_THROW((void)encode_marks(Marks{1, 3, 2}), std::invalid_argument);
  BOOST_CHECK_THROW((void)encode_marks(Marks{1, 1}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(damaged_marks_are_refused_or_are_the_one_encoding_of_another_list) {
  for (const Marks& marks :
       {Marks{7}, Marks{0, UINT64_MAX}, Marks{1, 2, 3, 900}, sorted(random_marks(40, 2))}) {
    for (const Encoded& bytes : damaged_copies(encode_marks(marks))) {
      const auto decoded = decode_marks(bytes, SIZE_MAX);
      BOOST_TEST((!decoded || encode_marks(*decoded) == bytes));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_huge_count_or_an_endless_gap_is_refused) {
  BOOST_TEST(!decode_marks(Encoded{255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255}, SIZE_MAX));
  Encoded endless(100'000);
  endless[0] = 200;
  BOOST_TEST(!decode_marks(endless, SIZE_MAX));
}

BOOST_AUTO_TEST_CASE(columns_have_the_documented_bytes) {
  BOOST_TEST(encode_column({}).empty());
  BOOST_TEST(encode_column(Column(100'000, 0x01020304)) == (Encoded{4, 3, 2, 1, 0}));
  BOOST_TEST(encode_column(Column{261, 256, 263}) == (Encoded{0, 1, 0, 0, 3, 0b11'000'101, 0b1}));
}

BOOST_AUTO_TEST_CASE(columns_of_every_width_come_back) {
  for (unsigned width = 0; width <= 32; ++width) {
    const std::uint64_t greatest_offset = (std::uint64_t{1} << width) - 1;
    Column values{UINT32_MAX, static_cast<std::uint32_t>(UINT32_MAX - greatest_offset)};
    for (const std::uint64_t random : random_marks(99, width)) {
      values.push_back(static_cast<std::uint32_t>(UINT32_MAX - (random & greatest_offset)));
    }
    const Encoded bytes = encode_column(values);
    BOOST_TEST(bytes.size() == 5 + (values.size() * width + 7) / 8);
    BOOST_TEST((decode_column(bytes, values.size()) == values));
  }
  BOOST_TEST((decode_column({}, 0) == Column{}));
}

BOOST_AUTO_TEST_CASE(a_damaged_column_is_refused_or_is_the_one_encoding_of_another) {
  for (const Column& values : {Column{9, 9}, Column{UINT32_MAX, UINT32_MAX - 5}, Column{0, 70'000, 3, 1}}) {
    for (const Encoded& bytes : damaged_copies(encode_column(values))) {
      const auto decoded = decode_column(bytes, values.size());
      BOOST_TEST((!decoded || (decoded->size() == values.size() && encode_column(*decoded) == bytes)));
    }
  }
  BOOST_TEST(!decode_column(encode_column(Column{1, 2}), 0));
  BOOST_TEST(!decode_column(encode_column(Column{1, 2}), SIZE_MAX));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
