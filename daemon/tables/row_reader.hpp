#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/cells.hpp"
#include "daemon/tables/records.hpp"
#include "daemon/tables/settings.hpp"
#include "daemon/tables/survey.hpp"

namespace soden::tables {

/// Gives records their meaning, in the order of the file. A row is skipped only when it cannot be hiding
/// an identifier; whatever else is unreadable is rejected or left off, so that the user hears of it.
class RowReader {
 public:
  /// `format` and `settings` must outlive it.
  RowReader(Plan plan, const Format& format, const Settings& settings);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader();

  /// Of the first sheet.
  [[nodiscard]] const Layout& layout() const noexcept { return layout_; }
  /// The row lasts until the next call, and its cells are the record's.
  [[nodiscard]] const Row& read(const Record& record);
  /// Makes the checks that need the whole file.
  void finish() const;

 private:
  struct Table;

  void take_new_keys(const Record& record);
  void start_sheet();
  RowType seek_header(const Record& record);
  RowType read_title(const Record& record);
  RowType classify(const Record& record);
  RowType read_identifiers(const Record& record, std::string_view first);
  std::string_view fault_of_shape(const Record& record);
  RowType read_person(const Record& record, std::string_view first);
  void salvage(const Record& record, std::size_t shift);
  [[nodiscard]] bool may_hold_identifier(const Record& record) const;
  [[nodiscard]] bool repeats_header(const Record& record) const;
  [[nodiscard]] bool continues_header(const Record& record) const;
  void refuse_second_table(const Record& record) const;
  void refuse_swallowed_rows(const Record& record) const;
  RowType reject(std::string_view reason);
  RowType leave_off(const Phrase& cause);

  const Format& format_;
  const Settings& settings_;
  Layout layout_;
  Row row_;
  std::unique_ptr<Table> table_;
  /// The latest rows of a further sheet, until its header comes.
  std::optional<std::vector<std::vector<std::string>>> titles_;
  /// Whether `row_.person` is of the current record.
  bool has_identifiers_ = false;
  bool seen_text_ = false;
  bool seen_person_ = false;
  bool seen_short_row_ = false;
};

}  // namespace soden::tables
