#include "daemon/runtime/backup.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

#include <boost/endian/buffers.hpp>
#include <fmt/format.h>
#include <sodium.h>

#include "daemon/replica/layout.hpp"
#include "daemon/store/lmdb_store.hpp"
#include "keys/error.hpp"
#include "keys/key_file.hpp"

namespace soden {
namespace {

using U32 = boost::endian::little_uint32_buf_t;
using U64 = boost::endian::little_uint64_buf_t;

constexpr std::string_view backup_magic = "soden-backup";
constexpr std::size_t usual_frame = 1 << 20;
constexpr std::size_t max_frame = 64 << 20;
constexpr std::size_t bytes_per_commit = 32 << 20;
constexpr std::size_t frame_overhead = crypto_secretstream_xchacha20poly1305_ABYTES;

// These hold only bytes, so they have no padding.
struct BackupHeader {
  std::array<char, backup_magic.size()> magic;
  U32 format;
  PublicKey owner;
  std::array<std::uint8_t, crypto_secretstream_xchacha20poly1305_HEADERBYTES> stream;
};
struct TableHeader {
  std::uint8_t kind;
  U32 index;
};
struct RowHeader {
  U64 key;
  U32 length;
};

template <class Plain>
std::span<std::uint8_t> raw(Plain& plain) {
  static_assert(alignof(Plain) == 1);
  return {reinterpret_cast<std::uint8_t*>(&plain), sizeof plain};
}

struct StreamState : crypto_secretstream_xchacha20poly1305_state {
  ~StreamState() { sodium_memzero(this, sizeof *this); }
};

SecretKey backup_key(const Identity& identity) { return identity.seed().derive("soden backup"); }

bool holds_listings(Table rows) { return rows.index != table::branch && rows == table::listings(rows.index); }

class FrameWriter {
 public:
  FrameWriter(NewFile& file, const Identity& identity) : file_{file} {
    BackupHeader header{.format = U32{backup_format}, .owner = identity.public_key()};
    std::ranges::copy(backup_magic, header.magic.begin());
    crypto_secretstream_xchacha20poly1305_init_push(&state_, header.stream.data(),
                                                    backup_key(identity).reveal().data());
    context_ = copy_of(raw(header));
    put(context_);
  }

  void write(ByteView plain, std::uint8_t tag = crypto_secretstream_xchacha20poly1305_TAG_MESSAGE) {
    if (plain.size() > max_frame) throw_damaged("a row is larger than any that soden writes");
    sealed_.resize(plain.size() + frame_overhead);
    crypto_secretstream_xchacha20poly1305_push(&state_, sealed_.data(), nullptr, plain.data(), plain.size(),
                                               context_.data(), context_.size(), tag);
    context_.clear();
    U32 length{static_cast<std::uint32_t>(plain.size())};
    put(raw(length));
    put(sealed_);
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  void put(ByteView bytes) {
    file_.write(text_of(bytes));
    size_ += bytes.size();
  }

  NewFile& file_;
  StreamState state_{};
  Bytes context_;
  Bytes sealed_;
  std::uint64_t size_ = 0;
};

class FrameReader {
 public:
  FrameReader(const std::filesystem::path& path, const Identity& identity)
      : name_{path.string()}, file_{path, std::ios::binary} {
    if (!file_) {
      throw Error{"file_unreadable", fmt::format("cannot read {}: {}", name_, errno_text()),
                  "check the path"};
    }
    BackupHeader header{};
    file_.read(header.magic.data(), header.magic.size());
    if (!std::ranges::equal(header.magic, backup_magic)) {
      throw Error{"not_a_backup", fmt::format("{} is not a soden backup", name_),
                  "name a file that `soden backup` wrote"};
    }
    size_ = header.magic.size();
    take(raw(header.format));
    if (header.format.value() > backup_format) {
      throw Error{"backup_format", fmt::format("{} was written by a newer soden", name_), "upgrade soden"};
    }
    take(header.owner.bytes);
    take(header.stream);
    if (header.owner != identity.public_key()) {
      throw Error{"wrong_key",
                  fmt::format("{} was made with the key {}, and this key is {}", name_,
                              header.owner.fingerprint(), identity.public_key().fingerprint()),
                  "give --keys the identity.key that the node had then"};
    }
    crypto_secretstream_xchacha20poly1305_init_pull(&state_, header.stream.data(),
                                                    backup_key(identity).reveal().data());
    context_ = copy_of(raw(header));
  }

  /// False at the last frame.
  bool read(Bytes& plain) {
    U32 length{};
    take(raw(length));
    if (length.value() > max_frame) refuse("is damaged");
    sealed_.resize(length.value() + frame_overhead);
    take(sealed_);
    plain.resize(length.value());
    std::uint8_t tag = 0;
    if (crypto_secretstream_xchacha20poly1305_pull(&state_, plain.data(), nullptr, &tag, sealed_.data(),
                                                   sealed_.size(), context_.data(), context_.size()) != 0) {
      refuse("is damaged");
    }
    context_.clear();
    return tag != crypto_secretstream_xchacha20poly1305_TAG_FINAL;
  }

  /// Takes `size` bytes off the front of a frame.
  ByteView split(ByteView& frame, std::size_t size) const {
    if (frame.size() < size) refuse("is damaged");
    return std::exchange(frame, frame.subspan(size)).first(size);
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error{"backup_damaged", fmt::format("the backup {} {}", name_, problem),
                "use another copy, or recover from the key alone with `soden init --keys` and `soden join`"};
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  void take(std::span<std::uint8_t> out) {
    if (!file_.read(reinterpret_cast<char*>(out.data()), static_cast<std::streamsize>(out.size()))) {
      refuse("is cut short");
    }
    size_ += out.size();
  }

  std::string name_;
  std::ifstream file_;
  StreamState state_{};
  Bytes context_;
  Bytes sealed_;
  std::uint64_t size_ = 0;
};

/// Returns the number of rows.
std::uint64_t dump_table(Snapshot& snapshot, Table rows, FrameWriter& out) {
  TableHeader header{rows.kind, U32{rows.index}};
  Bytes frame = copy_of(raw(header));
  std::uint64_t count = 0;
  snapshot.scan(rows, 0, std::numeric_limits<std::uint64_t>::max(), [&](std::uint64_t key, ByteView value) {
    if (value.size() > max_frame) throw_damaged("a row is larger than any that soden writes");
    if (frame.size() >= usual_frame) {
      out.write(frame);
      frame.resize(sizeof header);
    }
    RowHeader row{U64{key}, U32{static_cast<std::uint32_t>(value.size())}};
    frame.insert(frame.end(), raw(row).begin(), raw(row).end());
    frame.insert(frame.end(), value.begin(), value.end());
    ++count;
    return true;
  });
  out.write(frame);
  return count;
}

/// Returns the number of listings.
std::uint64_t load_tables(FrameReader& in, Store& store) {
  std::uint64_t listings = 0;
  auto transaction = store.write();
  std::uint64_t committed = 0;
  for (Bytes frame; in.read(frame);) {
    ByteView rest = frame;
    TableHeader header{};
    std::ranges::copy(in.split(rest, sizeof header), raw(header).begin());
    const Table rows{header.kind, header.index.value()};
    if (!rows.is_valid()) in.refuse("is damaged");
    while (!rest.empty()) {
      RowHeader row{};
      std::ranges::copy(in.split(rest, sizeof row), raw(row).begin());
      transaction->put(rows, row.key.value(), in.split(rest, row.length.value()));
      if (holds_listings(rows)) ++listings;
    }
    if (in.size() - committed < bytes_per_commit) continue;
    transaction->commit();
    transaction.reset();
    transaction = store.write();
    committed = in.size();
  }
  transaction->commit();
  return listings;
}

}  // namespace

void require_backup_place(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return;
  std::string start(backup_magic.size(), '\0');
  const auto size = std::ifstream{path}.read(start.data(), backup_magic.size()).gcount();
  if (start == backup_magic || (size == 0 && std::filesystem::is_empty(path))) return;
  throw Error{"already_exists", fmt::format("{} exists and is not a soden backup", path.string()),
              "name another file"};
}

BackupSummary write_backup(const Folder& folder, NewFile& file) {
  const std::string config = folder.config_text();
  const auto store = folder.read_whole_store();
  (void)load_roster(*store);  // A store that could not be restored must not replace a good backup.

  FrameWriter out{file, folder.identity()};
  out.write(bytes_of(config));
  BackupSummary summary;
  const auto snapshot = store->read();
  for (const Table rows : snapshot->tables()) {
    const std::uint64_t count = dump_table(*snapshot, rows, out);
    if (holds_listings(rows)) summary.listings += count;
  }
  out.write({}, crypto_secretstream_xchacha20poly1305_TAG_FINAL);
  file.commit();
  summary.bytes = out.size();
  return summary;
}

BackupSummary restore_backup(const std::filesystem::path& backup, const Identity& identity,
                             const std::optional<std::string>& passphrase, const Folder& folder, bool alone) {
  FrameReader in{backup, identity};
  Bytes config;
  if (!in.read(config)) in.refuse("is damaged");

  Staging staging{folder.path()};
  const Folder aside{staging.path()};
  if (folder.has_store()) {
    throw Error{"already_exists", fmt::format("{} already has a store", folder.path().string()),
                fmt::format("restore into a new folder, or move {} away", folder.store_folder().string())};
  }
  if (!std::filesystem::exists(folder.key_in_use())) {
    write_key_file(aside.key_file(), identity, passphrase);
  } else if (folder.identity().public_key() != identity.public_key()) {
    throw Error{"wrong_key", fmt::format("{} belongs to a node with another key", folder.path().string()),
                "restore into a new folder"};
  }
  if (!std::filesystem::exists(folder.config_file())) {
    NewFile file{aside.config_file()};
    file.write(text_of(config));
    file.commit();
  }

  BackupSummary summary;
  {
    const auto store = open_lmdb_store(aside.store_folder(), StoreAccess::read_write);
    summary.listings = load_tables(in, *store);
    require_store_format(*store);
    mark_restored(*store);
    if (alone) mark_alone(*store);
  }
  summary.bytes = in.size();
  ::rmdir(folder.store_folder().c_str());  // One that was emptied rather than moved.
  staging.commit();
  return summary;
}

}  // namespace soden
