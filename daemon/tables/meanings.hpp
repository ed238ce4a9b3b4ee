#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "daemon/tables/row.hpp"

// What a cell's words say. `words` are as `words_of` gives them.
namespace soden::tables {

enum class Standing : std::uint8_t {
  owing,
  settled,  ///< Also deleted, or never late.
  mixed,    ///< As "nợ xấu, đã tất toán" is.
  unknown,
};
/// Heeds a denial: "chưa tất toán" is owing.
[[nodiscard]] Standing standing_of(std::string_view words);

/// Whether free text, such as a title or a note, says that a debt or a listing is over.
[[nodiscard]] bool speaks_of_settled(std::string_view words);

/// Whether they name someone other than the borrower, as "người tham chiếu" and "tên vợ" do.
[[nodiscard]] bool names_acquaintance(std::string_view words);
/// The same for a row's role or a remark by a number, where staff and words as short as "anh" count too.
[[nodiscard]] bool is_other_role(std::string_view words);

/// From 1 to 5, for "5", "Nhóm 5" or the group's name.
[[nodiscard]] std::optional<int> debt_group_of(std::string_view words);

/// A tick, a yes or a no.
[[nodiscard]] std::optional<bool> read_flag(std::string_view cell);

/// Whether a cell of an outcome's column says that the loan was repaid. Empty if it says neither.
[[nodiscard]] std::optional<bool> read_outcome(Field field, std::string_view cell);

/// A sum of money, with or without its currency. Dots, commas and spaces before three digits group thousands.
[[nodiscard]] std::optional<double> read_amount(std::string_view cell);

/// A Vietnamese bank's six-digit number, or nothing if the words do not name exactly one.
[[nodiscard]] std::string_view bank_named(std::string_view words);

}  // namespace soden::tables
