#pragma once

// Results go to standard output, and all else to standard error.

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/cli/command.hpp"
#include "daemon/json/json.hpp"

namespace soden {

/// Whoever read standard output has gone, as `head` does. There is nobody to tell.
struct OutputClosed : std::exception {};

/// Throws OutputClosed, or Error if the output is a full disk.
void print(std::string_view bytes);
/// For a user's own lines, which a pipe gets as they are, but which must not be able to drive a terminal.
void print_data(std::string_view text);
/// Prints `value` under `--json`, and otherwise `text` as lines.
void print_result(const Arguments& arguments, const Json& value, std::string_view text);
/// A line on standard error. `--json` keeps that stream for the error object.
void note(const Arguments& arguments, std::string_view text);
/// A note of a reply's `unasked`, if it has any.
void note_unasked(const Arguments& arguments, const Json& reply);

/// What standard error shows for an error object.
[[nodiscard]] std::string error_text(const Arguments& arguments, const Json& object);

[[nodiscard]] bool can_ask();
/// Returns if `--yes` was given or the user agrees, and otherwise throws Error.
void confirm(const Arguments& arguments, const std::string& what, std::string_view question);

/// "5,000,000"
[[nodiscard]] std::string grouped(std::uint64_t number);
/// "1 row", "2 rows"
[[nodiscard]] std::string counted(std::uint64_t number, std::string_view noun);
/// "12.5%", or "-" of nothing.
[[nodiscard]] std::string percent(std::uint64_t some, std::uint64_t all);
/// "90s", "5m", "3h" or "12d"
[[nodiscard]] std::string span_in_words(double seconds);
/// A line for each of a reply's `warnings`.
[[nodiscard]] std::string warnings_in(const Json& reply);
/// A list of strings or numbers, as "a, b, c".
[[nodiscard]] std::string joined(const Json& list);
/// An object of counts, as "2 fraud, 1 late".
[[nodiscard]] std::string counts_in_words(const Json& counts);
/// Lines with their cells in columns.
[[nodiscard]] std::string tabulated(std::vector<std::vector<std::string>> rows);

/// The string or count at `key`, which must be there.
[[nodiscard]] const std::string& text_at(const Json& object, std::string_view key);
[[nodiscard]] std::uint64_t count_at(const Json& object, std::string_view key);
[[nodiscard]] bool flag_at(const Json& object, std::string_view key);

/// Shown only on a terminal, and wiped when it goes.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// With a `total` of 0, `done` is shown as bytes.
  void show(std::string_view stage, std::uint64_t done, std::uint64_t total);

 private:
  bool enabled_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace soden
