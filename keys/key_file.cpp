#include "keys/key_file.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keys/descriptor.hpp"
#include "keys/error.hpp"

namespace soden {
namespace {

// The file is one line: a prefix, and then its content in hex. docs/formats.md gives both layouts.
constexpr std::string_view key_family = "soden-secret-key-";
constexpr std::string_view plain_prefix = "soden-secret-key-1:";
constexpr std::string_view protected_prefix = "soden-secret-key-2:";

/// Room for a key file's text or content, wiped when it goes.
struct KeyBuffer : std::array<std::uint8_t, 512> {
  ~KeyBuffer() { wipe(*this); }
  char* text() { return reinterpret_cast<char*>(data()); }
  void append(ByteView bytes) { used = std::ranges::copy(bytes, begin() + used).out - begin(); }
  [[nodiscard]] ByteView view() const { return {data(), used}; }

  std::size_t used = 0;
};

/// How a passphrase becomes a key, by Argon2id. A protected file starts with it.
struct Stretching {
  std::array<std::uint8_t, crypto_pwhash_SALTBYTES> salt{};
  std::uint8_t passes = 3;
  std::uint8_t memory_bits = 28;

  [[nodiscard]] ByteView bytes() const { return {reinterpret_cast<const std::uint8_t*>(this), sizeof *this}; }
  /// A damaged file must not ask for hours, or for all the memory.
  [[nodiscard]] bool is_sane() const {
    return passes >= 1 && passes <= 16 && memory_bits >= 13 && memory_bits <= 30;
  }

  [[nodiscard]] SecretKey key_for(const std::string& passphrase) const {
    KeyBuffer key{};
    if (sodium_init() < 0 ||
        crypto_pwhash(key.data(), SecretKey::size, passphrase.data(), passphrase.size(), salt.data(), passes,
                      std::size_t{1} << memory_bits, crypto_pwhash_ALG_ARGON2ID13) != 0) {
      throw Error{"key_unreadable", "there is not enough memory to use the passphrase",
                  fmt::format("free {} MB", 1 << memory_bits >> 20)};
    }
    return SecretKey{ByteView{key.data(), SecretKey::size}};
  }
};

struct KeyFile {
  bool is_protected = false;
  KeyBuffer content{};
};

KeyFile load(const std::filesystem::path& path, KeyFileMode mode) {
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
  KeyFile loaded{text.starts_with(protected_prefix)};
  if (!text.empty() && !loaded.is_protected && !text.starts_with(plain_prefix)) {
    throw Error{"key_format", fmt::format("{} was written by a newer soden", path.string()), "upgrade soden"};
  }
  text.remove_prefix(std::min(plain_prefix.size(), text.size()));
  KeyBuffer& content = loaded.content;
  if (sodium_hex2bin(content.data(), content.size(), text.data(), text.size(), " \t\r\n", &content.used,
                     nullptr) != 0)
    content.used = 0;
  return loaded;
}

/// The public key follows the seed, and so shows whether it is damaged.
std::optional<Identity> identity_in(ByteView content) {
  if (content.size() != SecretKey::size + sizeof(PublicKey)) return std::nullopt;
  Identity identity{SecretKey{content.first(SecretKey::size)}};
  if (!std::ranges::equal(identity.public_key().bytes, content.subspan(SecretKey::size))) return std::nullopt;
  return identity;
}

std::optional<Identity> unlock(ByteView content, const std::filesystem::path& path,
                               const std::function<std::string()>& passphrase) {
  Stretching stretching;
  if (content.size() < sizeof stretching) return std::nullopt;
  std::copy_n(content.data(), sizeof stretching, reinterpret_cast<std::uint8_t*>(&stretching));
  if (!stretching.is_sane()) return std::nullopt;
  const auto seed =
      passphrase ? stretching.key_for(passphrase()).unwrap(content.subspan(sizeof stretching)) : std::nullopt;
  if (seed) return Identity{*seed};
  throw Error{"wrong_passphrase", fmt::format("the passphrase does not open {}", path.string()),
              "try again; if it is surely right, use your copy of the key"};
}

}  // namespace

void write_key_file(const std::filesystem::path& path, const Identity& identity,
                    const std::optional<std::string>& passphrase) {
  KeyBuffer content{};
  if (passphrase) {
    Stretching stretching;
    system_random().fill(stretching.salt);
    content.append(stretching.bytes());
    content.append(stretching.key_for(*passphrase).wrap(identity.seed(), system_random()));
  } else {
    content.append(identity.seed().reveal());
    content.append(identity.public_key().bytes);
  }
  KeyBuffer line{};
  line.append(bytes_of(passphrase ? protected_prefix : plain_prefix));
  sodium_bin2hex(line.text() + line.used, line.size() - line.used, content.data(), content.used);
  line.used += 2 * content.used;
  line.append(bytes_of("\n"));

  const FileDescriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file && errno == EEXIST) {
    throw Error{"key_exists", fmt::format("{} already exists, and a key is never overwritten", path.string()),
                "use another folder, or move the key away if it is truly unwanted"};
  }
  const FileDescriptor folder{
      ::open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file || ::write(file.get(), line.data(), line.used) != std::ssize(line.view()) ||
      ::fsync(file.get()) != 0 || ::fsync(folder.get()) != 0) {
    const std::string cause = fmt::format("cannot write {}: {}", path.string(), errno_text());
    if (file) ::unlink(path.c_str());
    throw Error{"key_unwritable", cause, "check the folder's permissions and free space"};
  }
}

Identity read_key_file(const std::filesystem::path& path, KeyFileMode mode,
                       const std::function<std::string()>& passphrase) {
  const KeyFile file = load(path, mode);
  if (auto identity = file.is_protected ? unlock(file.content.view(), path, passphrase)
                                        : identity_in(file.content.view()))
    return std::move(*identity);
  throw Error{"key_damaged", fmt::format("{} is damaged or is not a soden key", path.string()),
              "use your copy of identity.key"};
}

bool is_protected_key_file(const std::filesystem::path& path) {
  return load(path, KeyFileMode::any).is_protected;
}

}  // namespace soden
