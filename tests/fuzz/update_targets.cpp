// The plaintext of updates: sparse marks, columns, and the change that they make up.

#include <algorithm>
#include <functional>

#include "daemon/replica/withdrawal.hpp"
#include "filter/sparse.hpp"
#include "tests/fuzz/target.hpp"

namespace soden::fuzz {
namespace {

std::vector<Mark> some_marks(std::size_t count, unsigned shift) {
  SeededRandom random{count};
  std::vector<Mark> marks(count);
  std::ranges::generate(marks, [&] { return random.next() >> shift; });
  std::ranges::sort(marks);
  return marks;
}

bool ascend(const std::vector<Mark>& marks) {
  return std::ranges::adjacent_find(marks, std::greater_equal{}) == marks.end();
}

bool run_marks(ByteView input) {
  constexpr std::size_t most = 1000;
  const auto marks = filter::decode_marks(input, most);
  if (!marks) return false;
  expect(marks->size() <= most && ascend(*marks), "marks ascend, within their limit");
  expect(std::ranges::equal(filter::encode_marks(*marks), input), "a list of marks has one encoding");
  return true;
}

std::vector<Bytes> marks_seeds() {
  using filter::encode_marks;
  return {encode_marks(some_marks(1, 0)), encode_marks(some_marks(20, 0)), encode_marks(some_marks(9, 48)),
          encode_marks(std::vector<Mark>{0, 1, 2, 3}), encode_marks(std::vector<Mark>{0, last_mark})};
}

/// The first byte is the number of values.
bool run_column(ByteView input) {
  const std::size_t count = take_byte(input);
  const auto values = filter::decode_column(input, count);
  if (!values) return false;
  expect(values->size() == count && std::ranges::equal(filter::encode_column(*values), input),
         "a column has one encoding");
  return true;
}

std::vector<Bytes> column_seeds() {
  std::vector<Bytes> seeds;
  for (const std::vector<std::uint32_t>& values : {std::vector<std::uint32_t>{},
                                                   {7, 7, 7},
                                                   {0, 1, 1, 0, 2},
                                                   {20'000, 20'365, 21'825},
                                                   {0, 0xffff'ffff}}) {
    seeds.push_back(after_byte(static_cast<unsigned>(values.size()), filter::encode_column(values)));
  }
  return seeds;
}

bool run_change(ByteView input) {
  const auto change = attempt([&] { return Change::decode(input); });
  if (!change) return false;
  expect(Change::decode(change->encode()) == *change, "a change survives being encoded again");
  expect(ascend(change->withdrawn) && ascend(change->dropped), "a change's marks ascend");
  Bytes row;
  for (const Entry& entry : change->listed) {
    entry.listing.to_row(row);
    expect(Listing::from_row(row) == entry.listing, "the store can hold every listing that decodes");
  }
  return true;
}

std::vector<Bytes> change_seeds() {
  Change mixed{.withdrawn = some_marks(3, 0),
               .dropped = some_marks(2, 0),
               .no_moves = true,
               .sealed = Bytes(50, 7),
               .states_withdrawals = true,
               .guarding = Guarding{1, Guarding::Mode::guarded, false, {{{2}, 1, {3}}}, {0}}};
  for (const Mark mark : some_marks(6, 0)) {
    mixed.listed.push_back({mark,
                            {.epoch = static_cast<std::uint8_t>(mark % 2),
                             .category = static_cast<std::uint8_t>(mark % 3),
                             .disputed = mark % 5 < 2,
                             .by_hand = mark % 7 < 3,
                             .listed = day_numbered(20'000 + static_cast<std::uint8_t>(mark)),
                             .expires = day_numbered(21'000 + static_cast<std::uint8_t>(mark >> 8)),
                             .tags = mark % 11 < 5 ? std::vector<Tag>{5, 0xffff'0000} : std::vector<Tag>{}}});
  }
  return {Change{}.encode(), Change{.listed = {mixed.listed.front()}}.encode(), mixed.encode()};
}

std::vector<Bytes> withdrawals_seeds() {
  Withdrawals some{.released = some_marks(2, 0)};
  for (const Mark mark : some_marks(4, 0))
    some.records.emplace_back(mark, Withdrawal{{~mark, mark % 9}, day_numbered(20'000), 1, mark % 2 == 0});
  return {Withdrawals{}.encode(), some.encode()};
}

}  // namespace

std::vector<Target> update_targets() {
  return {{"marks", run_marks, marks_seeds},
          {"column", run_column, column_seeds},
          {"change", run_change, change_seeds},
          {"withdrawals", survives_recoding<Withdrawals>, withdrawals_seeds}};
}

}  // namespace soden::fuzz
