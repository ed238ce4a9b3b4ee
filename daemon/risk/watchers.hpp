#pragma once

// The watchlist's records, for the files that keep it.

#include <map>

#include "daemon/risk/watchlist.hpp"

namespace soden::risk::watchlist {

/// The borrowers who have one mark.
struct Watchers {
  Kind kind = Kind::phone;
  /// By `Vault::id_of` the reference.
  std::map<std::uint64_t, Bytes> sealed_references;
  /// The same identifier's, in later epochs.
  std::vector<Mark> newer_marks;
  /// By the same: the borrower's national IDs or, if this is one, its other identifiers. No list is empty.
  std::map<std::uint64_t, std::vector<Mark>> partners;

  /// Its part of `State::identifiers`.
  [[nodiscard]] std::size_t counted() const { return newer_marks.empty() ? sealed_references.size() : 0; }
};

/// With no references if the mark is not watched.
[[nodiscard]] Watchers watchers_of(Snapshot& store, Mark mark);
[[nodiscard]] Watchers watchers_in(ByteView record);
void save_watchers(Transaction& store, Mark mark, const Watchers& watchers);
void save_state(Transaction& store, const State& state);

}  // namespace soden::risk::watchlist
