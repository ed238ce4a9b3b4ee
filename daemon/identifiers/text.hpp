#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// Canonical forms rest on these, so none consults a locale, and only `tidy_fully` asks Unicode's tables.
namespace soden {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }
constexpr bool contains(std::string_view text, char c) {
  return std::find(text.begin(), text.end(), c) != text.end();
}
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// False for the empty text.
constexpr bool all_digits(std::string_view text) {
  constexpr std::size_t word_bytes = sizeof(std::uint64_t);
  if (std::is_constant_evaluated() || text.size() < word_bytes)
    return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c); });
  // Eight at a time: only a digit has 3 for its high half, both as it is and with 6 added.
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t strays = 0;
  for (std::size_t at = 0; at < text.size(); at += word_bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + std::min(at, text.size() - word_bytes), word_bytes);
    strays |= (word ^ 0x30 * each) | ((word + 6 * each) ^ 0x30 * each);
  }
  return (strays & 0xf0 * each) == 0;
}

/// Line breaks and tabs count.
constexpr bool has_control(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](unsigned char c) { return c < ' '; });
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The value of one to nine digits.
constexpr std::optional<std::uint32_t> number_of(std::string_view digits) {
  if (digits.size() > 9 || !all_digits(digits)) return std::nullopt;
  std::uint32_t value = 0;
  for (const char c : digits) value = value * 10 + static_cast<std::uint32_t>(c - '0');
  return value;
}

/// Undoes what keyboards, contact apps and spreadsheets add. Drops the common invisible marks, turns
/// full-width characters and fancy spaces, dashes and quotes into ASCII, and takes off padding, leading
/// apostrophes and `="..."`. Broken UTF-8 becomes DEL, which no kind accepts. The result views `text` or
/// `scratch`.
[[nodiscard]] std::string_view tidy(std::string_view text, std::string& scratch);

/// The same, but drops every default-ignorable character. Not for text that may hold a device's ID, whose
/// mark is made with the rarer ones in it.
[[nodiscard]] std::string_view tidy_fully(std::string_view text, std::string& scratch);

/// Whether tidy text stands for "no value", as "N/A", "NULL" and "-" do.
[[nodiscard]] bool is_placeholder(std::string_view text);

}  // namespace soden
