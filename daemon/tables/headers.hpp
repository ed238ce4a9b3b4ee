#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/tables/lexicon.hpp"
#include "daemon/tables/options.hpp"
#include "daemon/tables/row.hpp"

namespace soden::tables {

/// What a header says its column is.
struct Heading {
  Field field = Field::ignore;
  /// A word such as "date" or "bank", which gives way to a more exact header of the same field.
  bool vague = false;
};

/// Every word must be known, so that "SĐT người thân", a relative's phone, is not taken for a phone.
[[nodiscard]] Heading heading_of(std::string_view header, Content content = Content::listings);

[[nodiscard]] constexpr std::optional<Kind> kind_of(Field field) {
  if (field < Field::phone || field > Field::device) return std::nullopt;
  return static_cast<Kind>(field);
}
[[nodiscard]] constexpr Field field_of(Kind kind) { return static_cast<Field>(kind); }
[[nodiscard]] constexpr bool is_detail(Field field) {
  return field >= Field::category && field <= Field::outcome;
}
[[nodiscard]] constexpr bool is_fact(Field field) {
  return field >= Field::amount && field <= Field::settled;
}
[[nodiscard]] constexpr bool is_outcome(Field field) {
  return field >= Field::repaid && field <= Field::outcome;
}
[[nodiscard]] constexpr bool has_outcomes(Content content) {
  return content == Content::applications || content == Content::loans;
}

/// Whether a file of that content has a use for the field.
[[nodiscard]] constexpr bool is_read(Field field, Content content) {
  if (!is_detail(field)) return field != Field::status || content == Content::listings;
  if (field <= Field::expires) return content == Content::listings;
  if (field == Field::reference) return content == Content::borrowers || content == Content::contracts;
  return is_fact(field) ? field == Field::amount && content == Content::loans : has_outcomes(content);
}

/// What a column that is not listed can tell about its row.
enum class Cue : std::uint8_t {
  none,
  status,
  ended,   ///< A yes or a date says that the row is settled or deleted.
  active,  ///< A no says so.
  debt_group,
  owed,    ///< A zero hints at it.
  remark,  ///< Free text, which may hint at it.
  role,
  perhaps_role,  ///< Its header is unknown, but it has named a role.
  id_type,
  name,
  serial,
};
[[nodiscard]] Cue cue_of(std::string_view header);

enum class TotalsLabel { no, perhaps_a_name, yes };
/// Whether a cell reads like "Total", "Tổng cộng: 25 khách hàng" or "(25 rows)".
[[nodiscard]] TotalsLabel totals_label(std::string_view cell);

/// A user's text in quotes for a message: shortened, and with no control characters.
[[nodiscard]] std::string in_quotes(std::string_view text);
/// `column "SĐT"`, or `column 3` if it has no header.
[[nodiscard]] Phrase column_name(const Layout& layout, std::size_t column);

}  // namespace soden::tables
