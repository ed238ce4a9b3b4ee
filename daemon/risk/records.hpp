#pragma once

// Helpers for the files that read risk.capnp. Heavy: keep it out of other headers.

#include "daemon/identifiers/identifier.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/risk/risk.capnp.h"
#include "keys/capnp.hpp"

namespace soden::risk {

/// `codec::decode` for bytes from the store. Throws Error `store_damaged`.
template <class Root, class Read>
auto read_record(ByteView record, const Read& read) {
  return read_stored([&] { return codec::decode<Root>(record, read); });
}

/// Throws Malformed.
inline Kind kind_numbered(std::uint8_t number) {
  codec::require(std::ranges::find(all_kinds, Kind{number}) != all_kinds.end(), "a kind is unknown");
  return Kind{number};
}

}  // namespace soden::risk
