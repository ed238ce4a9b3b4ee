#pragma once

#include "keys/marker.hpp"
#include "keys/voprf.hpp"

namespace soden {

/// The first bytes of a list key's public half. Never 0, but for odds of one in 2^64.
using ListKeyId = std::uint64_t;
[[nodiscard]] ListKeyId id_of(const voprf::Element& public_key);

/// What is blinded to ask about the identifier with this open mark.
[[nodiscard]] Bytes guarded_input(const Hash& consortium, Mark open);
[[nodiscard]] Mark guarded_mark(const voprf::Output& output);

/// The tag of a guarded listing, from the guarded mark of the national ID listed with it. It shows no more
/// than a hash of both marks would, since the rows are few enough to try, and it lets the lender find the
/// pair again when it changes its key.
[[nodiscard]] constexpr Tag guarded_tag(Mark national_id) { return static_cast<Tag>(national_id >> 32); }

/// The key under which one lender guards its list. Thread-safe.
class ListKey {
 public:
  ListKey(const SecretKey& seed, const Hash& consortium);

  [[nodiscard]] ListKeyId id() const { return id_of(server_.public_key()); }
  [[nodiscard]] const voprf::ServerKey& server() const { return server_; }
  /// About 120 µs, which is several thousand times the cost of an open mark.
  [[nodiscard]] Mark mark(Mark open) const;

 private:
  voprf::ServerKey server_;
  Hash consortium_;
};

}  // namespace soden
