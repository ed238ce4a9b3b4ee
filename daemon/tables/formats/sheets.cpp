#include "daemon/tables/formats/sheets.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/headers.hpp"
#include "daemon/tables/limits.hpp"
#include "daemon/tables/survey.hpp"

namespace soden::tables {
namespace {

using Choice = std::vector<const Sheet*>;

class JoinedSheets final : public Records {
 public:
  explicit JoinedSheets(const Choice& sheets) {
    for (const Sheet* sheet : sheets) waiting_.push_back(*sheet);
    open_next();
  }

  const Record* next() override {
    const Record* record = current_->next();
    const bool further = record == nullptr && seen_record_;
    if (record == nullptr) format_.merges = current_->format().merges;
    while (record == nullptr) {
      if (waiting_.empty()) return nullptr;
      open_next();
      record = current_->next();
    }
    seen_record_ = true;
    if (!further) return record;
    first_ = *record;
    first_.starts_table = true;
    return &first_;
  }

 private:
  void open_next() {
    current_ = waiting_.front().read();
    waiting_.pop_front();
    format_.loses_zeros |= current_->format().loses_zeros;
  }

  std::deque<Sheet> waiting_;
  std::unique_ptr<Records> current_;
  Record first_;
  bool seen_record_ = false;
};

Choice visible_among(const std::vector<Sheet>& sheets) {
  Choice visible;
  for (const Sheet& sheet : sheets) {
    if (!sheet.hidden) visible.push_back(&sheet);
  }
  return visible;
}

std::string advice_to_choose(const Choice& sheets) {
  std::vector<std::string> names;
  for (const Sheet* sheet : sheets) {
    if (names.size() < 10) names.push_back(in_quotes(sheet->name));
  }
  if (names.empty()) return "unhide the list's sheet, or name it with --sheet";
  return fmt::format("pass --sheet with one of {}, and repeat it to read several", fmt::join(names, ", "));
}

const Sheet& sheet_named(const std::vector<Sheet>& sheets, const std::string& wanted) {
  auto named = std::ranges::find(sheets, wanted, &Sheet::name);
  if (named == sheets.end())
    named = std::ranges::find(sheets, fold(wanted), [](const Sheet& s) { return fold(s.name); });
  if (named != sheets.end()) return *named;
  const std::size_t position = number_of(wanted).value_or(0);
  if (position >= 1 && position <= sheets.size()) return sheets[position - 1];
  throw Error{"invalid_option", phrase("no_such_sheet", "the workbook has no sheet {}", in_quotes(wanted)),
              advice_to_choose(visible_among(sheets))};
}

const Sheet& only_list(const std::vector<Sheet>& sheets, const Settings& settings) {
  Choice candidates = visible_among(sheets);
  if (candidates.size() > 1) {
    Choice lists;
    std::ranges::copy_if(candidates, std::back_inserter(lists), [&](const Sheet* sheet) {
      Sample sample;
      sample.fill(*sheet->read());
      return could_be_list(sample.records(), settings);
    });
    if (!lists.empty()) candidates = lists;
  }
  if (candidates.size() == 1) return *candidates.front();
  throw Error{"ambiguous_file",
              phrase("sheet_in_doubt", "no single sheet or table of the file is clearly the list"),
              advice_to_choose(candidates)};
}

}  // namespace

std::unique_ptr<Records> read_sheets(const std::vector<Sheet>& sheets, const Settings& settings) {
  if (sheets.empty())
    throw Error{"invalid_file", "the file has no sheet or table",
                "check the export, or save the list as CSV"};
  for (const Sheet* sheet : visible_among(sheets)) settings.options.on_sheet(sheet->name);
  Choice chosen;
  for (const std::string& wanted : settings.options.sheets) {
    if (wanted.empty()) continue;
    const Sheet* sheet = &sheet_named(sheets, wanted);
    if (std::ranges::find(chosen, sheet) == chosen.end()) chosen.push_back(sheet);
  }
  if (chosen.empty()) return only_list(sheets, settings).read();
  return chosen.size() == 1 ? chosen.front()->read() : std::make_unique<JoinedSheets>(chosen);
}

std::string_view RowLook::left_off() const {
  if (hidden) return "hidden or filtered out";
  if (!has_struck) return {};
  return has_plain ? "partly struck out" : "struck out";
}

void note_merge(std::vector<Merge>& merges, const Merge& merge) {
  if (merge.last_line <= merge.first_line || merge.column >= max_columns) return;
  const auto known = std::ranges::find(merges, merge.column, &Merge::column);
  if (known == merges.end()) {
    merges.push_back(merge);
  } else if (known->first_line < merge.first_line) {
    *known = merge;
  }
}

void append_to_cell(std::string& cell, std::string_view piece) {
  if (cell.append(piece).size() <= max_row_bytes) return;
  throw Error{"too_large", fmt::format("the file has a cell of more than {} KiB", max_cell_bytes >> 10),
              "shorten it, or leave its column out of the export"};
}

void check_sheet_count(std::size_t count) {
  if (count < max_sheets) return;
  throw Error{"too_large", fmt::format("the file has more than {} sheets or tables", max_sheets),
              "save the list as a file of its own"};
}

}  // namespace soden::tables
