#include "daemon/tables/formats/csv.hpp"

#include <algorithm>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <csv.h>
#include <fmt/core.h>

#include "daemon/identifiers/remarks.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/formats/tool_remarks.hpp"
#include "daemon/tables/headers.hpp"
#include "daemon/tables/lexicon.hpp"
#include "daemon/tables/limits.hpp"
#include "daemon/tables/meanings.hpp"

namespace soden::tables {
namespace {

class CsvRecords final : public Records {
 public:
  CsvRecords(Lines lines, char separator) : lines_{std::move(lines)} {
    format_.delimited = true;
    format_.separator = separator;
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, max_cell_bytes);
  }
  CsvRecords(const CsvRecords&) = delete;
  CsvRecords& operator=(const CsvRecords&) = delete;
  ~CsvRecords() override { csv_free(&parser_); }

  const Record* next() override {
    auto line = lines_.next();
    while (line && is_remark(*line)) line = lines_.next();
    if (!line) return nullptr;
    record_.line = lines_.number();
    record_.spans_lines = false;
    if (!split_plain(*line) && !split_simply_quoted(*line)) parse_quoted(*line);
    record_.unterminated = lines_.unterminated();
    if (record_.spans_lines || line->size() >= max_columns) check_limits(record_);
    return &record_;
  }

 private:
  bool is_remark(std::string_view line) {
    if (line.empty()) return false;
    if (line.starts_with("--") && line.find_first_not_of("- ,;|\t") == std::string_view::npos) {
      // SQL*Plus rules the header again on each page. Other dashes may stand for a row's missing values.
      if (line == rule_) return true;
      if (rows_ == 1 && contains(line, "-----")) rule_ = line;
    }
    // Nearly every row is known for one by the digits at its ends, or by its first separator.
    const bool may_be =
        !(is_digit(line.front()) && is_digit(line.back())) &&
        (line.front() == ' ' || line.starts_with("SQL>") || !contains(line, format_.separator));
    if (may_be && remarks_.is_remark(line, lines_.number())) return true;
    if (may_be && (trimmed(line).empty() || is_comment(line))) return false;
    remarks_.note_row(lines_.number());
    ++rows_;
    return false;
  }

  /// Most lines have no quotes, and their cells need no copy. False if this one has.
  bool split_plain(std::string_view line) {
    record_.cells.clear();
    const char* start = line.data();
    const char separator = format_.separator;
    for (const char& c : line) {
      if (c == '"') return false;
      if (c != separator) continue;
      record_.cells.emplace_back(start, &c);
      start = &c + 1;
    }
    record_.cells.emplace_back(start, line.data() + line.size());
    return true;
  }

  /// Nor do most quoted cells need the parser. False at any other quote, and at padding, which it would trim.
  bool split_simply_quoted(std::string_view line) {
    record_.cells.clear();
    const char separator = format_.separator;
    for (std::size_t at = 0; at <= line.size(); ++at) {
      const bool quoted = at < line.size() && line[at] == '"';
      const std::size_t start = quoted ? ++at : at;
      while (at < line.size() && line[at] != '"' && (quoted || line[at] != separator)) ++at;
      const std::string_view cell{line.data() + start, at - start};
      if (quoted ? at++ == line.size() : !cell.empty() && (is_space(cell.front()) || is_space(cell.back())))
        return false;
      if (at < line.size() && line[at] != separator) return false;
      record_.cells.push_back(cell);
    }
    return true;
  }

  void parse_quoted(std::string_view line) {
    text_.clear();
    ends_.clear();
    complete_ = false;
    feed(line);
    for (std::size_t bytes = line.size(); !complete_;) {
      const auto more = lines_.next();
      if (!more) throw unclosed_quote();
      bytes += more->size() + 1;
      if (bytes > max_row_bytes) throw row_too_large(record_.line);
      record_.spans_lines = true;
      // Quotes within a line are forgiven, as in ="0123". A cell that takes in further lines must end
      // properly, or a stray quote would swallow every row up to the next one.
      csv_set_opts(&parser_, CSV_STRICT);
      feed(*more);
    }
    record_.cells.clear();
    std::size_t start = 0;
    for (const std::size_t end : ends_) {
      record_.cells.push_back(std::string_view{text_}.substr(start, end - start));
      start = end;
    }
  }

  void feed(std::string_view line) {
    for (const std::string_view part : {line, std::string_view{"\n"}}) {
      if (csv_parse(&parser_, part.data(), part.size(), on_cell, on_row, this) == part.size()) continue;
      if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc{};
      throw unclosed_quote();
    }
  }

  static void on_cell(void* cell, std::size_t size, void* context) noexcept {
    auto& self = *static_cast<CsvRecords*>(context);
    self.text_.append(static_cast<const char*>(cell), size);
    self.ends_.push_back(self.text_.size());
    csv_set_opts(&self.parser_, 0);
  }

  static void on_row(int /*terminator*/, void* context) noexcept {
    static_cast<CsvRecords*>(context)->complete_ = true;
  }

  [[nodiscard]] Error unclosed_quote() const {
    return Error{
        "invalid_file",
        phrase("open_quote", "a quote opened on line {} is not closed at the end of its cell", record_.line),
        "close or remove it, and check that the file is not cut short"};
  }

  Lines lines_;
  ToolRemarks remarks_;
  std::string rule_;
  std::uint64_t rows_ = 0;
  csv_parser parser_{};
  Record record_;
  std::string text_;
  std::vector<std::size_t> ends_;
  bool complete_ = false;
};

/// Where the comment starts, if one follows a value.
std::size_t comment_in(std::string_view line) {
  const std::size_t hash = line.find('#');
  const bool apart = hash != std::string_view::npos && hash > 0 && is_space(line[hash - 1]);
  return apart && looks_like_data(line.substr(0, hash)) ? hash : std::string_view::npos;
}

class CommentedRecords final : public Records {
 public:
  CommentedRecords(Lines lines, bool wants_owing)
      : lines_{read_csv(std::move(lines), '\0')}, wants_owing_{wants_owing} {
    format_ = lines_->format();
  }

  const Record* next() override {
    const Record* line = lines_->next();
    if (line == nullptr) return nullptr;
    const std::size_t comment = comment_in(line->cell(0));
    if (comment == std::string_view::npos || matters(line->cell(0).substr(comment))) return line;
    record_ = *line;
    record_.cells = {trimmed(line->cell(0).substr(0, comment))};
    return &record_;
  }

 private:
  /// Such a comment stays in the cell, so that the value is not simply listed.
  [[nodiscard]] bool matters(std::string_view comment) const {
    if (comment.size() > max_remark_bytes || seems_to_name_someone(comment)) return true;
    const std::string words = words_of(comment);
    return names_acquaintance(words) || (wants_owing_ && speaks_of_settled(words));
  }

  std::unique_ptr<Records> lines_;
  bool wants_owing_;
  Record record_;
};

}  // namespace

std::unique_ptr<Records> try_commented_list(Lines& lines, const Settings& settings) {
  // Any text can be a device.
  if (std::ranges::find(settings.choices, Field::device, &ColumnChoice::field) != settings.choices.end())
    return nullptr;
  bool has_comment = false;
  for (std::string_view rest = lines.ahead(); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t comment = comment_in(line);
    const std::string_view value = trimmed(line.substr(0, comment));
    if (value.find_first_of(",;|\t") != std::string_view::npos) return nullptr;
    if (!has_comment && !looks_like_data(value) && heading_of(value).field == Field::device) return nullptr;
    has_comment |= comment != std::string_view::npos;
  }
  return has_comment ? std::make_unique<CommentedRecords>(std::move(lines), settings.wants_owing()) : nullptr;
}

std::unique_ptr<Records> read_csv(Lines lines, char separator) {
  return std::make_unique<CsvRecords>(std::move(lines), separator);
}

}  // namespace soden::tables
