#pragma once

// The settings of a scenario. A file and a flag give them as the same text, so both meet the same checks.
// Whatever is unfit throws Error `bad_scenario`, to which the caller adds the place.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "simulations/engine/scenario.hpp"

namespace soden::sim {

inline constexpr Duration longest_run = 24h;
inline constexpr std::size_t largest_import = 5'000'000;

struct Setting {
  /// As in a file, with its section: "link.latency".
  std::string_view key;
  void (*set)(Scenario&, std::string_view text);
};

[[nodiscard]] std::span<const Setting> all_settings();

/// A setting from the command line.
struct Override {
  std::string flag;
  std::string key;
  std::string text;
};

[[noreturn]] void refuse_scenario(const std::string& cause, const std::string& remedy);
/// The start of a user's text, quoted and escaped for a message.
[[nodiscard]] std::string quoted_text(std::string_view text);

[[nodiscard]] std::uint64_t read_whole(std::string_view text, std::uint64_t least, std::uint64_t most);
/// Needs a unit, since `50` could mean seconds or milliseconds. It may be negative.
[[nodiscard]] Duration read_duration(std::string_view text, Duration least, Duration most);
/// The index of `text` among `names`.
[[nodiscard]] std::size_t read_choice(std::string_view text, std::span<const std::string_view> names);
/// The pieces between commas, without the spaces around them.
[[nodiscard]] std::vector<std::string> comma_separated(std::string_view text);

}  // namespace soden::sim
