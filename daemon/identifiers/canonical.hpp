#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/identifiers/identifier.hpp"

namespace soden {

/// Names the rules in docs/identifiers.md. Marks are made from canonical values, so giving any accepted
/// text another value needs a new version, and with it a new marking epoch.
inline constexpr std::uint32_t canonical_version = 1;

/// What became of a text that was read as an identifier.
struct Reading {
  /// Why it is refused, as static text that follows the identifier's name: "has masked digits".
  /// Empty if it is accepted.
  std::string_view refusal;
  /// Whether damage was undone: a dropped zero or plus sign, a retired prefix, a trailing ".0".
  /// Spacing, punctuation and case do not count.
  bool repaired = false;

  explicit operator bool() const noexcept { return refusal.empty(); }
};

/// Gives every way of writing an identifier the same value, and refuses what has no single reading.
/// A canonical value reads as itself. Cheap to make and copy; const methods are thread-safe.
class Canonicalizer {
 public:
  /// `region` is the ISO 3166 code, in any case, of the country whose national forms are assumed.
  /// Throws Error `invalid_region`.
  explicit Canonicalizer(std::string_view region);

  /// In upper case.
  [[nodiscard]] const std::string& region() const noexcept { return region_; }

  /// Overwrites `value`, which is unspecified after a refusal and must not overlap `text`.
  /// Vietnamese numbers allocate nothing. The first other phone loads libphonenumber's metadata.
  [[nodiscard]] Reading canonicalize(Kind kind, std::string_view text, std::string& value) const;
  /// A shortcut for loops that read little else: true, with the same `value`, for a Vietnamese mobile written
  /// as 0913582746. Anything else is for `canonicalize`.
  [[nodiscard]] bool read_if_usual(Kind kind, std::string_view text, std::string& value) const;

  /// Throws Error `invalid_identifier`, whose message does not quote `text`.
  [[nodiscard]] Identifier read(Kind kind, std::string_view text) const;
  /// The same into `identifier`, whose memory it reuses.
  void read(Kind kind, std::string_view text, Identifier& identifier) const;

 private:
  std::string region_;
};

}  // namespace soden
