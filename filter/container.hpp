#pragma once

// The layout that all filter files share: a header of numbers, and arrays, with their checksums. Not
// installed.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "filter/file.hpp"

namespace soden::filter {

struct Container {
  std::uint64_t kind = 0;
  Key key;
  std::vector<std::uint64_t> numbers;
  /// They view the filter that is being written, or the file that is being read.
  std::vector<std::span<std::uint64_t>> arrays;

  void write(const std::function<void(std::string_view)>& sink) const;
  /// `file` starts on a cache line. A big-endian machine turns its words round in place. Throws FileError.
  [[nodiscard]] static Container read(std::span<char> file, Verify verify);
};

/// The filter in `file`, which `owner` keeps alive. Throws FileError.
[[nodiscard]] AnyFilter adopt_file(std::span<char> file, const std::shared_ptr<void>& owner, Verify verify);

[[noreturn]] void refuse_damage(const std::string& how);

}  // namespace soden::filter
