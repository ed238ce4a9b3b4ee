#include "daemon/tables/survey.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include <fmt/core.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/fillers.hpp"
#include "daemon/tables/formats/csv.hpp"
#include "daemon/tables/headers.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {
namespace {

/// "N/A" and "#N/A" count, since a title does not say them.
bool has_data(const Record& record) {
  return std::ranges::any_of(record.cells, [](std::string_view cell) {
    return looks_like_data(cell) || cell == "#N/A" ||
           (is_blank(cell) && std::ranges::any_of(cell, is_letter));
  });
}

std::size_t filled_cells(const Record& record) {
  return std::ranges::count_if(record.cells, [](std::string_view cell) { return !trimmed(cell).empty(); });
}

bool has_identifier_column(const Layout& layout) {
  return std::ranges::any_of(layout.columns,
                             [](const Column& column) { return kind_of(column.field).has_value(); });
}

bool holds_identifier(const Record& record, const Settings& settings) {
  return std::ranges::any_of(record.cells, [&](std::string_view cell) {
    return likeness_of(settings.canonicalizer, cell).kind.has_value();
  });
}

/// The best header among the rows before the data. A title can be a lone "Phone" too.
const Record* find_header(std::span<const Record> sample, const Settings& settings) {
  constexpr std::size_t max_rows_tried = 100;
  const Record* best = nullptr;
  std::size_t best_score = 0;
  std::size_t tried = 0;
  for (const Record& record : sample) {
    if (filled_cells(record) == 0) continue;
    if (++tried > max_rows_tried || (best != nullptr && holds_identifier(record, settings))) break;
    if (const std::size_t score = header_score(record, settings); score > best_score) {
      best = &record;
      best_score = score;
    }
  }
  return best;
}

/// What a bare list's column holds. Empty if it holds no identifiers.
std::optional<Kind> kind_of_bare_column(std::span<const Record> rows, std::size_t column,
                                        const Settings& settings) {
  std::map<Kind, std::size_t> sure;
  std::size_t unsure = 0;
  for (const Record& record : rows) {
    const Likeness likeness = likeness_of(settings.canonicalizer, record.cell(column));
    if (likeness.kind) ++(likeness.sure ? sure[*likeness.kind] : unsure);
  }
  if (sure.size() == 1 && sure.begin()->second >= unsure) return sure.begin()->first;
  if (sure.empty() && unsure == 0) return std::nullopt;
  const std::string cause =
      sure.size() > 1
          ? fmt::format("mixes {} and {} values", name_of(sure.begin()->first), name_of(sure.rbegin()->first))
          : "holds numbers that could be phones or national IDs";
  throw Error{"ambiguous_file",
              phrase("unheaded_column", "column {} has no known header and {}", column + 1, cause),
              fmt::format("say which with --column phone={0} or --column national_id={0}, or add a header",
                          column + 1)};
}

/// Why numbers that look like identifiers may not be borrowers' own, if there is a reason.
std::string_view doubt_about_bare_list(std::string_view header, std::span<const Record> rows,
                                       std::size_t column, const Settings& settings) {
  const std::string words = words_of(header);
  if (names_acquaintance(words) || vocabulary::staff.is_in(words) ||
      (vocabulary::identifier_names.is_in(words) &&
       (vocabulary::perhaps_another.is_in(words) || vocabulary::family.is_in(words)))) {
    return "is headed as someone else's";
  }
  if (vocabulary::tax_code.is_in(words) || vocabulary::other_number.is_in(words))
    return "is headed as numbers that identify no borrower";
  if (settings.wants_owing() && speaks_of_settled(words)) return "is headed as people who have settled";
  constexpr std::ptrdiff_t beyond_chance = 4;
  const auto count = [&](auto holds) {
    return std::ranges::count_if(rows, [&](const Record& row) { return holds(trimmed(row.cell(column))); });
  };
  const auto codes = count(passes_as_tax_code);
  return codes >= beyond_chance && codes * 10 >= count(looks_like_data) * 9
             ? "has the check digits of tax codes"
             : "";
}

/// Names the one column of a bare list by what it holds.
void name_bare_list(Plan& plan, std::span<const Record> rows, const Settings& settings) {
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < plan.layout.columns.size(); ++column) {
    const auto filled = [&](const Record& record) { return !trimmed(record.cell(column)).empty(); };
    if (!plan.uses[column].chosen && std::ranges::any_of(rows, filled)) used.push_back(column);
  }
  if (used.size() != 1) return;
  const std::size_t column = used.front();
  const auto kind = kind_of_bare_column(rows, column, settings);
  if (!kind) return;
  if (const std::string_view doubt =
          doubt_about_bare_list(plan.layout.columns[column].header, rows, column, settings);
      !doubt.empty()) {
    throw Error{"ambiguous_file", fmt::format("{} {}", column_name(plan.layout, column), doubt),
                fmt::format("check that this is the right file, and pass --column {}={} if it does hold "
                            "borrowers' own",
                            name_of(*kind), column + 1)};
  }
  plan.layout.columns[column].field = field_of(*kind);
  plan.uses[column].cue = Cue::none;  // A header such as "Nợ xấu" was the list's name.
}

bool is_numbered_with_hash(std::span<const Record> rows) {
  std::size_t plain = 0;
  std::size_t hashed = 0;
  for (const Record& record : rows) {
    const auto first = std::ranges::find_if(record.cells, is_filled);
    if (first == record.cells.end() || !std::any_of(first + 1, record.cells.end(), looks_like_data)) continue;
    if (!trimmed(*first).starts_with('#')) {
      plain += totals_label(*first) == TotalsLabel::no ? 1 : 0;
    } else if (std::ranges::any_of(*first, is_digit)) {
      ++hashed;
    }
  }
  return hashed > 0 && plain == 0;
}

[[noreturn]] void refuse_for_no_identifiers(const Plan& plan, std::span<const Record> rows,
                                            const Settings& settings) {
  for (const Record& record : rows) {
    for (std::size_t column = 0; column < record.cells.size(); ++column) {
      const Likeness likeness = likeness_of(settings.canonicalizer, record.cells[column]);
      if (!likeness.sure || (column < plan.uses.size() && plan.uses[column].chosen)) continue;
      if (column < plan.uses.size() && !plan.uses[column].left_off.empty()) {
        throw Error{"ambiguous_file",
                    phrase("nobody_own", "no column is the borrower's own, and of {} the file says that {}",
                           column_name(plan.layout, column), plan.uses[column].left_off),
                    fmt::format("pass --column {}={} if that is wrong", name_of(*likeness.kind), column + 1)};
      }
      throw Error{"ambiguous_file",
                  phrase("unheaded_identifier",
                         "no known header names an identifier, though {} holds a {} on line {}",
                         column_name(plan.layout, column), name_of(*likeness.kind), record.line),
                  fmt::format("pass --column {}={} to read it", name_of(*likeness.kind), column + 1)};
    }
  }
  throw Error{"ambiguous_file", phrase("no_identifier_column", "no column is known to hold identifiers"),
              "head one " + kinds_in_words() +
                  ", or name it as in --column phone=2; "
                  "if the columns are misread, pass --separator or --encoding"};
}

}  // namespace

std::size_t header_score(const Record& record, const Settings& settings) {
  std::size_t score = 0;
  bool names_identifier = false;
  for (const std::string_view cell : record.cells) {
    const Heading heading = heading_of(cell);
    const bool chosen =
        std::ranges::any_of(settings.choices, [&](const auto& choice) { return choice.names(cell); });
    if (chosen || heading.field != Field::ignore) ++score;
    names_identifier |= chosen || kind_of(heading.field).has_value();
  }
  return names_identifier && !holds_identifier(record, settings) ? score : 0;
}

Headers headers_of(const Record& header, std::span<const Record> above) {
  Headers headers{{header.cells.begin(), header.cells.end()}};
  for (const Record& record : above) {
    if (filled_cells(record) > 0) headers.above.emplace_back(record.cells.begin(), record.cells.end());
  }
  return headers;
}

Plan survey(std::span<const Record> sample, const Format& format, const Settings& settings) {
  const auto start =
      std::ranges::find_if(sample, [](const Record& record) { return filled_cells(record) > 0; });
  if (start == sample.end() && format.keys.empty()) {
    throw Error{"invalid_file", phrase("empty_file", "the file is empty"),
                "check the export; an empty list needs at least its header"};
  }
  if (format.keyed) {
    if (format.keys.empty()) {
      throw Error{"invalid_file", "the file starts as JSON, but no line is one whole object",
                  "write JSON Lines: one object a line, with no commas between them"};
    }
    Plan plan = plan_columns({.cells = format.keys, .keyed = true}, sample, settings);
    if (!has_identifier_column(plan.layout)) refuse_for_no_identifiers(plan, sample, settings);
    return plan;
  }

  // A further sheet has a header of its own.
  sample = {start, std::find_if(start + 1, sample.end(), [](const Record& r) { return r.starts_table; })};
  const Record* header = find_header(sample, settings);
  auto rows = sample;
  if (header != nullptr) {
    rows = sample.subspan(header - sample.data() + 1);
  } else if (std::ranges::find(settings.choices, Field::device, &ColumnChoice::field) ==
             settings.choices.end()) {
    // Any text can be a device. In other lists, the last row of mere words above the data is the header.
    const auto first = std::ranges::find_if(sample, has_data);
    if (first != sample.end()) rows = {first, sample.end()};
    for (const Record& record : sample.first(sample.size() - rows.size())) {
      if (filled_cells(record) == 0 || is_comment(record.cell(0))) continue;
      header = filled_cells(record) >= filled_cells(*first) ? &record : nullptr;
    }
  }

  Headers headers;
  if (header != nullptr) headers = headers_of(*header, {sample.data(), header});
  if (header != nullptr && !rows.empty() && !has_data(rows.front()))
    headers.below.assign(rows.front().cells.begin(), rows.front().cells.end());
  if (header == nullptr || !format.delimited) {
    for (const Record& record : rows)
      headers.cells.resize(std::max(headers.cells.size(), record.cells.size()));
  }
  Plan plan = plan_columns(headers, rows, settings);
  plan.numbered_with_hash = is_numbered_with_hash(rows);
  plan.layout.has_header = header != nullptr;
  plan.header_line = header != nullptr ? header->line : 0;
  plan.first_line = header != nullptr ? header->line + 1 : rows.front().line;
  if (!has_identifier_column(plan.layout)) name_bare_list(plan, rows, settings);
  if (!has_identifier_column(plan.layout)) refuse_for_no_identifiers(plan, rows, settings);
  return plan;
}

char find_separator(std::string_view text, const Settings& settings) {
  // The one that yields the best header wins; with no header, the one that splits most lines alike.
  using Merit = std::tuple<std::size_t, std::size_t>;
  Merit best{0, 0};
  char winner = '\0';
  for (const char separator : {'\0', '\t', ';', '|', ','}) {
    if (separator != '\0' && !contains(text, separator)) continue;
    Sample sample;
    try {
      sample.fill(*read_csv(Lines{std::string{text}, nullptr, ""}, separator));
    } catch (const Error&) {
      // A wrong separator can unbalance quotes, and `text` can end inside them. Its rows so far count.
    }
    Merit merit{0, 0};
    if (const Record* header = find_header(sample.records(), settings)) {
      merit = {header_score(*header, settings), header->cells.size()};
    } else {
      std::map<std::size_t, std::size_t> widths;
      std::size_t lines = 0;
      for (const Record& record : sample.records()) {
        if (!has_data(record)) continue;
        ++lines;
        ++widths[record.cells.size()];
      }
      for (const auto& [width, count] : widths) {
        if (width > 1 && count * 2 > lines) merit = {0, count};
      }
    }
    if (merit > best) std::tie(best, winner) = std::tuple{merit, separator};
  }
  return winner;
}

bool could_be_list(std::span<const Record> sample, const Settings& settings) {
  return find_header(sample, settings) != nullptr || std::ranges::any_of(sample, [&](const Record& record) {
           return std::ranges::any_of(record.cells, [&](std::string_view cell) {
             const Likeness likeness = likeness_of(settings.canonicalizer, cell);
             return likeness.sure || (likeness.kind && !cell.ends_with("000"));
           });
         });
}

}  // namespace soden::tables
