#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "keys/identity.hpp"

namespace soden {

/// Writes `identity` to a new file with mode 0600, durably. With a passphrase it is encrypted. Throws Error,
/// and never overwrites.
void write_key_file(const std::filesystem::path& path, const Identity& identity,
                    const std::optional<std::string>& passphrase = {});

enum class KeyFileMode {
  must_be_private,  ///< A node's own key: refused if other users can read it.
  any,              ///< A copy being brought back, perhaps from a disk that has no modes.
};

/// Throws Error if the file is missing, damaged, of a newer format or too open, or the passphrase is wrong.
/// `passphrase` is called only if one is needed.
[[nodiscard]] Identity read_key_file(const std::filesystem::path& path, KeyFileMode mode,
                                     const std::function<std::string()>& passphrase = {});

/// Throws Error if the file cannot be read.
[[nodiscard]] bool is_protected_key_file(const std::filesystem::path& path);

}  // namespace soden
