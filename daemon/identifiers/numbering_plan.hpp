#pragma once

// libphonenumber takes tens of microseconds over a number, nearly all of it in regular expressions that find
// nothing to do. Whether they would is mostly settled by the first few digits. So each country's are run once
// over every such start, and a number whose start settles them all is read by table.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace soden::forms {

/// The likeliest type of line that has a number's length.
enum class Fit : std::uint8_t { none, service, landline, mobile };

/// A number as libphonenumber parses it.
struct ParsedPhone {
  Fit fit = Fit::none;
  /// Empty if it is no number at all.
  std::string e164;
};

/// `text` is digits, after a plus sign or in the region's national form.
[[nodiscard]] ParsedPhone parse_by_library(const std::string& text, const std::string& region);

/// What the library would make of a number, which in that form would parse as itself.
struct PlainPhone {
  Fit fit = Fit::none;
  std::string_view country_code;
  std::string_view national_number;
};

/// Each is empty where only the library can tell. Thread-safe. The first gets the digits after a plus sign.
[[nodiscard]] std::optional<PlainPhone> parse_international_by_table(std::string_view digits);
[[nodiscard]] std::optional<PlainPhone> parse_national_by_table(std::string_view digits,
                                                                std::string_view region);
/// For the digits after the region's country code.
[[nodiscard]] std::optional<PlainPhone> parse_after_code_by_table(std::string_view digits,
                                                                  std::string_view region);

/// For a region that the library knows.
[[nodiscard]] std::string_view country_code_of(std::string_view region);
[[nodiscard]] bool has_trunk_prefix(std::string_view region);

}  // namespace soden::forms
