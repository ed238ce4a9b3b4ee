#include "daemon/runtime/new_file.hpp"

#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>

#include "keys/error.hpp"

namespace soden {

NewFile::NewFile(std::filesystem::path path) : path_{std::move(path)} {
  std::error_code missing;
  const auto existing = std::filesystem::status(path_, missing);
  if (exists(existing) && !is_regular_file(existing)) {
    throw Error{"file_unwritable", fmt::format("{} is not an ordinary file", path_.string()), "name a file"};
  }
  if (exists(existing)) path_ = std::filesystem::canonical(path_);  // A link stays a link.
  draft_ = path_.string() + ".partial-XXXXXX";
  file_ = FileDescriptor{::mkostemp(draft_.data(), O_CLOEXEC)};
  if (!file_) fail();
}

NewFile::~NewFile() {
  if (file_) ::unlink(draft_.c_str());
}

void NewFile::write(std::string_view bytes) {
  // A node's commits would wait behind one large sync on the same disk.
  constexpr std::size_t bytes_per_sync = 16 << 20;
  if ((unsynced_ += bytes.size()) >= bytes_per_sync) {
    if (::fdatasync(file_.get()) != 0) fail();
    unsynced_ = 0;
  }
  while (!bytes.empty()) {
    const auto written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) fail();
    bytes.remove_prefix(written);
  }
}

void NewFile::commit() {
  if (::fsync(file_.get()) != 0 || std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  file_ = FileDescriptor{};
  if (!sync_folder(std::filesystem::absolute(path_).parent_path())) fail();
}

void NewFile::fail() const {
  throw Error{"file_unwritable", fmt::format("cannot write {}: {}", path_.string(), errno_text()),
              "check the path, the folder's permissions and its free space"};
}

bool sync_folder(const std::filesystem::path& folder) {
  const FileDescriptor opened{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  return opened && ::fsync(opened.get()) == 0;
}

}  // namespace soden
