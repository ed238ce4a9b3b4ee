#pragma once

#include <stdexcept>
#include <string>

#include "tests/support/harness.hpp"

namespace soden::test {

/// The lines "user<first>@example.com" up to, but not including, `last`.
inline std::string users(int first, int last, const std::string& prefix = {}) {
  std::string lines;
  for (int i = first; i < last; ++i) lines += prefix + "user" + std::to_string(i) + "@example.com\n";
  return lines;
}

/// A folder in which to run `soden filter`.
struct Workshop {
  TempDir folder;
  std::string a = folder / "a", b = folder / "b", out = folder / "out";

  static Outcome run(Words words, std::string_view input = {}) {
    words.insert(words.begin(), "filter");
    return run_soden(words, input);
  }
  static Json must(Words words, std::string_view input = {}) {
    words.emplace_back("--json");
    const Outcome outcome = run(words, input);
    if (outcome.exit_code != 0) throw std::runtime_error{outcome.err};
    return outcome.json();
  }
  static Json build(const std::string& path, Words options, std::string_view lines) {
    options.insert(options.begin(), {"build", "--out", path});
    return must(options, lines);
  }
  static int found(const std::string& path, std::string_view lines) {
    return must({"query", path, "--count"}, lines).at("found");
  }
  /// "code: message", for a command that must exit 2.
  static std::string refusal(Words words, std::string_view input = {}) {
    words.emplace_back("--json");
    const Outcome outcome = run(words, input);
    if (outcome.exit_code != 2) return "exit " + std::to_string(outcome.exit_code);
    const Json error = Json::parse(outcome.err).at("error");
    return error.at("code").get<std::string>() + ": " + error.at("message").get<std::string>();
  }
};

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace soden::test
