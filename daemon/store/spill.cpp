#include "daemon/store/spill.hpp"

#include <mutex>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include "daemon/store/store.hpp"
#include "keys/descriptor.hpp"
#include "keys/error.hpp"

namespace soden {
namespace {

/// A smaller array is not worth a file, or the lock.
constexpr std::size_t least_spilt_bytes = 64 << 10;
constexpr std::size_t max_heap_bytes = 64 << 20;

struct Spill {
  std::filesystem::path folder;
  std::mutex mutex;
  std::size_t heap_bytes = 0;
  std::set<void*> mapped;
};

Spill& spill() {
  static Spill state;
  return state;
}

void* map_unnamed_file(const std::filesystem::path& folder, std::size_t bytes) {
  const auto refuse = [&](const std::string& why) {
    return Error{
        "too_large",
        fmt::format("this job needs more room in {} than the node can spare ({})", folder.string(), why),
        "free some of that disk, or split the file"};
  };
  std::error_code unknown;
  if (std::filesystem::space(folder, unknown).available < bytes + disk_kept_for_store)
    throw refuse("the disk is nearly full");
  const FileDescriptor file{::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)};
  // Touching a hole on a full disk would raise SIGBUS.
  if (!file || (errno = ::posix_fallocate(file.get(), 0, static_cast<off_t>(bytes))) != 0)
    throw refuse(errno_text());
  void* const memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) throw refuse(errno_text());
  return memory;
}

}  // namespace

void spill_into(const std::filesystem::path& folder) { spill().folder = folder; }

void* allocate_spillable(std::size_t bytes) {
  if (bytes < least_spilt_bytes) return ::operator new(bytes);
  auto& [folder, mutex, heap_bytes, mapped] = spill();
  const std::lock_guard lock{mutex};
  if (!folder.empty() && heap_bytes + bytes > max_heap_bytes)
    return *mapped.insert(map_unnamed_file(folder, bytes)).first;
  void* const memory = ::operator new(bytes);
  heap_bytes += bytes;
  return memory;
}

void free_spillable(void* memory, std::size_t bytes) noexcept {
  bool is_mapped = false;
  if (bytes >= least_spilt_bytes) {
    const std::lock_guard lock{spill().mutex};
    is_mapped = spill().mapped.erase(memory) > 0;
    if (!is_mapped) spill().heap_bytes -= bytes;
  }
  is_mapped ? void(::munmap(memory, bytes)) : ::operator delete(memory);
}

}  // namespace soden
