// libFuzzer's way in. SODEN_FUZZ_TARGET names the target; without it the program lists them. If
// SODEN_FUZZ_SEEDS names a folder, the target's seeds are written there first.

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "tests/fuzz/target.hpp"

namespace {

soden::fuzz::Target chosen;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const auto targets = soden::fuzz::all_targets();
  const char* name = std::getenv("SODEN_FUZZ_TARGET");
  const auto found = std::ranges::find(targets, name != nullptr ? name : "", &soden::fuzz::Target::name);
  if (found == targets.end()) {
    if (name != nullptr) fmt::print("There is no target {}. There are:\n", name);
    for (const auto& target : targets) fmt::print("{}\n", target.name);
    std::exit(name != nullptr ? 2 : 0);
  }
  chosen = *found;
  if (const char* folder = std::getenv("SODEN_FUZZ_SEEDS")) {
    unsigned number = 0;
    for (const soden::Bytes& seed : chosen.seeds()) {
      std::ofstream{fmt::format("{}/seed-{}", folder, ++number), std::ios::binary} << soden::text_of(seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen.run({data, size});
  return 0;
}
