#pragma once

#include <optional>
#include <string>
#include <vector>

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

  bool absent = false;
  bool count = false;
  bool no_verify = false;
};

}  // namespace soden
