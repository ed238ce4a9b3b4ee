#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/cells.hpp"
#include "daemon/tables/lookalikes.hpp"
#include "daemon/tables/records.hpp"
#include "daemon/tables/settings.hpp"
#include "daemon/tables/survey.hpp"

namespace soden::tables {

/// Gives records their meaning, in the order of the file. A row is skipped only when it cannot be hiding
/// an identifier; whatever else is unreadable is rejected, so that the user hears of it.
class RowReader {
 public:
  /// `format` and `settings` must outlive it.
  RowReader(Plan plan, const Format& format, const Settings& settings);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;

  [[nodiscard]] const Layout& layout() const noexcept { return plan_.layout; }
  /// The row lasts until the next call, and its cells are the record's.
  [[nodiscard]] const Row& read(const Record& record);
  /// Makes the checks that need the whole file.
  void finish() const;

 private:
  struct IdentifierColumn {
    std::size_t column = 0;
    Kind kind = Kind::phone;
    /// Out of range if there is none.
    std::size_t bank_column = SIZE_MAX;
  };

  void index_columns();
  RowType classify(const Record& record);
  RowType read_person(const Record& record);
  RowType read_details(const Record& record);
  RowType read_reference(const Record& record, std::size_t column);
  [[nodiscard]] bool may_hold_identifier(const Record& record) const;
  [[nodiscard]] bool repeats_header(const Record& record) const;
  [[nodiscard]] bool continues_header(const Record& record) const;
  void refuse_second_table(const Record& record) const;
  void refuse_swallowed_rows(const Record& record) const;
  RowType reject(std::string_view reason);
  RowType reject(std::size_t column, std::string_view subject, std::string_view reason);

  Plan plan_;
  const Format& format_;
  const Settings& settings_;
  std::vector<IdentifierColumn> identifier_columns_;
  std::vector<std::size_t> detail_columns_;
  std::vector<std::string> column_names_;
  Lookalikes lookalikes_;
  Row row_;
  PersonBuilder builder_;
  std::string scratch_;
  bool seen_person_ = false;
  bool after_totals_ = false;
  bool seen_short_row_ = false;
};

}  // namespace soden::tables
