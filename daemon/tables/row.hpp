#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/identifiers/identifier.hpp"
#include "keys/phrase.hpp"
#include "keys/time.hpp"

namespace soden {

/// What a column is read as. The first five have the values of their Kind.
enum class Field : std::uint8_t {
  ignore,
  phone,
  national_id,
  email,
  bank_account,
  device,
  bank_code,
  category,
  listed,
  expires,
  reference,
  applied,
  /// In a list, these three are read only where `--column` names them, since the members then see them.
  amount,
  days_past_due,
  settled,
  /// Three ways to say how a loan ended: yes or no, the reverse, and in words.
  repaid,
  defaulted,
  outcome,
  /// These say whether a row, or its national ID, counts.
  status,
  role,
  id_type,
};

/// The name that `--column` takes.
[[nodiscard]] std::string_view name_of(Field field);

struct Column {
  /// As the file has it; empty if there is none.
  std::string header;
  Field field = Field::ignore;
};

struct Layout {
  bool has_header = false;
  std::vector<Column> columns;

  [[nodiscard]] bool has(Field field) const;
  /// What to head each column with, in a copy of a file that has no header.
  [[nodiscard]] std::vector<std::string> headings() const;
  /// One line for a summary: `read "SĐT" as phone, "Ngày" as listed; ignored "Tên"`.
  [[nodiscard]] std::string describe() const;
};

enum class RowType : std::uint8_t {
  person,    ///< Has at least one identifier. Under `skip_invalid` it may have a `Row::rejection` too.
  rejected,  ///< Data that cannot be read; see `Row::rejection`.
  header,    ///< The header, or a repeat of it further down.
  skipped,   ///< A title, an empty row or a totals row. It holds no identifier.
  left_off,  ///< The file or an option says not to take it. No error; `Row::rejection` has the cause.
};

/// What a workbook stores behind the text of a cell that is not text.
struct StoredNumber {
  std::size_t column = 0;
  /// A date counts days from 1900, and has its time as a fraction.
  double value = 0;
  bool is_truth = false;
  /// How it is shown: by the workbook's own code, or else by the number of a format that all of them have.
  std::string_view format;
  std::uint32_t built_in_format = 0;
};

struct Row {
  RowType type = RowType::skipped;
  /// The line, or the sheet's row, on which it starts, from 1.
  std::uint64_t line = 0;
  /// As in the file, in UTF-8. There may be fewer or more than there are columns.
  std::span<const std::string_view> cells;
  /// In the order of their columns. Only xlsx gives them.
  std::span<const StoredNumber> numbers;

  /// Canonical and distinct. Empty unless `type` is `person`, as are the next three.
  Person person;
  /// An index into `FileOptions::categories`.
  std::optional<std::uint8_t> category;
  /// At most a day after today.
  std::optional<Day> listed;
  /// Not before `listed`, but possibly in the past.
  std::optional<Day> expires;
  /// As the file has it, if a column is known to hold names.
  std::string_view name;
  /// Set in each person of a file of borrowers, and in some of a file of contracts.
  std::string_view reference;
  /// Set in each person of a file of applications.
  std::optional<Day> applied;
  std::optional<bool> repaid;
  /// Set in each person of a file of loans that has a column of them, and in some of a list.
  std::optional<double> amount;
  std::optional<std::uint64_t> days_past_due;
  /// At most a day after today.
  std::optional<Day> settled;
  /// Whether the list has a column for any of those three.
  bool has_fact_columns = false;
  /// How many of its identifiers were repaired.
  std::uint32_t repairs = 0;
  /// Column and cause, without the line: `column "SĐT": the phone has masked digits`. Quotes no cell.
  /// In a person, it is about an identifier cell that was passed over.
  Phrase rejection;
  /// In a rejected row, the borrower's identifiers that could still be read, so that a bad row need not
  /// withdraw its person. Unfit to be listed.
  Person salvaged;
  /// In a row with a rejection, the raw text of the borrower's cells that were refused for masked digits.
  std::vector<Identifier> masked;
  /// In a person, the cause for each cell that is passed over though it is no error, as a placeholder is.
  std::vector<const Phrase*> cells_left_off;
};

}  // namespace soden
