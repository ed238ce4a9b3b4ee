// Mapping and replacing filter files.

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "filter/container.hpp"
#include "filter/file.hpp"

namespace soden::filter {
namespace {

using Reason = FileError::Reason;

/// Turns a failed system call on one path into a FileError.
struct Attempt {
  Reason reason;
  const std::filesystem::path& path;

  [[noreturn]] void fail(const std::string& why) const {
    throw FileError{reason, (reason == Reason::unreadable ? "cannot read " : "cannot write ") +
                                path.string() + ": " + why};
  }
  template <typename Result>
  Result check(Result result) const {
    if (result < 0) fail(std::generic_category().message(errno));
    return result;
  }
};

class OpenFile {
 public:
  explicit OpenFile(int descriptor) : fd{descriptor} {}
  ~OpenFile() { ::close(fd); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  const int fd;
};

}  // namespace

AnyFilter open(const std::filesystem::path& path, Verify verify) {
  const Attempt reading{Reason::unreadable, path};
  // Without O_NONBLOCK a named pipe would wait for a writer before it could be refused.
  const OpenFile file{reading.check(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))};
  struct stat status {};
  reading.check(::fstat(file.fd, &status));
  if (!S_ISREG(status.st_mode)) reading.fail("it is not an ordinary file");

  const auto size = static_cast<std::size_t>(status.st_size);
  std::shared_ptr<void> mapping;
  if (size > 0) {
    // No swap is reserved, so a file larger than memory can be queried.
    void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.fd, 0);
    if (start == MAP_FAILED) reading.check(-1);
    mapping.reset(start, [size](void* mapped) { ::munmap(mapped, size); });
  }
  try {
    return adopt_file({static_cast<char*>(mapping.get()), size}, mapping, verify);
  } catch (const FileError& error) {
    throw FileError{error.reason(), path.string() + ": " + error.what()};
  }
}

void save(FilterRef filter, const std::filesystem::path& path) {
  const Attempt writing{Reason::unwritable, path};
  std::error_code problem;
  const std::filesystem::path target = weakly_canonical(absolute(path, problem), problem);
  if (problem) writing.fail(problem.message());
  struct stat old {};
  const bool replacing = ::stat(target.c_str(), &old) == 0;
  if (replacing && !S_ISREG(old.st_mode)) writing.fail("it is not an ordinary file");
  if (replacing) writing.check(::access(target.c_str(), W_OK));

  const OpenFile folder{
      writing.check(::open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))};
  const std::string draft = target.string() + ".partial-" + std::to_string(std::random_device{}());
  const OpenFile file{
      writing.check(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replacing ? 0600 : 0666))};
  try {
    write(filter, [&](std::string_view bytes) {
      while (!bytes.empty()) bytes.remove_prefix(writing.check(::write(file.fd, bytes.data(), bytes.size())));
    });
    if (replacing) {
      // Only some users may give a file away, and the rest then own the new one.
      [[maybe_unused]] const int given = ::fchown(file.fd, old.st_uid, old.st_gid);
      writing.check(::fchmod(file.fd, old.st_mode & 0777));
    }
    writing.check(::fsync(file.fd));
    writing.check(std::rename(draft.c_str(), target.c_str()));
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
  writing.check(::fsync(folder.fd));
}

}  // namespace soden::filter
