#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "daemon/identifiers/canonical.hpp"

// The rules of each kind, behind Canonicalizer. All take text that is tidy and not empty.
namespace soden::forms {

constexpr bool is_vietnam(std::string_view region) { return region == "VN"; }
/// Elsewhere days are UTC's.
constexpr std::chrono::hours utc_offset_of(std::string_view region) {
  return std::chrono::hours{is_vietnam(region) ? 7 : 0};
}

/// As "8.49E+10", "8,49e10" or "8E+10".
[[nodiscard]] bool is_scientific(std::string_view text);

/// A number with its grouping taken out and its letters in upper case.
class Compact {
 public:
  enum class Allow { digits, digits_after_plus, letters_too };

  /// Refuses what shows that digits were lost: masks, fractions and scientific notation.
  [[nodiscard]] Reading read(std::string_view text, Allow allow);
  /// Not empty after an accepted `read`.
  [[nodiscard]] std::string_view view() const { return {chars_.data(), size_}; }
  [[nodiscard]] bool had_plus() const { return had_plus_; }

 private:
  std::array<char, 34> chars_{};  // The longest IBAN.
  std::size_t size_ = 0;
  bool had_plus_ = false;
};

[[nodiscard]] Reading phone(std::string_view text, const std::string& region, std::string& value);
[[nodiscard]] Reading national_id(std::string_view text, const std::string& region, std::string& value);
[[nodiscard]] Reading email(std::string_view text, std::string& value);
[[nodiscard]] Reading bank_account(std::string_view text, const std::string& region, std::string& value);
[[nodiscard]] Reading device(std::string_view text, std::string& value);

/// Reads the digits that follow Vietnam's trunk zero or country code.
[[nodiscard]] Reading vietnamese_phone(std::string_view digits, std::string& value);
/// The same for just the nine digits of an ordinary mobile. False for any others.
[[nodiscard]] bool vietnamese_mobile(std::string_view digits, std::string& value);

/// Whether `text` starts with "tel:", in any case.
[[nodiscard]] bool is_tel_link(std::string_view text);
/// Reads a link of RFC 3966. A local number with no `phone-context` is taken to be in `region`.
[[nodiscard]] Reading tel_link(std::string_view text, const std::string& region, std::string& value);

/// Gives an address with one @ its name in one Unicode form and its domain in ASCII. Judges only the
/// characters outside ASCII.
[[nodiscard]] Reading world_email(std::string_view address, std::string& value);

/// These three load libphonenumber's metadata.
[[nodiscard]] bool is_known_region(const std::string& region);
/// The main region that has this country code, or empty if `digits` are not exactly a country's code.
[[nodiscard]] std::string region_of_country_code(std::string_view digits);
[[nodiscard]] Reading world_phone(std::string_view digits, bool international, const std::string& region,
                                  std::string& value);

}  // namespace soden::forms
