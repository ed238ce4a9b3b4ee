#pragma once

#include <cstdint>

#include "daemon/cli/filter/arguments.hpp"
#include "filter/file.hpp"

namespace soden::filter_command {

/// Adds the lines that the options name, and returns how many entries they gave. Throws Error.
std::uint64_t add_lines(const FilterArguments& options, filter::AnyFilter& any);

}  // namespace soden::filter_command
