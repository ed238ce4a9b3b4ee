#include "daemon/tables/workbook_writer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/identifiers/text.hpp"
#include "keys/error.hpp"

namespace soden {
namespace {

constexpr std::uint64_t max_workbook_rows = 1 << 20;
constexpr std::uint32_t first_custom_format = 164;
constexpr std::size_t header_style = 1;
constexpr std::size_t first_number_style = 2;

constexpr std::string_view open_xml = "http://schemas.openxmlformats.org";

/// The start of a part whose root is in the vocabulary of spreadsheets.
std::string root_of(std::string_view element) {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?><{0} xmlns="{1}/spreadsheetml/2006/main" )"
                     R"(xmlns:r="{1}/officeDocument/2006/relationships">)",
                     element, open_xml);
}

/// Links to parts, each with its type as its id.
std::string links_to(std::initializer_list<std::pair<std::string_view, std::string_view>> parts) {
  std::string xml = fmt::format(R"(<Relationships xmlns="{}/package/2006/relationships">)", open_xml);
  for (const auto& [type, target] : parts) {
    xml += fmt::format(
        R"(<Relationship Id="{0}" Type="{1}/officeDocument/2006/relationships/{0}" Target="{2}"/>)", type,
        open_xml, target);
  }
  return xml + "</Relationships>";
}

std::string content_types() {
  return fmt::format(
      R"(<Types xmlns="{0}/package/2006/content-types">)"
      R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
      R"(<Override PartName="/xl/workbook.xml" ContentType="{1}.sheet.main+xml"/>)"
      R"(<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{1}.worksheet+xml"/>)"
      R"(<Override PartName="/xl/styles.xml" ContentType="{1}.styles+xml"/></Types>)",
      open_xml, "application/vnd.openxmlformats-officedocument.spreadsheetml");
}

/// What XML cannot hold is written as _x000B_, so text that looks like that is escaped too.
std::string xml_text_of(std::string_view text) {
  std::string xml;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("_x") && rest.size() >= 7 && rest[6] == '_') {
      xml += "_x005F_";
    } else if (rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF")) {
      xml += "\uFFFD";
      at += 2;
    } else if (contains("<>&\"\r\n\t", text[at])) {
      xml += fmt::format("&#{};", int{text[at]});
    } else if (static_cast<unsigned char>(text[at]) < ' ') {
      xml += fmt::format("_x{:04X}_", int{text[at]});
    } else {
      xml += text[at];
    }
  }
  return xml;
}

/// As "B7". Columns count from 0.
std::string cell_name(std::size_t column, std::uint64_t row) {
  std::string letters;
  for (++column; column > 0; column = (column - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + (column - 1) % 26));
  return letters + std::to_string(row);
}

/// Whether an added cell is a count or a score. An id that happens to be all digits is too long for one.
bool is_figure(std::string_view text) {
  constexpr std::size_t max_figure_bytes = 11;
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = whole.size() < text.size() ? text.substr(whole.size() + 1) : "0";
  return text.size() <= max_figure_bytes && !whole.empty() && !fraction.empty() && all_digits(whole) &&
         all_digits(fraction) && (whole == "0" || !whole.starts_with('0'));
}

void append_text_cell(std::string& xml, const std::string& name, std::string_view text, std::size_t style) {
  if (text.empty()) return;
  xml += fmt::format(R"(<c r="{}" s="{}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>)", name,
                     style, xml_text_of(text));
}

void append_value_cell(std::string& xml, const std::string& name, const auto& value, std::size_t style = 0,
                       char type = 'n') {
  xml += fmt::format(R"(<c r="{}" s="{}" t="{}"><v>{}</v></c>)", name, style, type, value);
}

}  // namespace

WorkbookWriter::WorkbookWriter() : sheet_{"xl/worksheets/sheet1.xml", root_of("worksheet")} {}

void WorkbookWriter::begin(const Layout& layout, std::vector<std::string> added_headers) {
  layout_ = layout;
  added_headers_ = std::move(added_headers);
  // A date that is too wide for its column shows as ####.
  sheet_.write(fmt::format(R"(<cols><col min="1" max="{}" width="20" customWidth="1"/></cols><sheetData>)",
                           layout_.columns.size() + added_headers_.size()));
  if (layout_.has_header) return;
  const std::vector<std::string> names = layout_.headings();
  const std::vector<std::string_view> cells{names.begin(), names.end()};
  hold({.type = RowType::header, .cells = cells});
  complete({});
}

void WorkbookWriter::hold(const Row& row) {
  if (++rows_ > max_workbook_rows) {
    throw Error{"too_large", phrase("sheet_full", "a sheet holds at most {} rows", max_workbook_rows),
                "split the file, or write CSV"};
  }
  HeldRow& held = held_.emplace_back(HeldRow{rows_, row.type == RowType::header});
  auto number = row.numbers.begin();
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const bool is_surplus = column >= layout_.columns.size();
    std::string& xml = is_surplus ? held.surplus : held.cells;
    const std::string name = cell_name(is_surplus ? column + added_headers_.size() : column, rows_);
    const std::string_view text = row.cells[column];
    const StoredNumber* stored =
        number != row.numbers.end() && number->column == column ? &*number++ : nullptr;
    if (stored != nullptr && std::isfinite(stored->value)) {
      append_value_cell(xml, name, stored->value, style_of(*stored), stored->is_truth ? 'b' : 'n');
    } else {
      append_text_cell(xml, name, text, held.is_header ? header_style : 0);
    }
  }
}

void WorkbookWriter::complete(std::span<const std::string> added) {
  const HeldRow& held = held_.front();
  if (held.is_header) added = added_headers_;
  std::string xml = fmt::format(R"(<row r="{}">{})", held.number, held.cells);
  for (std::size_t index = 0; index < added.size(); ++index) {
    const std::string name = cell_name(layout_.columns.size() + index, held.number);
    is_figure(added[index]) ? append_value_cell(xml, name, added[index])
                            : append_text_cell(xml, name, added[index], held.is_header ? header_style : 0);
  }
  sheet_.write(xml + held.surplus + "</row>");
  held_.pop_front();
}

std::size_t WorkbookWriter::style_of(const StoredNumber& number) {
  const std::uint32_t built_in = number.built_in_format < first_custom_format ? number.built_in_format : 0;
  return styles_.try_emplace({std::string{number.format}, built_in}, first_number_style + styles_.size())
      .first->second;
}

std::string WorkbookWriter::styles() const {
  std::string formats;
  std::vector<std::string> styles{R"(<xf numFmtId="0" fontId="0"/>)",
                                  R"(<xf numFmtId="0" fontId="1" applyFont="1"/>)"};
  styles.resize(first_number_style + styles_.size());
  for (const auto& [format, style] : styles_) {
    const auto& [code, built_in] = format;
    const std::size_t id = code.empty() ? built_in : first_custom_format + style;
    if (!code.empty())
      formats += fmt::format(R"(<numFmt numFmtId="{}" formatCode="{}"/>)", id, xml_text_of(code));
    styles[style] = fmt::format(R"(<xf numFmtId="{}" fontId="0" applyNumberFormat="1"/>)", id);
  }
  if (!formats.empty()) formats = "<numFmts>" + formats + "</numFmts>";
  return fmt::format(
      R"({0}{1}<fonts count="2"><font>{2}</font><font><b/>{2}</font></fonts>)"
      R"(<fills count="2"><fill><patternFill patternType="none"/></fill>)"
      R"(<fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>)"
      R"(<cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="{3}">{4}</cellXfs></styleSheet>)",
      root_of("styleSheet"), formats, R"(<sz val="11"/><name val="Calibri"/>)", styles.size(),
      fmt::join(styles, ""));
}

std::string WorkbookWriter::finish() {
  sheet_.write("</sheetData></worksheet>");
  std::vector<tables::ZipPart> parts;
  parts.emplace_back("[Content_Types].xml", content_types());
  parts.emplace_back("_rels/.rels", links_to({{"officeDocument", "xl/workbook.xml"}}));
  parts.emplace_back("xl/workbook.xml",
                     root_of("workbook") +
                         R"(<sheets><sheet name="soden" sheetId="1" r:id="worksheet"/></sheets></workbook>)");
  parts.emplace_back("xl/_rels/workbook.xml.rels",
                     links_to({{"worksheet", "worksheets/sheet1.xml"}, {"styles", "styles.xml"}}));
  parts.emplace_back("xl/styles.xml", styles());
  parts.push_back(std::move(sheet_));
  return tables::zip_of_parts(std::move(parts));
}

}  // namespace soden
