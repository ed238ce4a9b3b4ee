#include "daemon/server/memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include <malloc.h>
#include <sys/resource.h>

namespace soden {
namespace {

constexpr std::uint64_t kept_from_clients = 64 << 20;

/// From a line such as "VmData:  1024 kB".
std::optional<std::uint64_t> bytes_in(const char* file, std::string_view field) {
  std::ifstream lines{file};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(field)) return std::stoull(line.substr(field.size())) << 10;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> data_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_DATA, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

std::uint64_t data_size() { return bytes_in("/proc/self/status", "VmData:").value_or(0); }

/// The least that is set on this process's control group or one above it, in either version of those.
std::uint64_t group_limit() {
  std::uint64_t least = UINT64_MAX;
  const auto look = [&](const std::filesystem::path& root, std::filesystem::path group, const char* file) {
    for (;; group = group.parent_path()) {
      if (std::uint64_t limit = 0; std::ifstream{root / group / file} >> limit)
        least = std::min(least, limit);
      if (group.empty()) return;
    }
  };
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    const std::filesystem::path group =
        std::filesystem::path{line.substr(line.find('/') + 1)}.relative_path();
    if (line.starts_with("0::")) look("/sys/fs/cgroup", group, "memory.max");
    if (line.find(":memory:") != std::string::npos)
      look("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
  }
  return least;
}

}  // namespace

void tune_heap() {
  // Left to itself, glibc raises these as large buffers are freed, and then keeps an import's for good.
  ::mallopt(M_MMAP_THRESHOLD, 2 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 4 << 20);
  if (!data_limit()) return;
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

bool has_spare_memory(std::uint64_t bytes) {
  if (bytes > bytes_in("/proc/meminfo", "MemAvailable:").value_or(UINT64_MAX)) return false;
  // The store's pages count against a group too, but the kernel takes those back.
  if (bytes_in("/proc/self/status", "RssAnon:").value_or(0) + bytes > group_limit()) return false;
  const auto limit = data_limit();
  if (!limit) return true;
  const std::uint64_t needed = data_size() + bytes;
  return needed <= *limit || needed <= *limit + ::mallinfo2().fordblks;
}

std::uint64_t spare_memory_for_clients() {
  const auto limit = data_limit();
  return limit ? *limit - std::min(*limit, data_size() + kept_from_clients) : UINT64_MAX;
}

}  // namespace soden
