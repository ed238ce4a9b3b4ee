#pragma once

// A value longer than a page is stored as an empty row, and as pieces of one page each in the inner table.
//
// LMDB wants consecutive free pages for a value, and takes single pages from any run. So long runs become
// scarce, and long values would go on making the file grow while much of it is free.

#include "daemon/store/store.hpp"

namespace soden::pieces {

/// Both replace whatever the key had, whole or in pieces. `value` must not lie in the store.
void put(Transaction& beneath, Table table, std::uint64_t key, ByteView value);
void erase(Transaction& beneath, Table table, std::uint64_t key);

/// The value that an empty row stands for, which may be empty. Throws Error `store_damaged`.
[[nodiscard]] Bytes join(Snapshot& beneath, Table table, std::uint64_t key);

}  // namespace soden::pieces
