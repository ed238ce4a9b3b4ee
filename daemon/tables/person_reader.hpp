#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/cells.hpp"
#include "daemon/tables/plan.hpp"

namespace soden::tables {

/// Reads the borrower's identifiers out of a row. A cell gives all its values or none.
class PersonReader {
 public:
  struct Source {
    std::size_t column = 0;
    Kind kind = Kind::phone;
    /// These two are out of range if there is none.
    std::size_t bank_column = SIZE_MAX;
    std::size_t type_column = SIZE_MAX;
    Phrase name;
    /// The causes for which one of its cells is left off.
    Phrase filler;
    Phrase anothers;
    Phrase other_document;
  };

  /// `settings` and `row` must outlive it.
  PersonReader(const Plan& plan, const Settings& settings, Row& row);

  [[nodiscard]] std::span<const Source> sources() const { return sources_; }

  /// Sets the row's person, repairs, masked cells and cells left off, and a rejection for the first bad cell.
  void read(const Record& record);
  /// Adds the columns that are someone else's to the row's cells left off.
  void count_others(const Record& record);
  /// Sets the row's person to whatever reads in the identifier columns, or up to `shift` columns on.
  void salvage(const Record& record, std::size_t shift);
  /// Whether the latest row had a bad cell that would be good in another column, beside a number that only
  /// its column told the kind of. Its cells may then have changed places.
  [[nodiscard]] bool seems_swapped() const { return misplaced_ && row_.repairs > 0; }

 private:
  struct Foreign {
    std::size_t column = 0;
    Phrase cause;
  };

  void read_cell(const Source& source, const Record& record);
  bool read_mended(const Source& source, std::string_view cell, std::string_view bank);
  std::string_view bank_of(std::string_view cell);
  bool is_other_document(std::string_view type);

  const Settings& settings_;
  Row& row_;
  PersonBuilder builder_;
  std::vector<Source> sources_;
  std::vector<Foreign> foreign_;
  std::map<std::string, std::string_view, std::less<>> known_banks_;
  std::map<std::string, bool, std::less<>> known_types_;
  bool drops_fillers_;
  /// With no header, "ĐT: ..." may be a letterhead's.
  bool mends_;
  bool misplaced_ = false;
};

}  // namespace soden::tables
