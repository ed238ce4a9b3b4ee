#pragma once

// For the files that read signals.capnp. Heavy: keep it out of other headers.

#include "daemon/signals/edition.hpp"
#include "daemon/signals/signals.capnp.h"
#include "keys/capnp.hpp"

namespace soden::signals {

inline void write_edition(schema::Edition::Builder out, const Edition& edition) {
  out.setPublicKey(codec::blob(edition.public_key));
  out.setTable(edition.number);
  out.setApplied(edition.applied);
  out.setBorrowing(edition.borrowing);
}

/// Throws Malformed.
inline Edition read_edition(schema::Edition::Reader in, bool is_own) {
  const Edition edition{codec::fixed<voprf::Element>(in.getPublicKey()), in.getTable(), in.getApplied(),
                        in.getBorrowing()};
  codec::require(edition.table().is_valid() && is_own == (edition.number < Edition::first_copied),
                 "signals are in no table of theirs");
  return edition;
}

}  // namespace soden::signals
