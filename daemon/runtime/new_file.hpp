#pragma once

#include <filesystem>
#include <string_view>

#include "keys/descriptor.hpp"

namespace soden {

/// A file that only its owner can read, and that appears whole or not at all. Failures throw Error
/// `file_unwritable`.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path path);
  ~NewFile();
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;

  void write(std::string_view bytes);
  /// Durably replaces whatever has the name.
  void commit();

  /// Where the bytes are until then.
  [[nodiscard]] const std::string& draft_path() const { return draft_; }

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::string draft_;
  FileDescriptor file_;
  std::size_t unsynced_ = 0;
};

/// Makes the names in a folder durable. False, with errno set, if it cannot.
[[nodiscard]] bool sync_folder(const std::filesystem::path& folder);

}  // namespace soden
