#include "keys/key_file.hpp"

#include <array>
#include <cstdio>
#include <memory>

#include <fcntl.h>
#include <fmt/format.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keys/descriptor.hpp"
#include "keys/error.hpp"

namespace soden {
namespace {

// The file is one line: this prefix, then in hex the seed and the public key, which shows a damaged seed.
constexpr std::string_view key_family = "soden-secret-key-";
constexpr std::string_view key_prefix = "soden-secret-key-1:";
constexpr std::size_t key_bytes = SecretKey::size + sizeof(PublicKey);

/// Room for a key file's text or content, wiped when it goes.
struct KeyBuffer : std::array<std::uint8_t, 512> {
  ~KeyBuffer() { wipe(*this); }
  char* text() { return reinterpret_cast<char*>(data()); }
};

}  // namespace

void write_key_file(const std::filesystem::path& path, const Identity& identity) {
  KeyBuffer content{};
  std::ranges::copy(identity.public_key().bytes,
                    std::ranges::copy(identity.seed().reveal(), content.begin()).out);
  KeyBuffer line{};
  key_prefix.copy(line.text(), key_prefix.size());
  sodium_bin2hex(line.text() + key_prefix.size(), line.size() - key_prefix.size(), content.data(), key_bytes);
  constexpr std::size_t length = key_prefix.size() + 2 * key_bytes + 1;
  line[length - 1] = '\n';

  const FileDescriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file && errno == EEXIST) {
    throw Error{"key_exists", fmt::format("{} already exists, and a key is never overwritten", path.string()),
                "use another folder, or move the key away if it is truly unwanted"};
  }
  const FileDescriptor folder{
      ::open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file || ::write(file.get(), line.data(), length) != length || ::fsync(file.get()) != 0 ||
      ::fsync(folder.get()) != 0) {
    const std::string cause = fmt::format("cannot write {}: {}", path.string(), errno_text());
    if (file) ::unlink(path.c_str());
    throw Error{"key_unwritable", cause, "check the folder's permissions and free space"};
  }
}

Identity read_key_file(const std::filesystem::path& path, KeyFileMode mode) {
  const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  KeyBuffer line{};
  struct stat status {};
  const auto length = !file ? -1 : ::read(file.get(), line.data(), line.size());
  if (length < 0 || ::fstat(file.get(), &status) != 0) {
    throw Error{"key_unreadable", fmt::format("cannot read the key {}: {}", path.string(), errno_text()),
                "check the path, or put your copy of the key there"};
  }
  if (mode == KeyFileMode::must_be_private && (status.st_mode & 077) != 0) {
    throw Error{
        "key_exposed",
        fmt::format("secret key {} is open to other users (mode {:04o})", path.string(),
                    status.st_mode & 0777),
        fmt::format("run `chmod 600 {}`, and replace the key if anyone may have read it", path.string())};
  }

  std::string_view text{line.text(), static_cast<std::size_t>(length)};
  // A copy that passed through an editor may have gained a byte-order mark or a blank line.
  text.remove_prefix(std::min(text.find(key_family), text.size()));
  if (!text.empty() && !text.starts_with(key_prefix)) {
    throw Error{"key_format", fmt::format("{} was written by a newer soden", path.string()), "upgrade soden"};
  }
  text.remove_prefix(std::min(key_prefix.size(), text.size()));
  KeyBuffer content{};
  std::size_t size = 0;
  if (sodium_hex2bin(content.data(), content.size(), text.data(), text.size(), " \t\r\n", &size, nullptr) ==
          0 &&
      size == key_bytes) {
    Identity identity{SecretKey{ByteView{content.data(), SecretKey::size}}};
    if (sodium_memcmp(identity.public_key().bytes.data(), &content[SecretKey::size], sizeof(PublicKey)) ==
        0) {
      return identity;
    }
  }
  throw Error{"key_damaged", fmt::format("{} is damaged or is not a soden key", path.string()),
              "use your copy of identity.key"};
}

}  // namespace soden
