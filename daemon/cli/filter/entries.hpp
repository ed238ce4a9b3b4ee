#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/cli/filter/arguments.hpp"
#include "filter/basket.hpp"

namespace soden::filter_command {

/// What may follow the basket's name on a line, or part a record's attributes.
inline constexpr std::string_view basket_separators = ",;\t";

/// UTF-8 text in Unicode's composed form, NFC, with every kind of space as a plain one, and without the space
/// and invisible marks round it. Filter files hold hashes of this, so it must not change. The result views
/// `text` or `scratch`.
[[nodiscard]] std::string_view canonical_entry(std::string_view text, std::string& scratch);

/// A run of entries, so that their cache misses can overlap.
struct EntryBatch {
  static constexpr std::size_t max_size = 4096;

  /// One for each entry, or for each attribute of each record.
  std::vector<std::uint64_t> marks;
  /// For each mark, if the lines name baskets.
  std::vector<std::size_t> baskets;
  /// If asked for, each entry's line as it was given, and then a line feed.
  std::string lines;
};

struct EntryFormat {
  filter::Key key;
  /// If there are any, each line starts with the name of one.
  std::span<const filter::Basket> baskets;
  bool keep_lines = false;
  /// Unless 0, each line is a record of so many.
  std::size_t attributes = 0;
};

/// Reads the lines that the options name, skipping blank ones, and returns how many entries they gave. Throws
/// Error, naming the file and the line.
std::uint64_t read_entries(const FilterArguments& options, const EntryFormat& format,
                           const std::function<void(const EntryBatch&)>& take);

/// All of their marks.
[[nodiscard]] std::vector<std::uint64_t> read_marks(const FilterArguments& options, filter::Key key);

}  // namespace soden::filter_command
