#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "daemon/identifiers/dates.hpp"
#include "daemon/tables/left_off.hpp"
#include "daemon/tables/reader.hpp"
#include "keys/error.hpp"
#include "tests/support/byte_source.hpp"

namespace soden::test {

/// Fills in region VN, the default categories, and 2026-06-15 for today.
inline FileOptions completed(FileOptions options) {
  if (options.region.empty()) options.region = "VN";
  options.categories = {"late", "default", "fraud"};
  options.today = parse_iso_day("2026-06-15");
  return options;
}

/// The file's people and rejections, " | " apart, or else "code: message".
inline std::string outcome(ByteSource source, const FileOptions& given = {}) {
  const FileOptions options = completed(given);
  std::string text;
  try {
    TableReader reader{std::move(source), options};
    while (const Row* row = reader.next()) {
      if (row->type != RowType::person && row->type != RowType::rejected) continue;
      if (!text.empty()) text += " | ";
      if (row->type == RowType::rejected)
        text += "line " + std::to_string(row->line) + ": " + row->rejection.text;
      for (const Identifier& identifier : row->person)
        text += (&identifier == row->person.data() ? "" : " ") + identifier.value;
      if (row->category) text += " " + options.categories.at(*row->category);
      if (row->listed) text += " from " + format_day(*row->listed);
      if (row->expires) text += " to " + format_day(*row->expires);
    }
  } catch (const Error& error) {
    return error.code() + ": " + error.what();
  }
  return text;
}

inline std::string outcome(std::string_view file, const FileOptions& options = {}) {
  return outcome(source_of(file), options);
}

inline void expect(std::string_view file, std::string_view expected, const FileOptions& options = {}) {
  BOOST_TEST_INFO(file.substr(0, 200));
  BOOST_TEST(outcome(file, options) == expected);
}

/// Expects the outcome to hold each of `parts`.
inline void expect_parts(std::string_view file, std::initializer_list<std::string_view> parts,
                         const FileOptions& options = {}) {
  const std::string text = outcome(file, options);
  for (const std::string_view part : parts) {
    BOOST_TEST(text.find(part) != std::string::npos, '"' << part << "\" is not in: " << text.substr(0, 300));
  }
}

/// As "2 rows: CAUSE", with " | " between causes.
inline std::string left_off_in(std::string_view file, const FileOptions& options = {}) {
  TableReader reader{source_of(file), completed(options)};
  LeftOff left_off;
  while (const Row* row = reader.next()) left_off.count(*row);
  std::string text;
  for (const LeftOff::Count& count : left_off.counts()) {
    if (!text.empty()) text += " | ";
    text +=
        count.rows > 0 ? std::to_string(count.rows) + " rows: " : std::to_string(count.cells) + " cells: ";
    text += count.cause.text;
  }
  return text;
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (; times > 0; --times) result += text;
  return result;
}

}  // namespace soden::test
