#include "daemon/cli/filter/entries.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/terminal.hpp"
#include "daemon/identifiers/composed.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/tables/lines.hpp"
#include "filter/file.hpp"

namespace soden::filter_command {
namespace {

bool is_padding(char16_t c) {
  return u_isUWhiteSpace(c) != 0 || c == u'\u200b' || c == u'\u200e' || c == u'\u200f' || c == u'\ufeff';
}

std::string_view unquoted(std::string_view cell) {
  cell = trimmed(cell);
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"' ? cell.substr(1, cell.size() - 2)
                                                                       : cell;
}

class EntryReader {
 public:
  EntryReader(const EntryFormat& format, const std::function<void(const EntryBatch&)>& take)
      : format_{format}, take_{take} {}

  void read_option(std::string_view text) {
    std::string valid;
    if (icu::UnicodeString::fromUTF8(text).toUTF8String(valid) != text ||
        text.find_first_of("\r\n") != std::string_view::npos || canonical_entry(text, scratch_).empty()) {
      throw Error{"invalid_option", "--entry is not one line of UTF-8 text",
                  "give each entry its own --entry"};
    }
    if (!accept(text)) throw misshapen("--entry");
  }

  void read_file(const std::string& path, const std::string& encoding) {
    InputFile file{path};
    ProgressBar progress;
    const ByteSource source = [&](std::span<char> buffer) {
      if (!format_.keep_lines) progress.show("reading", file.position(), file.size());
      return file.read(buffer);
    };
    const std::string name = path == "-" ? "standard input" : path;
    std::string start;
    const bool more = tables::read_until(source, start, filter::file_magic.size());
    refuse_binary(name, start);
    tables::Lines lines{start, more ? source : nullptr, encoding};
    const auto next = [&] {
      try {
        return lines.next();
      } catch (const Error& error) {
        throw error.within(error.code(), name);
      }
    };
    while (const auto line = next()) {
      if (!accept(*line)) throw misshapen(fmt::format("{}: line {}", name, lines.number()));
    }
  }

  std::uint64_t finish() {
    flush();
    return count_;
  }

 private:
  static void refuse_binary(const std::string& name, std::string_view start) {
    if (start == filter::file_magic) {
      throw Error{"invalid_file", name + " is a filter, not a file of lines",
                  "`soden filter merge` combines filters"};
    }
    if (start.starts_with("\x1f\x8b") || start.starts_with("PK\x03\x04")) {
      throw Error{"invalid_file", name + " is compressed, or a workbook",
                  "give plain text, which may come through a pipe"};
    }
  }

  /// False if the line should be a record, or name a basket and an entry, and does not.
  bool accept(std::string_view line) {
    std::string_view entry = canonical_entry(line, scratch_);
    if (entry.empty()) return true;
    if (format_.attributes > 0) return accept_record(line);
    if (!format_.baskets.empty()) {
      const std::size_t end = line.find_first_of(basket_separators);
      if (end == std::string_view::npos) return false;
      // Spreadsheets pad rows with empty cells. A third that is not empty would be hashed with the entry.
      std::string_view rest = line.substr(end + 1);
      while (rest.ends_with(line[end])) rest.remove_suffix(1);
      if (end == 0 && rest.empty()) return true;
      if (contains(rest, line[end])) return false;
      const auto basket = std::ranges::find(
          format_.baskets, canonical_entry(unquoted(line.substr(0, end)), scratch_), &filter::Basket::name);
      entry = canonical_entry(unquoted(rest), scratch_);
      if (basket == format_.baskets.end() || entry.empty()) return false;
      batch_.baskets.push_back(basket - format_.baskets.begin());
    }
    batch_.marks.push_back(format_.key.mark(entry));
    end_entry(line);
    return true;
  }

  bool accept_record(std::string_view line) {
    // An attribute is likeliest to have a comma in it, and least likely a tab.
    const char separator = contains(line, '\t') ? '\t' : contains(line, ';') ? ';' : ',';
    if (line.find_first_not_of(separator) == std::string_view::npos) return true;
    std::string_view rest = line;
    for (std::size_t left = format_.attributes; left > 0; --left) {
      const std::size_t end = std::min(rest.find(separator), rest.size());
      const std::string_view cell = unquoted(rest.substr(0, end));
      if ((left > 1 && end == rest.size()) || cell.starts_with('"')) return false;
      batch_.marks.push_back(format_.key.mark(canonical_entry(cell, scratch_)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    if (trimmed(rest).find_first_not_of(separator) != std::string_view::npos) return false;
    end_entry(line);
    return true;
  }

  void end_entry(std::string_view line) {
    ++count_;
    if (format_.keep_lines) batch_.lines.append(line) += '\n';
    if (batch_.marks.size() >= EntryBatch::max_size || batch_.lines.size() > max_batch_bytes) flush();
  }

  [[nodiscard]] Error misshapen(const std::string& place) const {
    if (format_.attributes > 0) {
      return {"invalid_file",
              fmt::format("{} does not have {}", place, counted(format_.attributes, "attribute")),
              "part them with commas, or with tabs if some have commas or semicolons"};
    }
    Json names = Json::array();
    for (const filter::Basket& basket : format_.baskets) names.push_back(basket.name);
    return {"invalid_file", place + " is not a known basket and one entry",
            "write BASKET,ENTRY, with a tab for the comma if the entry has commas, where BASKET is one of " +
                joined(names)};
  }

  void flush() {
    take_(batch_);
    batch_.marks.clear();
    batch_.baskets.clear();
    batch_.lines.clear();
  }

  static constexpr std::size_t max_batch_bytes = 1 << 20;

  const EntryFormat& format_;
  const std::function<void(const EntryBatch&)>& take_;
  EntryBatch batch_;
  std::string scratch_;
  std::uint64_t count_ = 0;
};

}  // namespace

std::string_view canonical_entry(std::string_view text, std::string& scratch) {
  text = trimmed(text);
  if (std::ranges::all_of(text, [](char c) { return is_ascii(c); })) return text;
  icu::UnicodeString entry = icu::UnicodeString::fromUTF8(composed(text));
  for (std::int32_t i = 0; i < entry.length(); ++i) {
    if (u_charType(entry[i]) == U_SPACE_SEPARATOR) entry.setCharAt(i, u' ');
  }
  std::int32_t start = 0;
  std::int32_t end = entry.length();
  while (start < end && is_padding(entry[start])) ++start;
  while (start < end && is_padding(entry[end - 1])) --end;
  scratch.clear();
  return entry.tempSubStringBetween(start, end).toUTF8String(scratch);
}

std::uint64_t read_entries(const FilterArguments& options, const EntryFormat& format,
                           const std::function<void(const EntryBatch&)>& take) {
  EntryReader reader{format, take};
  for (const std::string& entry : options.entries) reader.read_option(entry);
  for (const std::string& path : options.files) reader.read_file(path, options.encoding);
  if (options.entries.empty() && options.files.empty()) reader.read_file("-", options.encoding);
  return reader.finish();
}

std::vector<std::uint64_t> read_marks(const FilterArguments& options, filter::Key key) {
  std::vector<std::uint64_t> marks;
  read_entries(options, {key}, [&](const EntryBatch& batch) {
    marks.insert(marks.end(), batch.marks.begin(), batch.marks.end());
  });
  return marks;
}

}  // namespace soden::filter_command
