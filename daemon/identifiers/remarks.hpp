#pragma once

// What people type beside an identifier is stored or sent, so it must not repeat the identifier.

#include <string_view>

#include "daemon/identifiers/identifier.hpp"

namespace soden {

inline constexpr std::size_t max_reference_bytes = 128;
inline constexpr std::size_t max_remark_bytes = 300;

/// Whether `text` has one of the person's identifiers in it, however it is spaced or punctuated.
[[nodiscard]] bool mentions(std::string_view text, const Person& person);

/// Whether `text` has what may be anyone's phone number, national ID or email address. Dates and sums of
/// money are not taken for one.
[[nodiscard]] bool seems_to_name_someone(std::string_view text);

/// Why a lender's own reference for a borrower cannot be used, as static text that follows "the reference".
/// Empty if it can.
[[nodiscard]] std::string_view refusal_of_reference(std::string_view reference, const Person& person);

/// A reason or a reply, trimmed. Throws Error `bad_request` unless it is one short line that names nobody.
[[nodiscard]] std::string checked_remark(std::string_view text, std::string_view name, const Person& person);
/// The same for a reason, which must not be empty.
[[nodiscard]] std::string checked_reason(std::string_view text, const Person& person);

}  // namespace soden
