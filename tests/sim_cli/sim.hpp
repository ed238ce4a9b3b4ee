#pragma once

#include <stdexcept>
#include <string>

#include "tests/support/harness.hpp"

namespace soden::test {

inline Outcome run_sim(Words arguments) {
  arguments.insert(arguments.begin(), SODEN_SIM_PROGRAM);
  return run_program(arguments, {}, 5 * patience);
}

/// With `--json`, for a command that must exit 0.
inline Json sim_report(Words arguments) {
  arguments.emplace_back("--json");
  const Outcome outcome = run_sim(std::move(arguments));
  if (outcome.exit_code != 0) throw std::runtime_error{outcome.err + outcome.out};
  return outcome.json();
}

/// Boost.Test prints numbers, and not JSON.
inline double number(const Json& value) { return value.get<double>(); }

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace soden::test
