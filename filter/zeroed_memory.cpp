#include "filter/zeroed_memory.hpp"

#include <cstring>
#include <new>

#include <sys/mman.h>

namespace soden::filter {
namespace {

/// Below this, whole pages would waste too much, and a process may hold only so many mappings.
constexpr std::size_t min_mapped_bytes = 64 << 10;

}  // namespace

ZeroedMemory allocate_zeroed(std::size_t size) {
  if (size < min_mapped_bytes) {
    return {std::memset(::operator new (size, std::align_val_t{cache_line_bytes}), 0, size), {size}};
  }
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc{};
#ifdef MADV_HUGEPAGE
  // Even an array smaller than a huge page gains, since the kernel joins neighbours with the same advice.
  ::madvise(memory, size, MADV_HUGEPAGE);
#endif
  return {memory, {size}};
}

void ReleaseMemory::operator()(void* memory) const noexcept {
  if (size < min_mapped_bytes) {
    ::operator delete (memory, std::align_val_t{cache_line_bytes});
  } else {
    ::munmap(memory, size);
  }
}

}  // namespace soden::filter
