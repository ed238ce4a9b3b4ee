#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/formats/archive.hpp"
#include "daemon/tables/formats/number_format.hpp"
#include "daemon/tables/formats/xml.hpp"
#include "daemon/tables/records.hpp"

namespace soden::tables {

struct CellStyle {
  /// An index into `Workbook::number_formats`.
  std::size_t format = 0;
  /// Where that is 0, the number of a format that every workbook has.
  std::uint32_t built_in_format = 0;
  bool is_date = false;
  bool is_time = false;
  bool struck = false;
};

/// Whether an element of a font turns striking on.
[[nodiscard]] inline bool is_strike(std::string_view name, Attributes attributes) {
  return name == "strike" && (!attributes.has("val") || is_true(attributes["val"]));
}

/// Gathers the runs of a string, leaving out phonetic guides.
class RichText {
 public:
  void open(std::string_view name, Attributes attributes);
  void close(std::string_view name);
  void text(std::string_view piece);
  /// Appends the string with its escapes undone, and starts the next. True if any of it is struck out.
  bool move_to(std::string& out);

 private:
  std::string text_;
  bool in_text_ = false;
  bool in_guide_ = false;
  bool run_struck_ = false;
  bool struck_ = false;
};

/// An xlsx file: the archive and its shared strings stay in memory, and a sheet streams out of them.
struct Workbook {
  [[nodiscard]] std::string_view shared_string(std::size_t index) const;

  std::shared_ptr<Archive> archive;
  std::vector<CellStyle> styles;
  /// The first is the plain one.
  std::vector<NumberFormat> number_formats{1};
  /// The same as the file writes them.
  std::vector<std::string> format_codes{1};
  std::string strings;
  std::vector<std::uint32_t> string_ends;
  std::vector<bool> struck_strings;
  bool counts_from_1904 = false;
};

[[nodiscard]] std::unique_ptr<Records> read_xlsx_sheet(std::shared_ptr<Workbook> workbook,
                                                       const std::string& part);

}  // namespace soden::tables
