#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "daemon/store/store.hpp"
#include "filter/key.hpp"

namespace soden {

/// Where each block of one version of a table lies. A search of LMDB's tree waits for one cache miss after
/// another; a search of this has about one, which can be prefetched.
class BlockDirectory {
 public:
  BlockDirectory(Snapshot& beneath, Table blocks);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[gnu::always_inline]] void prefetch(std::uint64_t key) const {
    const std::size_t index = filter::below(key, size());
    __builtin_prefetch(keys_.data() + index);
    __builtin_prefetch(values_.data() + index);
  }
  /// As `Snapshot::seek`. Only a snapshot that has this version may read the bytes.
  [[nodiscard]] std::optional<Snapshot::Row> seek(std::uint64_t key) const;

 private:
  std::vector<std::uint64_t> keys_;
  std::vector<ByteView> values_;
};

/// The directories of a store's tables. One is made only once its version has been searched so often that it
/// would have paid, so a table that keeps changing costs little more than it would with none. Thread-safe.
class BlockDirectories {
 public:
  /// For a snapshot that is about to make so many `lookups`. Null if it must search the tree.
  [[nodiscard]] std::shared_ptr<const BlockDirectory> find(Snapshot& beneath, Table blocks,
                                                           std::size_t lookups);

 private:
  struct Entry {
    std::uint64_t version = 0;
    std::shared_ptr<const BlockDirectory> directory;
    /// Since the version began, or a thread began to make its directory.
    std::size_t lookups = 0;
    std::size_t blocks_when_last_made = 0;
  };

  std::mutex mutex_;
  std::map<Table, Entry> entries_;
};

}  // namespace soden
