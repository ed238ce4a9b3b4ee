#pragma once

#include <optional>

#include "daemon/tables/options.hpp"
#include "daemon/tables/row.hpp"
#include "keys/error.hpp"

namespace soden {

/// What a person needs to see of a file to choose its sheet and say what its columns are.
struct Outline {
  /// The visible ones.
  std::vector<std::string> sheets;
  /// The first that hold anything, with no meaning given them.
  std::vector<std::vector<std::string>> rows;
  /// With a `problem` there may be no columns.
  Layout layout;
  /// Why the file cannot be read under these options, as far as its start shows.
  std::optional<Error> problem;
};

/// Reads only as far as it takes to know the layout. Throws what the source throws.
[[nodiscard]] Outline outline_of(ByteSource source, FileOptions options);

}  // namespace soden
