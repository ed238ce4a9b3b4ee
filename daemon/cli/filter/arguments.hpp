#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/cli/command.hpp"

namespace soden {

/// The command line of `soden filter`, as typed.
struct FilterArguments {
  /// The filter that is read or changed.
  std::string path;
  /// The filters that are combined with it.
  std::vector<std::string> others;
  std::string out;

  /// Files of lines, where `-` is standard input, and lines given as options.
  std::vector<std::string> files;
  std::vector<std::string> entries;
  std::string encoding;

  std::optional<std::string> items;
  std::string rate = "0.001";
  std::optional<std::string> key;
  std::vector<std::string> costs;
  bool removable = false;
  std::string kind;
  std::optional<std::string> arrays;
  std::optional<std::string> attributes;

  bool absent = false;
  bool count = false;
  bool no_verify = false;
};
inline FilterArguments filter_arguments;

namespace filter_command {

// What several of its commands take.
Syntax on_filter(Syntax syntax);
Syntax writing(Syntax syntax);
Syntax reading_lines(Syntax syntax);
Syntax with_rate(Syntax syntax);

/// Throws the exception in hand again, as an Error if it is the library's.
[[noreturn]] void rethrow_with_remedy();

template <Run run>
int with_remedies(const Arguments& arguments) {
  try {
    return run(arguments);
  } catch (const std::exception&) {
    rethrow_with_remedy();
  }
}

}  // namespace filter_command
}  // namespace soden
