#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/plan.hpp"

namespace soden::tables {

/// Reads what a row says beside its identifiers: category, dates, facts, reference and outcome.
class Details {
 public:
  /// `settings` must outlive it.
  Details(const Plan& plan, const Settings& settings);

  /// Fills in `row`, whose person must be set. False, with the row's rejection, if a cell cannot be read.
  /// Throws Error `ambiguous_file` if one puts its whole column in doubt.
  [[nodiscard]] bool read(const Record& record, Row& row);

 private:
  struct Source {
    std::size_t column = 0;
    Field field = Field::ignore;
    Phrase name;
    DateOrder order = DateOrder::unknown;
    bool has_debt_groups = false;
    /// Whether its header is a bare "ID", which no option has explained.
    bool may_hold_ids = false;
    /// What its header says that an amount is in.
    double unit = 1;
  };

  bool read_category(const Source& source, std::string_view text, Row& row);
  bool read_fact(const Source& source, std::string_view text, Row& row) const;
  bool read_day(const Source& source, std::string_view text, Row& row) const;
  bool take_day(const Source& source, Day day, Row& row) const;
  bool read_reference(const Source& source, std::string_view cell, Row& row);
  /// Adds the cell to the row's references, if it may be shown as one.
  void gather_reference(const Source& source, std::string_view cell, Row& row);
  static bool refuse(const Source& source, std::string_view subject, std::string_view reason, Row& row) {
    return refuse_with(source, subject, stock_phrase(reason), row);
  }
  static bool refuse_with(const Source& source, std::string_view subject, const Phrase& reason, Row& row);

  const Settings& settings_;
  std::vector<Source> sources_;
  std::map<std::string, std::uint8_t, std::less<>> known_categories_;
  std::string scratch_;
  std::string reference_;
  std::string gathered_;
};

}  // namespace soden::tables
