#pragma once

#include <filesystem>

#include "keys/identity.hpp"

namespace soden {

/// Writes `identity` to a new file with mode 0600, durably. Throws Error, and never overwrites.
void write_key_file(const std::filesystem::path& path, const Identity& identity);

enum class KeyFileMode {
  must_be_private,  ///< A node's own key: refused if other users can read it.
  any,              ///< A copy being brought back, perhaps from a disk that has no modes.
};

/// Throws Error if the file is missing, damaged, of a newer format or too open.
[[nodiscard]] Identity read_key_file(const std::filesystem::path& path, KeyFileMode mode);

}  // namespace soden
