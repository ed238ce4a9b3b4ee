#include "filter/words.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>

#include <sys/mman.h>

namespace soden::filter {
namespace {

/// Below this, whole pages would waste too much, and a process may hold only so many mappings.
constexpr std::size_t min_mapped_bytes = 64 << 10;
constexpr std::size_t huge_page_bytes = 2 << 20;

std::shared_ptr<void> allocate_zeroed(std::size_t size) {
  static constexpr std::align_val_t alignment{cache_line_bytes};
  if (size < min_mapped_bytes) {
    return {std::memset(::operator new(size, alignment), 0, size),
            [](void* memory) { ::operator delete(memory, alignment); }};
  }
  // An MCBF's queries read only its first fifth, so that must start on a huge page. The slack is never
  // touched.
  const std::size_t slack = size >= huge_page_bytes ? huge_page_bytes : 0;
  std::size_t room = size + slack;
  void* const mapped = ::mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc{};
  void* start = mapped;
  if (slack > 0) std::align(huge_page_bytes, size, start, room);
#ifdef MADV_HUGEPAGE
  // Even an array smaller than a huge page gains, since the kernel joins neighbours with the same advice.
  ::madvise(start, size, MADV_HUGEPAGE);
#endif
  return {start, [mapped, whole = size + slack](void*) { ::munmap(mapped, whole); }};
}

}  // namespace

Words::Words(std::size_t size) : owner_{allocate_zeroed(size * sizeof(std::uint64_t))} {
  words_ = {static_cast<std::uint64_t*>(owner_.get()), size};
}

Words::Words(const Words& other) : Words{other.size()} { std::ranges::copy(other.words_, words_.begin()); }

void Words::require_size(std::size_t expected) const {
  if (size() != expected) throw std::invalid_argument{"an array is not of the size that its filter needs"};
}

Words& Words::operator|=(const Words& other) noexcept {
  for (std::size_t i = 0; i < size(); ++i) words_[i] |= other.words_[i];
  return *this;
}

bool Words::operator==(const Words& other) const noexcept { return std::ranges::equal(words_, other.words_); }

}  // namespace soden::filter
