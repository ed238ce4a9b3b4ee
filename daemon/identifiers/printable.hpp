#pragma once

// What users and other members write must reach a reader as text, and never act on the terminal, log or
// spreadsheet that shows it. Unprintable are: control characters, line and paragraph separators, bytes that
// are not UTF-8, and the invisible characters that reorder or hide text, but not the joiners that some
// scripts need.

#include <functional>
#include <string>
#include <string_view>

namespace soden {

[[nodiscard]] bool is_printable_text(std::string_view text);

/// `text` with what `replacement` returns for each unprintable character. It is given a negative number for
/// bytes that are not UTF-8.
[[nodiscard]] std::string replace_unprintable(std::string_view text,
                                              const std::function<std::string(int character)>& replacement);

/// With a question mark for each, except for the ASCII characters in `kept`.
[[nodiscard]] std::string printable(std::string_view text, std::string_view kept = {});

/// Whether an unprintable character is of the invisible sort, which takes no room.
[[nodiscard]] bool is_invisible_mark(int character);

}  // namespace soden
