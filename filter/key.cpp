#include "filter/key.hpp"

// Compiled in, so that users of the library need not link xxHash.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace soden::filter {

std::uint64_t Key::mark(std::string_view entry) const noexcept {
  return XXH3_64bits_withSeed(entry.data(), entry.size(), seed);
}

}  // namespace soden::filter
