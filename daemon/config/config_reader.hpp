#pragma once

// What the readers of soden.toml's sections share. Heavy: keep it out of other headers.

#include <string>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "daemon/config/settings.hpp"
#include "keys/error.hpp"

namespace soden {

[[noreturn]] inline void refuse_setting(const std::string& cause, const std::string& remedy) {
  throw Error{"bad_config", cause, remedy};
}

[[noreturn]] inline void refuse_in_section(std::string_view key, std::string_view section,
                                           std::string_view known) {
  refuse_setting(fmt::format("`{}` is not a setting of {}", key, section),
                 fmt::format("use {}, or move the line above the first [section]", known));
}

inline std::string text_in(const toml::node& value) {
  if (!value.is_string()) refuse_setting("the value must be text", "put it in double quotes");
  return value.as_string()->get();
}

inline bool flag_in(const toml::node& value) {
  if (!value.is_boolean()) refuse_setting("the value must be true or false", "write it without quotes");
  return value.as_boolean()->get();
}

inline std::uint32_t limit_in(const toml::node& value, std::int64_t most = UINT32_MAX) {
  const std::int64_t limit = value.value_exact<std::int64_t>().value_or(0);
  if (limit < 1 || limit > most) {
    refuse_setting("the number is not allowed", fmt::format("use a whole number from 1 to {}", most));
  }
  return static_cast<std::uint32_t>(limit);
}

/// The line last looked at, which is where any error is.
struct Place {
  unsigned line = 1;

  std::string_view visit(const toml::key& key) {
    line = key.source().begin.line;
    return key.str();
  }
  void visit(const toml::node& node) { line = node.source().begin.line; }
};

/// The default policy, as the comments of a new soden.toml show it.
extern const std::string_view default_policy;

/// Reads [policy], which may be empty. What it leaves out is the default's.
[[nodiscard]] risk::Policy read_policy(const toml::table& given, Place& place);

/// The same for [notice].
[[nodiscard]] risk::NoticeTemplates read_notice(const toml::table& given, Place& place);

}  // namespace soden
