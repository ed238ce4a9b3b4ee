#pragma once

#include <map>
#include <optional>
#include <vector>

#include "daemon/replica/replica.hpp"

namespace soden {

/// The secret halves of the list keys that this lender has, and has had.
class OwnKeys {
 public:
  OwnKeys(Replica& replica, const Identity& identity) : replica_{replica}, identity_{identity} {}

  /// A new random key, as the feed states it.
  [[nodiscard]] Guarding::Key make(std::uint64_t generation, Random& random) const;
  /// Those that the feed states now. It passes over any that this node's identity cannot open.
  [[nodiscard]] ListKeys current();
  /// Null for one that this node has never held, or cannot open.
  [[nodiscard]] const ListKey* find(ListKeyId id);
  [[nodiscard]] std::vector<ListKey> all();
  /// Stores those of the feed that are new, so that they outlast their rotation. Throws Error.
  void remember();

 private:
  void open_all();
  void open(ListKeyId id, ByteView sealed_seed);

  Replica& replica_;
  const Identity& identity_;
  bool has_read_store_ = false;
  /// Empty for one that is sealed to an earlier identity.
  std::map<ListKeyId, std::optional<ListKey>> keys_;
  std::map<ListKeyId, Bytes> unsaved_;
};

}  // namespace soden
