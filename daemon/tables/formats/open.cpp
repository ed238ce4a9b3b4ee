#include "daemon/tables/formats/open.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <regex>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <simdjson.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/formats/archive.hpp"
#include "daemon/tables/formats/csv.hpp"
#include "daemon/tables/formats/excel_xml.hpp"
#include "daemon/tables/formats/html.hpp"
#include "daemon/tables/formats/json.hpp"
#include "daemon/tables/formats/ods.hpp"
#include "daemon/tables/formats/printout.hpp"
#include "daemon/tables/formats/xls.hpp"
#include "daemon/tables/formats/xlsx.hpp"
#include "daemon/tables/formats/xml_rows.hpp"
#include "daemon/tables/headers.hpp"
#include "daemon/tables/limits.hpp"
#include "daemon/tables/survey.hpp"

namespace soden::tables {
namespace {

using namespace std::string_view_literals;

/// How much of a file decides its format and separator.
constexpr std::size_t start_bytes = std::size_t{128} << 10;

void refuse_other_formats(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> documents{{
      {"%PDF-", "a PDF"},
      {"PAR1\x15", "Parquet"},
      {"PAR1\0"sv, "Parquet"},
      {"SQLite format 3\0"sv, "an SQLite database"},
      {"{\\rtf", "an RTF document"},
      {"MIME-Version:", "an email or a web archive"},
  }};
  for (const auto& [signature, what] : documents) {
    if (start.starts_with(signature)) throw other_format(what);
  }
  if (start.starts_with("PAR1") && start.ends_with("PAR1")) throw other_format("Parquet");

  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> packings{{
      {"7z\xBC\xAF", "7-Zip"},
      {"Rar!\x1A", "RAR"},
      {"\xFD"
       "7zXZ",
       "xz"},
      {"\x28\xB5\x2F\xFD", "zstd"},
      {"BZh91AY", "bzip2"},
  }};
  const auto packed_with = [](std::string_view tool) {
    return Error{"invalid_file", phrase("packed_file", "the file is packed with {}", tool),
                 "unpack it first"};
  };
  for (const auto& [signature, tool] : packings) {
    if (start.starts_with(signature)) throw packed_with(tool);
  }
  if (start.size() >= 512 && start.substr(257, 5) == "ustar" && contains(start, '\0'))
    throw packed_with("tar");
}

std::string whole_file(std::string bytes, const ByteSource& source, const OnHold& on_hold) {
  while (source && read_until(source, bytes, bytes.size() + start_bytes) && bytes.size() <= max_held_bytes)
    on_hold(start_bytes);
  if (bytes.size() > max_held_bytes) throw too_large_to_hold();
  return bytes;
}

std::string whole_text(Lines& lines, const OnHold& on_hold) {
  std::string text;
  for (std::string_view block; !(block = lines.next_block()).empty();) {
    on_hold(block.size());
    if (text.append(block).size() > max_held_bytes) throw too_large_to_hold();
  }
  return text;
}

/// What markup says its encoding is. Exports often say it wrongly, so valid UTF-8 is taken for that.
std::string declared_encoding(std::string_view start) {
  if (!trimmed(start).starts_with('<') || simdjson::validate_utf8(start.substr(0, start.rfind('<'))))
    return {};
  static const std::regex declaration{R"((?:charset|encoding)=["']?([\w-]{1,40}))", std::regex::icase};
  const std::string head{start.substr(0, 4096)};
  std::smatch found;
  if (!std::regex_search(head, found, declaration)) return {};
  const std::string name = fold(found.str(1));
  return name.starts_with("windows 125") || name.starts_with("iso 8859") ? found.str(1) : "";
}

bool has_tag(std::string_view text, std::string_view tag) {
  for (std::size_t at = 0; (at = text.find('<', at)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(++at);
    if (rest.size() > tag.size() && contains("> \t\r\n", rest[tag.size()]) &&
        std::ranges::equal(rest.substr(0, tag.size()), tag, {}, to_lower))
      return true;
  }
  return false;
}

/// A list of <hoa@example.com> starts with a bracket too, and SQL*Plus starts a page with its prompt.
bool is_markup(std::string_view text) {
  if (text.starts_with("<?") || text.starts_with("<!") || text.starts_with("SQL&gt;")) return true;
  return text.starts_with('<') && (contains(text, "</") || contains(text, "/>") || has_tag(text, "html"));
}

std::unique_ptr<Records> open_markup(std::string text, const Settings& settings) {
  text.erase(0, text.find_first_not_of(" \t\r\n"));  // XML allows nothing before its declaration.
  const std::string_view head = std::string_view{text}.substr(0, start_bytes);
  const bool is_page = has_tag(head, "html");
  if (!is_page && contains(head, "urn:schemas-microsoft-com:office:spreadsheet") &&
      contains(head, "Workbook"))
    return read_sheets(excel_xml_sheets(text, settings.options.on_hold), settings);
  if (!is_page && contains(head, "application/vnd.oasis.opendocument.spreadsheet"))
    return read_sheets(flat_ods_sheets(text, settings.options.on_hold), settings);
  if (is_page || (has_tag(text, "table") && (has_tag(text, "td") || has_tag(text, "th"))))
    return read_sheets(html_sheets(text, settings.options.on_hold), settings);
  return read_xml_rows(std::move(text), settings);
}

/// The separator that a first line such as `sep=;` declares.
std::optional<char> declared_separator(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  const bool declared = text.size() >= 5 && fold(text.substr(0, 3)) == "sep" && text[3] == '=';
  return declared && is_ascii(text[4]) && !contains("\"\r\n", text[4]) ? std::optional{text[4]}
                                                                       : std::nullopt;
}

/// SQL Server's headers may start with a bracket too, as in [SDT].
bool is_json_array(std::string_view text) {
  if (!text.starts_with('[')) return false;
  const std::string_view items = trimmed(text.substr(1));
  if (items.find_first_of("{[\"]") == 0) return true;
  const std::size_t digits = items.find_first_not_of("0123456789");
  return digits >= 8 && digits != std::string_view::npos && contains(",]\r\n", items[digits]);
}

std::unique_ptr<Records> open_text(Lines lines, const Settings& settings) {
  std::string_view text = trimmed(lines.ahead());
  if (is_markup(text)) return open_markup(whole_text(lines, settings.options.on_hold), settings);
  if (is_json_array(text) || (text.starts_with('{') && wraps_json_array(text, settings)))
    return read_json_array(std::move(lines));
  for (std::size_t end = 0;
       (end = text.find_first_of("\r\n")) != std::string_view::npos && is_comment(text.substr(0, end));) {
    text = trimmed(text.substr(end));
  }
  // A list of GUIDs starts with a brace too.
  if (text.starts_with('{') && trimmed(text.substr(1)).find_first_of("\"}") == 0)
    return read_json_lines(std::move(lines));

  std::optional<char> separator = declared_separator(lines.ahead());
  if (separator) std::ignore = lines.next();
  if (settings.separator) separator = settings.separator;
  if (separator) return read_csv(std::move(lines), *separator);
  if (auto printout = try_printout(lines, settings)) return printout;
  if (auto list = try_commented_list(lines, settings)) return list;
  const char found = find_separator(lines.ahead(), settings);
  return read_csv(std::move(lines), found);
}

std::unique_ptr<Records> open_bytes(ByteSource source, const Settings& settings, bool was_packed) {
  const auto unpacked = [&](ByteSource inner) {
    if (was_packed)
      throw Error{"invalid_file", "the file is an archive within an archive", "unpack it first"};
    return open_bytes(std::move(inner), settings, true);
  };
  const OnHold& on_hold = settings.options.on_hold;
  std::string start;
  if (!read_until(source, start, start_bytes)) source = nullptr;
  if (start.starts_with("\x1F\x8B")) return unpacked(gunzip(std::move(start), std::move(source)));
  if (start.starts_with("\xD0\xCF\x11\xE0"))
    return read_sheets(
        xls_sheets(whole_file(std::move(start), source, on_hold), settings.keeps.hidden, on_hold), settings);
  if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06")) {
    const auto archive = std::make_shared<Archive>(whole_file(std::move(start), source, on_hold));
    if (archive->has("xl/workbook.bin")) throw other_format("an xlsb workbook");
    if (archive->has("word/document.xml")) throw other_format("a Word document");
    if (archive->has("_rels/.rels")) return read_sheets(xlsx_sheets(archive, on_hold), settings);
    if (archive->has("content.xml") && (archive->has("mimetype") || archive->has("META-INF/manifest.xml")))
      return read_sheets(ods_sheets(*archive, on_hold), settings);
    return unpacked(archive->open_only_file());
  }
  refuse_other_formats(start);
  std::string encoding =
      settings.options.encoding.empty() ? declared_encoding(start) : settings.options.encoding;
  return open_text(Lines{std::move(start), std::move(source), std::move(encoding)}, settings);
}

}  // namespace

std::unique_ptr<Records> open_records(ByteSource source, const Settings& settings) {
  return open_bytes(std::move(source), settings, false);
}

}  // namespace soden::tables
