// Filter files.

#include <string>

#include "filter/file.hpp"
#include "tests/filter/samples.hpp"
#include "tests/fuzz/target.hpp"

namespace soden::fuzz {
namespace {

/// Makes the checksums right, as a forger would, so that changes reach the code behind them.
std::string resealed(std::string file) {
  const std::uint64_t words = file.size() / 8;
  const auto word = [&](std::uint64_t index) {
    std::uint64_t value = 0;
    for (unsigned i = 0; i < 8; ++i)
      value |= std::uint64_t{static_cast<std::uint8_t>(file[8 * index + i])} << 8 * i;
    return value;
  };
  const auto seal = [&](std::uint64_t index, std::uint64_t start, std::uint64_t count) {
    const std::uint64_t checksum = filter::Key{}.mark(std::string_view{file}.substr(8 * start, 8 * count));
    for (unsigned i = 0; i < 8; ++i) file[8 * index + i] = static_cast<char>(checksum >> 8 * i);
  };
  if (words < 7 || word(5) > words || word(6) > words) return file;
  const std::uint64_t header = 7 + word(5) + 2 * word(6);
  if (header > words) return file;
  std::uint64_t end = header;
  for (std::uint64_t entry = 7 + word(5); entry < header; entry += 2) {
    const std::uint64_t start = (end + 7) / 8 * 8;
    if (start > words || word(entry) > words - start) break;
    seal(entry + 1, start, word(entry));
    end = start + word(entry);
  }
  seal(2, 3, header - 3);
  return file;
}

bool run_filter_file(ByteView input) {
  const std::string file = resealed(std::string{text_of(input)});
  auto opened = attempt<filter::FileError>([&] { return filter::from_bytes(file); });
  if (!opened) return false;
  expect(filter::to_bytes(*opened) == file, "a filter has one encoding");

  constexpr int entry = 1'000;
  test::add_sample(*opened, entry);
  const filter::AnyFilter saved = filter::from_bytes(filter::to_bytes(*opened));
  // A forged list of marks may have the entry already, though its counters do not.
  const bool listed =
      std::holds_alternative<filter::RemovableFilter>(saved) && filter::to_bytes(saved) == file;
  expect(listed || test::holds_sample(saved, entry), "what is added is found");
  return true;
}

std::vector<Bytes> filter_file_seeds() {
  std::vector<Bytes> seeds;
  for (const filter::AnyFilter& sample : test::sample_filters())
    seeds.push_back(copy_of(bytes_of(filter::to_bytes(sample))));
  return seeds;
}

}  // namespace

std::vector<Target> filter_targets() { return {{"filter_file", run_filter_file, filter_file_seeds}}; }

}  // namespace soden::fuzz
