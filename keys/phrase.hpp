#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace soden {

/// Something said to a person: in English, and as a code with arguments, from which the console says it in
/// its own language. Like the text, a code and the order of its arguments never change once released.
struct Phrase {
  Phrase() = default;
  // Text with no code, such as a name.
  Phrase(std::string plain) : text{std::move(plain)} {}  // NOLINT(google-explicit-constructor)
  Phrase(const char* plain) : text{plain} {}             // NOLINT(google-explicit-constructor)

  [[nodiscard]] bool empty() const { return text.empty(); }
  bool operator==(const Phrase& other) const { return text == other.text; }

  std::string text;
  std::string code;
  std::vector<Phrase> arguments;
  bool is_number = false;
};

/// Formats as `fmt::format` does, and keeps the arguments. Each code needs its Vietnamese in
/// daemon/console/phrases/.
template <class... Arguments>
[[nodiscard]] Phrase phrase(std::string_view code, fmt::format_string<const Arguments&...> english,
                            const Arguments&... arguments) {
  Phrase said{fmt::format(english, arguments...)};
  said.code = code;
  said.arguments.reserve(sizeof...(arguments));
  [[maybe_unused]] const auto keep = [&]<class Argument>(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Phrase>) {
      said.arguments.push_back(argument);
    } else {
      said.arguments.emplace_back(fmt::format("{}", argument)).is_number = std::is_arithmetic_v<Argument>;
    }
  };
  (keep(arguments), ...);
  return said;
}

/// For static text that a hot path hands on as a view. Its code is its own words up to any semicolon, so
/// "has too few digits" is `has_too_few_digits`.
[[nodiscard]] inline Phrase stock_phrase(std::string_view text) {
  Phrase said{std::string{text}};
  for (const char c : text.substr(0, text.find(';'))) {
    const char lower = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if ((lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9')) {
      said.code += lower;
    } else if (c == ' ' && !said.code.ends_with('_')) {
      said.code += '_';
    }
  }
  return said;
}

}  // namespace soden

template <>
struct fmt::formatter<soden::Phrase> : fmt::formatter<std::string_view> {
  auto format(const soden::Phrase& said, format_context& context) const {
    return formatter<std::string_view>::format(said.text, context);
  }
};
