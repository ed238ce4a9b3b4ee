#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace soden {

/// Puts the next bytes of a file at the front of the buffer and returns how many: at least one, or 0 at
/// the end, after which it is not called again. If the file is cut short it must throw, not return 0.
using ByteSource = std::function<std::size_t(std::span<char>)>;

/// Told of each further part of a file that is kept in memory, by its size. It may throw, to stop the
/// reading.
using OnHold = std::function<void(std::size_t bytes)>;

}  // namespace soden
