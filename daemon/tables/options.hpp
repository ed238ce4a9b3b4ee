#pragma once

#include <string>
#include <vector>

#include "keys/time.hpp"

namespace soden {

/// How to read a user's file. The user's choices are held as typed, and empty when not given;
/// TableReader checks them.
struct FileOptions {
  std::string region;
  /// The consortium's categories, mildest first.
  std::vector<std::string> categories;
  Day today;
  /// Whether the category and date columns are read. If not, they are ignored and cannot fail a row.
  bool read_details = true;

  /// Each `--column FIELD=COLUMN`. FIELD is a kind, `bank_code`, `category`, `listed`, `expires` or
  /// `ignore`; COLUMN is a header or a position from 1.
  std::vector<std::string> columns;
  /// `--encoding`, such as "windows-1258". The default is UTF-8; a byte-order mark overrides either.
  std::string encoding;
  /// `--sheet`: a name or a position from 1.
  std::string sheet;
  /// `--date-format`: "dmy", "mdy" or "ymd".
  std::string date_format;
  /// `--separator`: one character, "tab" or "none".
  std::string separator;
};

}  // namespace soden
