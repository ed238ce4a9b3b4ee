#pragma once

#include <filesystem>
#include <memory>

#include "daemon/store/store.hpp"

namespace soden {

enum class StoreAccess {
  read_write,
  /// Safe while another process writes, whose commits it sees. `write` throws Error `store_unwritable`.
  read_only,
  /// As `read_only`, but of a private copy of the store as it now is, for a long read beside a writer. That
  /// holds a snapshot only while the file is copied. If the disk has too little room, it reads in place.
  copy,
  /// As `read_write`, but commits are not synced: for tests, and copies that can be made again.
  scratch,
};

/// Opens the store in `folder`, first making both, private to this user, if they are missing and `access`
/// allows. It grows as needed, up to 256 GiB. Opening and reading leave the data file as it is.
///
/// Only one process may open a folder for writing, and no process may have it open twice: LMDB's locks belong
/// to the process. The store must outlive its snapshots and transactions. While a snapshot is open, pages
/// that later commits free cannot be reused. A process under a file size limit should ignore SIGXFSZ.
///
/// Throws Error `store_damaged` if the data file is cut short or is not a store, `store_missing` if there is
/// none to read, and `store_unwritable` if the system refuses.
[[nodiscard]] std::unique_ptr<Store> open_lmdb_store(const std::filesystem::path& folder, StoreAccess access);

/// The same without packed_store.hpp, so that blocks are rows like any other.
[[nodiscard]] std::unique_ptr<Store> open_bare_lmdb_store(const std::filesystem::path& folder,
                                                          StoreAccess access);

/// The size of its data file, or 0 if there is none.
[[nodiscard]] std::uint64_t lmdb_store_bytes(const std::filesystem::path& folder);

/// Names the store's file and this boot of the machine. While it stays the same, neither a copy of the file
/// nor a snapshot of the disk has been put back.
[[nodiscard]] std::string lmdb_store_continuity(const std::filesystem::path& folder);

/// Whether the calling thread is inside LMDB. For a handler of fatal signals, which must have called it once
/// before the crash, so that the unwinder is loaded.
[[nodiscard]] bool is_inside_lmdb();

}  // namespace soden
