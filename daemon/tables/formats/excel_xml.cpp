#include "daemon/tables/formats/excel_xml.hpp"

#include <map>
#include <set>
#include <string>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/formats/grid.hpp"
#include "daemon/tables/formats/number_format.hpp"
#include "daemon/tables/formats/xml.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {
namespace {

class ExcelXmlHandler final : public XmlHandler {
 public:
  explicit ExcelXmlHandler(const OnHold& on_hold) : book_{on_hold} {}

  void open(std::string_view name, Attributes attributes) override {
    if (in_comment_ || name == "Comment") {
      in_comment_ = true;
    } else if (in_data_) {
      struck_run_ |= name == "S";
    } else if (name == "Worksheet") {
      grid_ = &book_.add(std::string{attributes["Name"]}, false);
      column_styles_.clear();
    } else if (grid_ == nullptr) {
      open_style(name, attributes);
    } else if (name == "Data") {
      in_data_ = true;
      type_ = attributes["Type"];
    } else if (name == "Cell") {
      open_cell(attributes);
    } else if (name == "Row") {
      open_row(attributes);
    } else if (name == "Column") {
      const std::size_t first = place_in(attributes, column_styles_.size());
      column_styles_.resize(std::min(first, max_columns));
      column_styles_.resize(std::min(first + 1 + extra(attributes["Span"]), max_columns),
                            style_in(attributes));
    } else {
      in_visible_ = name == "Visible";
    }
  }

  void text(std::string_view piece) override {
    if (in_data_) append_to_cell(text_, piece);
    if (in_visible_ && contains(piece, "Hidden")) hidden_sheets_.insert(book_.sheets().size() - 1);
  }

  void close(std::string_view name) override {
    in_visible_ = false;
    if (in_comment_) {
      in_comment_ = name != "Comment";
    } else if (in_data_) {
      in_data_ = name != "Data";
    } else if (grid_ != nullptr && name == "Cell") {
      close_cell();
    } else if (grid_ != nullptr && name == "Row") {
      grid_->end_row(row_hidden_, row_times_);
    } else if (name == "Worksheet") {
      grid_ = nullptr;
    }
  }

  [[nodiscard]] std::vector<Sheet> sheets() const {
    std::vector<Sheet> all = book_.sheets();
    for (const std::size_t index : hidden_sheets_) all[index].hidden = true;
    return all;
  }

 private:
  struct Style {
    NumberFormat format;
    bool struck = false;
  };

  static std::size_t extra(std::string_view count) { return number_of(count).value_or(0); }

  /// From 0. Without an index, a row, column or cell comes next.
  static std::size_t place_in(Attributes attributes, std::size_t next) {
    if (attributes["Index"].empty()) return next;
    const std::size_t index = extra(attributes["Index"]);
    if (index <= next) throw damaged_file("its cells are out of order");
    return index - 1;
  }

  [[nodiscard]] const Style* style_in(Attributes attributes, std::string_view name = "StyleID") const {
    const auto style = styles_.find(attributes[name]);
    return style == styles_.end() ? nullptr : &style->second;
  }

  void open_style(std::string_view name, Attributes attributes) {
    if (name == "Style") {
      if (styles_.size() == max_styles) throw damaged_file("it has too many formats");
      const Style* parent = style_in(attributes, "Parent");
      defined_ = &(styles_[std::string{attributes["ID"]}] = parent != nullptr ? *parent : Style{});
    } else if (defined_ != nullptr && name == "Font") {
      defined_->struck = is_true(attributes["StrikeThrough"]);
    } else if (defined_ != nullptr && name == "NumberFormat") {
      defined_->format = NumberFormat{attributes["Format"]};
    }
  }

  void open_row(Attributes attributes) {
    const std::uint64_t done = grid_->line() - 1;
    if (const std::uint64_t gap = place_in(attributes, done) - done; gap > 0) grid_->end_row(false, gap);
    row_hidden_ = is_true(attributes["Hidden"]) || decimal_of(attributes["Height"]) == 0.0;
    row_times_ = 1 + extra(attributes["Span"]);
    row_style_ = style_in(attributes);
    next_column_ = 0;
  }

  void open_cell(Attributes attributes) {
    column_ = place_in(attributes, next_column_);
    next_column_ = column_ + 1 + extra(attributes["MergeAcross"]);
    note_merge(grid_->format.merges,
               {grid_->line(), grid_->line() + extra(attributes["MergeDown"]), column_});
    style_ = style_in(attributes);
    if (style_ == nullptr) style_ = row_style_;
    if (style_ == nullptr && column_ < column_styles_.size()) style_ = column_styles_[column_];
    text_.clear();
    type_.clear();
    has_formula_ = !attributes["Formula"].empty();
    struck_run_ = false;
  }

  void close_cell() {
    static const Style plain;
    const Style& style = style_ != nullptr ? *style_ : plain;
    if (const auto number = type_ == "Number" ? decimal_of(text_) : std::nullopt) {
      text_.clear();
      style.format.append(text_, *number);
    } else if (type_ == "DateTime") {
      text_ = moment_text(text_);
    } else if (type_ == "Boolean") {
      text_ = is_true(text_) ? "TRUE" : "FALSE";
    } else if (type_.empty() && has_formula_) {
      text_ = "#UNCALCULATED!";
    }
    grid_->put(column_, text_, style.struck || struck_run_);
  }

  std::map<std::string, Style, std::less<>> styles_;
  Style* defined_ = nullptr;
  GridBook book_;
  std::set<std::size_t> hidden_sheets_;
  bool in_visible_ = false;
  bool in_comment_ = false;

  Grid* grid_ = nullptr;
  std::vector<const Style*> column_styles_;
  const Style* row_style_ = nullptr;
  std::uint64_t row_times_ = 1;
  bool row_hidden_ = false;
  std::size_t next_column_ = 0;

  // The cell being parsed.
  std::size_t column_ = 0;
  const Style* style_ = nullptr;
  std::string type_;
  std::string text_;
  bool has_formula_ = false;
  bool struck_run_ = false;
  bool in_data_ = false;
};

}  // namespace

std::vector<Sheet> excel_xml_sheets(std::string_view xml, const OnHold& on_hold) {
  ExcelXmlHandler handler{on_hold};
  XmlParser{xml, handler}.finish();
  return handler.sheets();
}

}  // namespace soden::tables
