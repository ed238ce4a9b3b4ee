#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "daemon/tables/formats/zip_writer.hpp"
#include "daemon/tables/row.hpp"

namespace soden {

/// Writes a file's rows back as xlsx with columns added, as Annotator does in CSV. A number, date or time
/// from an xlsx keeps its value and its format. Text stays text, so no zero is lost and no formula runs.
/// Nothing touches the disk.
class WorkbookWriter {
 public:
  WorkbookWriter();

  /// Call first.
  void begin(const Layout& layout, std::vector<std::string> added_headers);
  /// Keeps a row until its added cells are known. Throws Error `too_large` once the sheet is full.
  void hold(const Row& row);
  /// Writes the row that has been held longest. A header gets the added headers instead.
  void complete(std::span<const std::string> added);
  [[nodiscard]] std::string finish();

 private:
  /// As XML.
  struct HeldRow {
    std::uint64_t number = 0;
    bool is_header = false;
    std::string cells;
    /// Cells beyond the layout's width, which go after the added columns.
    std::string surplus;
  };

  [[nodiscard]] std::size_t style_of(const StoredNumber& number);
  [[nodiscard]] std::string styles() const;

  Layout layout_;
  std::vector<std::string> added_headers_;
  std::deque<HeldRow> held_;
  std::uint64_t rows_ = 0;
  /// From a format, as its code or its built-in number, to the style that has it.
  std::map<std::pair<std::string, std::uint32_t>, std::size_t> styles_;
  tables::ZipPart sheet_;
};

}  // namespace soden
