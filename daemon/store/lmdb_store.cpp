#include "daemon/store/lmdb_store.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <vector>

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/lmdb_file.hpp"
#include "daemon/store/lmdb_transaction.hpp"
#include "daemon/store/packed_store.hpp"
#include "keys/descriptor.hpp"
#include "keys/error.hpp"

namespace soden {
namespace lmdb {
namespace {

namespace fs = std::filesystem;

// Address space, not memory or disk. ThreadSanitizer leaves a process little of it.
#if defined(__SANITIZE_THREAD__)
constexpr std::size_t map_bytes = std::size_t{16} << 30;
#elif defined(__has_feature)
constexpr std::size_t map_bytes = std::size_t{__has_feature(thread_sanitizer) ? 16 : 256} << 30;
#else
constexpr std::size_t map_bytes = std::size_t{256} << 30;
#endif
constexpr unsigned max_snapshots = 1000;
/// Room for a header, and a cache line for each snapshot.
constexpr off_t lock_file_bytes = 64 << 10;
constexpr mode_t file_mode = 0600;

/// Opens a file just for `action`, which returns an errno code, as this does.
int with_file(const fs::path& path, int flags, const auto& action) {
  const int file = ::open(path.c_str(), flags | O_CLOEXEC, file_mode);
  if (file < 0) return errno;
  const int code = action(file);
  ::close(file);
  return code;
}

int sync_path(const fs::path& path) {
  return with_file(path, O_RDONLY, [](int file) { return ::fsync(file) == 0 ? 0 : errno; });
}

/// Makes a folder and its missing parents. Returns an errno code.
int make_folder(const fs::path& folder, bool durably) {
  if (::access(folder.c_str(), F_OK) == 0) return 0;
  if (const int code = make_folder(folder.parent_path(), durably); code != 0) return code;
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) return errno;
  return durably ? sync_path(folder.parent_path()) : 0;
}

Env open_env(const fs::path& path, unsigned flags, const fs::path& folder) {
  MDB_env* created = nullptr;
  check(mdb_env_create(&created), folder);
  Env env{created};
  check(mdb_env_set_mapsize(env.get(), map_bytes), folder);
  check(mdb_env_set_maxdbs(env.get(), Handles::capacity), folder);
  check(mdb_env_set_maxreaders(env.get(), max_snapshots), folder);
  check(mdb_env_open(env.get(), path.c_str(), flags | MDB_NOTLS, file_mode), folder);
  return env;
}

/// The data file appears whole or not at all, so an empty one is damage and never a crash at first start.
void create_data_file(const fs::path& folder, bool durably) {
  const fs::path draft = folder / "data.new";
  check(make_folder(fs::absolute(folder), durably), folder);
  ::unlink(draft.c_str());
  open_env(draft, MDB_NOSUBDIR | MDB_NOLOCK, folder).reset();
  if (durably) check(sync_path(draft), folder);
  if (::rename(draft.c_str(), (folder / "data.mdb").c_str()) != 0) fail(errno, folder);
  if (durably) check(sync_path(folder), folder);
}

bool is_read_only(StoreAccess access) {
  return access == StoreAccess::read_only || access == StoreAccess::copy;
}

/// The copy has no name, so nothing can leave it behind. Returns `original` if none can be made.
Env copy_if_room(Env original, const fs::path& folder) {
  std::error_code unknown;
  const std::uintmax_t room = fs::space(folder, unknown).available;
  if (unknown || room < lmdb_store_bytes(folder) + disk_kept_for_store) return original;
  const FileDescriptor file{::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, file_mode)};
  const fs::path name = fmt::format("/proc/self/fd/{}", file.get());
  if (!file || ::access(name.c_str(), R_OK) != 0 || mdb_env_copyfd(original.get(), file.get()) != MDB_SUCCESS)
    return original;
  return open_env(name, MDB_RDONLY | MDB_NOSUBDIR | MDB_NOLOCK, folder);
}

Env open_folder(const fs::path& folder, StoreAccess access) {
  const fs::path data = folder / "data.mdb";
  if (::access(data.c_str(), R_OK) != 0) {
    if (errno != ENOENT) fail(errno, folder);
    if (is_read_only(access)) {
      throw Error{"store_missing", "there is no store in " + folder.string(),
                  "check the folder's name; a node makes its store when it first runs"};
    }
    create_data_file(folder, access == StoreAccess::read_write);
  }
  if (!is_whole_lmdb_file(data)) fail(MDB_INVALID, folder);
  if (access == StoreAccess::read_only) return open_env(folder, MDB_RDONLY, folder);
  if (access == StoreAccess::copy) return copy_if_room(open_env(folder, MDB_RDONLY, folder), folder);

  // LMDB would leave holes in the lock file, and touching one on a full disk raises SIGBUS.
  const auto reserve = [](int file) { return ::posix_fallocate(file, 0, lock_file_bytes); };
  check(with_file(folder / "lock.mdb", O_RDWR | O_CREAT, reserve), folder);
  return open_env(folder, access == StoreAccess::scratch ? MDB_NOSYNC : 0, folder);
}

class LmdbStore final : public Store {
 public:
  LmdbStore(fs::path folder, StoreAccess access)
      : folder_{std::move(folder)}, read_only_{is_read_only(access)}, env_{open_folder(folder_, access)} {
    idle_.reserve(max_snapshots);
    clear_dead_readers();
    learn_tables(begin(MDB_RDONLY));
  }

  std::unique_ptr<Snapshot> read() const override {
    return std::make_unique<Reader>(*this, read_only_ ? begin_beside_other_writer() : reuse_or_begin());
  }

  std::unique_ptr<Transaction> write() override {
    assert(!writing_);
    clear_dead_readers();
    return std::make_unique<Writing>(begin(0), handles_, folder_, writing_);
  }

 private:
  class Reader final : public Reading<Snapshot> {
   public:
    Reader(const LmdbStore& store, Txn txn)
        : Reading{std::move(txn), store.handles_, store.folder_}, store_{store} {}
    ~Reader() override {
      if (!store_.read_only_) store_.keep_for_reuse(release());
    }

    std::optional<std::uint64_t> version_of(Table table) override {
      return store_.read_only_ ? std::nullopt : handles_.version_of(table, mdb_txn_id(txn_.get()));
    }

   private:
    const LmdbStore& store_;
  };

  Txn begin(unsigned flags) const {
    MDB_txn* txn = nullptr;
    check(mdb_txn_begin(env_.get(), nullptr, flags, &txn), folder_);
    return Txn{txn};
  }

  /// A backup that was killed leaves its snapshot registered, and the file would grow for ever.
  void clear_dead_readers() const { check(mdb_reader_check(env_.get(), nullptr), folder_); }

  void keep_for_reuse(Txn txn) const {
    mdb_txn_reset(txn.get());
    const std::lock_guard lock{mutex_};
    idle_.push_back(std::move(txn));
  }

  Txn reuse_or_begin() const {
    Txn txn;
    if (const std::lock_guard lock{mutex_}; !idle_.empty()) {
      txn = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!txn) {
      txn = begin(MDB_RDONLY);
      mdb_txn_reset(txn.get());
    }
    check(handles_.renew(txn.get()), folder_);
    return txn;
  }

  /// The process that writes may have made tables that this one has no handles for.
  Txn begin_beside_other_writer() const {
    const std::lock_guard lock{mutex_};
    for (;;) {
      Txn txn = begin(MDB_RDONLY);
      if (count_databases(txn) == known_databases_) return txn;
      learn_tables(std::move(txn));
    }
  }

  /// The unnamed database, whose keys are the names of the others.
  MDB_dbi catalogue(const Txn& txn) const {
    MDB_dbi handle = 0;
    check(mdb_dbi_open(txn.get(), nullptr, 0, &handle), folder_);
    return handle;
  }

  std::size_t count_databases(const Txn& txn) const {
    MDB_stat stat{};
    check(mdb_stat(txn.get(), catalogue(txn), &stat), folder_);
    return stat.ms_entries;
  }

  void learn_tables(Txn txn) const {
    MDB_cursor* opened_cursor = nullptr;
    check(mdb_cursor_open(txn.get(), catalogue(txn), &opened_cursor), folder_);
    Cursor cursor{opened_cursor};
    Handles::Opened opened;
    MDB_val key{};
    for (int code = 0; (code = mdb_cursor_get(cursor.get(), &key, nullptr, MDB_NEXT)) != MDB_NOTFOUND;) {
      check(code, folder_);
      const std::string name{static_cast<const char*>(key.mv_data), key.mv_size};
      const std::optional<Table> table = Handles::table_named(name);
      if (!table || handles_.find(*table, mdb_txn_id(txn.get()))) continue;
      check(mdb_dbi_open(txn.get(), name.c_str(), MDB_INTEGERKEY, &opened[*table]), folder_);
    }
    cursor.reset();
    const std::size_t databases = count_databases(txn);
    check(handles_.commit(std::move(txn), opened), folder_);
    known_databases_ = databases;
  }

  const fs::path folder_;
  const bool read_only_;
  const Env env_;
  mutable Handles handles_;
  bool writing_ = false;

  mutable std::mutex mutex_;
  /// Read transactions that have been reset. Renewing one allocates nothing and takes none of LMDB's locks.
  mutable std::vector<Txn> idle_;
  mutable std::size_t known_databases_ = 0;
};

}  // namespace
}  // namespace lmdb

std::uint64_t lmdb_store_bytes(const std::filesystem::path& folder) {
  std::error_code missing;
  const std::uint64_t size = std::filesystem::file_size(folder / "data.mdb", missing);
  return missing ? 0 : size;
}

std::string lmdb_store_continuity(const std::filesystem::path& folder) {
  std::string boot;
  std::getline(std::ifstream{"/proc/sys/kernel/random/boot_id"}, boot);
  struct statx file {};
  ::statx(AT_FDCWD, (folder / "data.mdb").c_str(), 0, STATX_INO | STATX_BTIME, &file);
  return fmt::format("{} {} {}.{}", boot, file.stx_ino, file.stx_btime.tv_sec, file.stx_btime.tv_nsec);
}

bool is_inside_lmdb() {
  const auto library_of = [](const void* code) {
    Dl_info found{};
    return ::dladdr(code, &found) != 0 ? found.dli_fbase : nullptr;
  };
  // Its version text lies in the library itself, where a function's address may be a stub in the program.
  const void* lmdb = library_of(mdb_version(nullptr, nullptr, nullptr));
  std::array<void*, 32> frames{};
  const int depth = ::backtrace(frames.data(), frames.size());
  return std::any_of(frames.begin(), frames.begin() + depth,
                     [&](const void* frame) { return library_of(frame) == lmdb; });
}

std::unique_ptr<Store> open_bare_lmdb_store(const std::filesystem::path& folder, StoreAccess access) {
  return std::make_unique<lmdb::LmdbStore>(folder, access);
}

std::unique_ptr<Store> open_lmdb_store(const std::filesystem::path& folder, StoreAccess access) {
  return make_packed_store(open_bare_lmdb_store(folder, access));
}

}  // namespace soden
