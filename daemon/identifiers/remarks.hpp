#pragma once

// What people type beside an identifier is stored or sent, so it must not repeat the identifier.

#include <string_view>

#include "daemon/identifiers/identifier.hpp"

namespace soden {

inline constexpr std::size_t max_reference_bytes = 128;

/// Whether `text` has one of the person's identifiers in it, however it is spaced or punctuated.
[[nodiscard]] bool mentions(std::string_view text, const Person& person);

/// Why a lender's own reference for a borrower cannot be used, as static text that follows "the reference".
/// Empty if it can.
[[nodiscard]] std::string_view refusal_of_reference(std::string_view reference, const Person& person);

}  // namespace soden
