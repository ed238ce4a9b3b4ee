#include "daemon/tables/formats/ods.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/formats/grid.hpp"
#include "daemon/tables/formats/xml.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {
namespace {

std::size_t count_in(std::string_view attribute) {
  return attribute.empty() ? 1 : std::max(number_of(attribute).value_or(UINT32_MAX), 1U);
}

class OdsStyles {
 public:
  void open(std::string_view name, Attributes attributes) {
    if (name == "style") {
      if (styles_.size() == max_styles) throw damaged_file("it has too many formats");
      current_ = &(styles_[std::string{attributes["name"]}] = {std::string{attributes["parent-style-name"]}});
    } else if (current_ != nullptr && name == "text-properties") {
      // LibreOffice writes either, or both.
      const std::string_view style = attributes["text-line-through-style"];
      const std::string_view line = style.empty() ? attributes["text-line-through-type"] : style;
      if (!line.empty()) current_->struck = line != "none";
    } else if (current_ != nullptr && name == "table-properties") {
      current_->hides_sheet = attributes["display"] == "false";
    }
  }
  void close(std::string_view name) {
    if (name == "style") current_ = nullptr;
  }

  [[nodiscard]] bool strikes(std::string_view name) const {
    for (int step = 0; step < 16 && !name.empty(); ++step) {  // Parents could form a ring.
      const auto style = styles_.find(name);
      if (style == styles_.end()) break;
      if (style->second.struck) return *style->second.struck;
      name = style->second.parent;
    }
    return false;
  }
  [[nodiscard]] bool hides_sheet(std::string_view name) const {
    const auto style = styles_.find(name);
    return style != styles_.end() && style->second.hides_sheet;
  }

 private:
  struct Style {
    std::string parent;
    std::optional<bool> struck;
    bool hides_sheet = false;
  };
  std::map<std::string, Style, std::less<>> styles_;
  Style* current_ = nullptr;
};

class OdsHandler final : public XmlHandler {
 public:
  explicit OdsHandler(const OnHold& on_hold) : book_{on_hold} {}

  void open(std::string_view name, Attributes attributes) override {
    if (skipped_depth_ > 0 || (grid_ != nullptr && is_aside(name))) {
      ++skipped_depth_;
    } else if (grid_ == nullptr) {
      styles_.open(name, attributes);
      in_spreadsheet_ |= name == "spreadsheet";
      if (name == "dde-links") skipped_depth_ = 1;
      if (name == "table" && in_spreadsheet_) open_sheet(attributes);
    } else if (name == "table-cell" || name == "covered-table-cell") {
      open_cell(attributes);
    } else if (name == "table-row") {
      column_ = 0;
      row_times_ = count_in(attributes["number-rows-repeated"]);
      row_hidden_ = attributes["visibility"] == "collapse" || attributes["visibility"] == "filter";
      row_struck_ = styles_.strikes(attributes["default-cell-style-name"]);
    } else if (name == "table-column") {
      const std::size_t width = struck_columns_.size() + count_in(attributes["number-columns-repeated"]);
      struck_columns_.resize(std::min(width, max_columns),
                             styles_.strikes(attributes["default-cell-style-name"]));
    } else {
      open_text(name, attributes);
    }
  }

  void text(std::string_view piece) override {
    if (in_paragraph_ && skipped_depth_ == 0) append_to_cell(cell_.shown, piece);
  }

  void close(std::string_view name) override {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else if (grid_ == nullptr) {
      styles_.close(name);
    } else if (name == "p") {
      in_paragraph_ = false;
    } else if (name == "table-cell") {
      close_cell();
    } else if (name == "covered-table-cell") {
      column_ += cell_.times;  // What a merge covers is not shown.
    } else if (name == "table-row") {
      grid_->end_row(row_hidden_, row_times_);
    } else if (name == "table") {
      grid_ = nullptr;
    }
  }

  [[nodiscard]] const std::vector<Sheet>& sheets() const { return book_.sheets(); }

 private:
  struct Cell {
    std::string shown;
    /// A date or a truth, whose text is in the writer's language.
    std::string typed;
    std::optional<double> number;
    std::size_t times = 1;
    bool struck = false;
    bool uncalculated = false;
  };

  /// Comments and drawings have paragraphs, and even tables, of their own.
  static bool is_aside(std::string_view name) {
    return name == "annotation" || name == "shapes" || name == "frame" || name == "custom-shape" ||
           name == "table";
  }

  void open_sheet(Attributes attributes) {
    grid_ = &book_.add(std::string{attributes["name"]}, styles_.hides_sheet(attributes["style-name"]));
    struck_columns_.clear();
  }

  void open_cell(Attributes attributes) {
    const std::string_view style = attributes["style-name"];
    const bool column_struck = column_ < struck_columns_.size() && struck_columns_[column_];
    cell_ = {.typed = moment_text(attributes["date-value"]),
             .number = decimal_of(attributes["value"]),
             .times = count_in(attributes["number-columns-repeated"]),
             .struck = style.empty() ? row_struck_ || column_struck : styles_.strikes(style),
             .uncalculated = !attributes["formula"].empty() && attributes["value-type"].empty()};
    if (attributes["value-type"] == "string") cell_.number.reset();
    if (const std::string_view truth = attributes["boolean-value"]; !truth.empty())
      cell_.typed = truth == "true" ? "TRUE" : "FALSE";
    const std::uint64_t line = grid_->line();
    note_merge(grid_->format.merges, {line, line + count_in(attributes["number-rows-spanned"]) - 1, column_});
  }

  void open_text(std::string_view name, Attributes attributes) {
    if (name == "p") {
      in_paragraph_ = true;
      if (!cell_.shown.empty()) text("\n");
    } else if (name == "s") {
      text(" ");  // It may stand for several, which mean no more than one.
    } else if (name == "tab" || name == "line-break") {
      text(name == "tab" ? "\t" : "\n");
    }
    if (in_paragraph_) cell_.struck |= styles_.strikes(attributes["style-name"]);
  }

  [[nodiscard]] std::string value_of_cell() const {
    if (!cell_.typed.empty()) return cell_.typed;
    if (!cell_.number) return cell_.uncalculated && cell_.shown.empty() ? "#UNCALCULATED!" : cell_.shown;
    std::string value;
    append_number(value, *cell_.number);
    // The text is the number as its format shows it, which may round it, or may put digits before it.
    std::string digits;
    std::ranges::copy_if(cell_.shown, std::back_inserter(digits), is_digit);
    return *cell_.number >= 1 && all_digits(value) && digits.ends_with(value) ? digits : value;
  }

  void close_cell() {
    const std::string value = value_of_cell();
    for (std::size_t i = 0; i < cell_.times && !value.empty(); ++i)
      grid_->put(column_ + i, value, cell_.struck);
    column_ += cell_.times;
  }

  OdsStyles styles_;
  GridBook book_;
  bool in_spreadsheet_ = false;
  int skipped_depth_ = 0;

  Grid* grid_ = nullptr;
  std::vector<bool> struck_columns_;
  std::uint64_t row_times_ = 1;
  bool row_hidden_ = false;
  bool row_struck_ = false;
  std::size_t column_ = 0;
  Cell cell_;
  bool in_paragraph_ = false;
};

class OdsManifest final : public XmlHandler {
 public:
  void open(std::string_view name, Attributes /*attributes*/) override {
    if (name == "encryption-data")
      throw Error{"invalid_file", phrase("has_password", "the workbook has a password"),
                  "save it without one"};
  }
};

}  // namespace

std::vector<Sheet> ods_sheets(Archive& archive, const OnHold& on_hold) {
  OdsManifest manifest;
  if (archive.has("META-INF/manifest.xml"))
    XmlParser{archive.open("META-INF/manifest.xml"), manifest}.finish();
  OdsHandler handler{on_hold};
  if (archive.has("styles.xml")) XmlParser{archive.open("styles.xml"), handler}.finish();
  XmlParser{archive.open("content.xml"), handler}.finish();
  return handler.sheets();
}

std::vector<Sheet> flat_ods_sheets(std::string_view xml, const OnHold& on_hold) {
  OdsHandler handler{on_hold};
  XmlParser{xml, handler}.finish();
  return handler.sheets();
}

}  // namespace soden::tables
