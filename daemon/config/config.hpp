#pragma once

// soden.toml.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/config/settings.hpp"

namespace soden {

/// Throws Error `bad_config` with the line of an unknown key or a bad value. `origin` is for messages.
[[nodiscard]] Settings parse_config(std::string_view text, const std::filesystem::path& origin);

/// Reads a policy's own `text`. Throws the same.
[[nodiscard]] risk::Policy parse_policy(const std::string& text);

/// The commented file of a new node. Empty values are left out. Throws Error if one is unfit.
[[nodiscard]] std::string new_config(const std::string& name, const std::string& listen,
                                     const std::string& advertise, const std::string& follow = {},
                                     bool guarded = false);
/// What to append to a file so that its node trusts `card`.
[[nodiscard]] std::string way_in_entry(const std::string& card);

/// Reads a number with `ms`, `s`, `m`, `h` or `d`; a bare number is seconds. Empty if it is none of these,
/// is negative, or is over ten years.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);
/// The same for a long time, where `m` could be meant for months and a bare number for days, so both are
/// refused.
[[nodiscard]] std::optional<Duration> parse_age(std::string_view text);
[[nodiscard]] std::optional<Mode> parse_mode(std::string_view text);

/// The wording of notices, as sections to add to soden.toml and edit.
extern const std::string_view default_notice;

}  // namespace soden
