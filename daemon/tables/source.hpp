#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace soden {

/// Puts the next bytes of a file at the front of the buffer and returns how many: at least one, or 0 at
/// the end, after which it is not called again. If the file is cut short it must throw, not return 0.
using ByteSource = std::function<std::size_t(std::span<char>)>;

/// Serves `bytes`, which must outlive the source.
inline ByteSource source_of(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable {
    const std::size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
}

}  // namespace soden
