#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "simulations/sim/settings.hpp"

namespace soden::sim {

/// Each command reads only the members that it declares.
struct CommandLine {
  /// Returns the exit code, or throws.
  int (*command)(const CommandLine&) = nullptr;
  bool json = false;
  bool trace = false;
  std::optional<std::string> html;
  std::size_t jobs = 1;

  std::optional<std::string> file;
  std::vector<Override> overrides;

  std::uint64_t seeds = 100;
  std::uint64_t first_seed = 1;
  bool keep_going = false;
  bool guarded = false;
  bool records = false;
  bool signals = false;

  std::uint64_t seed = 1;
  std::vector<std::size_t> sizes{5, 50, 200, 1000};
  std::size_t idle_nodes = 100;
  std::size_t import_size = 4000;

  bool quick = false;
  /// Indexes into `all_experiments()`. Empty means all.
  std::set<std::size_t> only;
};

/// Fills `line`, leaving no command if it has answered `--help` itself. Throws Error `usage`, having first
/// set `json`.
void parse_command_line(int argc, char** argv, CommandLine& line);

// Each returns 1 if a run broke a promise or did not converge.
int run_command(const CommandLine& line);
int fuzz_command(const CommandLine& line);
int compare_command(const CommandLine& line);
/// Returns 0 even if a published claim does not hold: that is a finding.
int experiments_command(const CommandLine& line);

}  // namespace soden::sim
