#include "filter/container.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "filter/bit_stream.hpp"

namespace soden::filter {
namespace {

constexpr bool big_endian = std::endian::native == std::endian::big;
constexpr std::size_t line_words = cache_line_bytes / sizeof(std::uint64_t);

/// The first words of the header. The checksum covers all that follow it.
enum Field : std::size_t { magic, format, checksum, kind, seed, number_count, array_count, fixed_words };

std::string_view bytes_in(std::span<const std::uint64_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::uint64_t checksum_of(std::string_view bytes) { return Key{}.mark(bytes); }
std::uint64_t in_whole_lines(std::uint64_t words) {
  return (words + line_words - 1) / line_words * line_words;
}

/// The words as a file has them. The result views `words` or `scratch`.
std::string_view as_stored(std::span<const std::uint64_t> words, std::vector<std::uint64_t>& scratch) {
  if (!big_endian) return bytes_in(words);
  scratch.resize(words.size());
  std::ranges::transform(words, scratch.begin(), little_endian);
  return bytes_in(scratch);
}

/// Deals out a file's words from the front, a whole number of cache lines at a time.
class Sections {
 public:
  explicit Sections(std::span<char> file)
      : rest_{reinterpret_cast<std::uint64_t*>(file.data()), file.size() / sizeof(std::uint64_t)},
        bytes_left_{file.size()} {}

  [[nodiscard]] std::uint64_t peek(Field field) const {
    require(field + 1);
    return little_endian(rest_[field]);
  }
  /// A count that the rest of the file could hold.
  [[nodiscard]] std::size_t peek_count(Field field) const {
    require(peek(field));
    return peek(field);
  }

  std::span<std::uint64_t> take(std::uint64_t words) {
    require(words);
    const std::size_t padded = in_whole_lines(words);
    require(padded);
    const auto section = rest_.first(padded);
    if (!std::ranges::all_of(section.subspan(words), std::logical_not{}))
      refuse_damage("its padding is not zero");
    rest_ = rest_.subspan(padded);
    bytes_left_ -= section.size_bytes();
    return section.first(words);
  }

  void finish() const {
    if (bytes_left_ > 0) refuse_damage("it goes on past the end of the filter");
  }

 private:
  void require(std::uint64_t words) const {
    if (words > rest_.size()) refuse_damage("it is shorter than its header says");
  }

  std::span<std::uint64_t> rest_;
  std::size_t bytes_left_;
};

}  // namespace

void refuse_damage(const std::string& how) {
  throw FileError{FileError::Reason::damaged, "the file is damaged: " + how};
}

void Container::write(const std::function<void(std::string_view)>& sink) const {
  std::vector<std::uint64_t> scratch;
  std::vector<std::uint64_t> header{0, file_format, 0, kind, key.seed, numbers.size(), arrays.size()};
  header.insert(header.end(), numbers.begin(), numbers.end());
  for (const auto array : arrays)
    header.insert(header.end(), {array.size(), checksum_of(as_stored(array, scratch))});
  header[Field::checksum] = checksum_of(as_stored(std::span{header}.subspan(Field::checksum + 1), scratch));
  std::memcpy(&header[Field::magic], file_magic.data(), file_magic.size());
  header[Field::magic] = little_endian(header[Field::magic]);

  const auto put = [&](std::span<const std::uint64_t> words) {
    static constexpr std::array<std::uint64_t, line_words> zeros{};
    sink(as_stored(words, scratch));
    sink(bytes_in(std::span{zeros}.first(in_whole_lines(words.size()) - words.size())));
  };
  put(header);
  for (const auto array : arrays) put(array);
}

Container Container::read(std::span<char> file, Verify verify) {
  if (!std::string_view{file.data(), file.size()}.starts_with(file_magic)) {
    throw FileError{FileError::Reason::not_a_filter,
                    file.empty() ? "the file is empty" : "the file is not a soden filter"};
  }
  Sections sections{file};
  if (const std::uint64_t version = sections.peek(Field::format); version != file_format) {
    throw FileError{FileError::Reason::unknown_format, "the file is in format " + std::to_string(version) +
                                                           ", and this release reads format " +
                                                           std::to_string(file_format)};
  }
  const std::size_t numbers_end = fixed_words + sections.peek_count(number_count);
  const auto header = sections.take(numbers_end + 2 * sections.peek_count(array_count));
  const auto at = [&](std::size_t index) { return little_endian(header[index]); };
  if (at(Field::checksum) != checksum_of(bytes_in(header.subspan(Field::checksum + 1)))) {
    refuse_damage("its header does not match its checksum");
  }

  Container container{at(Field::kind), {at(Field::seed)}};
  for (std::size_t i = fixed_words; i < numbers_end; ++i) container.numbers.push_back(at(i));
  for (std::size_t i = numbers_end; i < header.size(); i += 2) {
    const auto array = container.arrays.emplace_back(sections.take(at(i)));
    if (verify == Verify::everything && at(i + 1) != checksum_of(bytes_in(array))) {
      refuse_damage("array " + std::to_string(container.arrays.size()) + " does not match its checksum");
    }
    if (big_endian) std::ranges::transform(array, array.begin(), little_endian);
  }
  sections.finish();
  return container;
}

}  // namespace soden::filter
