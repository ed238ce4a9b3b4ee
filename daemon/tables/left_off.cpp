#include "daemon/tables/left_off.hpp"

#include <algorithm>

namespace soden {

LeftOff::Count& LeftOff::count_of(const Phrase& cause, std::uint64_t line) {
  const auto known = std::ranges::find(counts_, cause, &Count::cause);
  if (known != counts_.end()) return *known;
  return counts_.emplace_back(Count{.cause = cause, .first_line = line});
}

}  // namespace soden
