#pragma once

#include <map>
#include <string>

#include "daemon/identifiers/remarks.hpp"
#include "daemon/risk/subject.hpp"
#include "daemon/risk/vault.hpp"

namespace soden::risk {

/// One lender's request that another review its listings of a person. Each of the two keeps its own copy.
struct Dispute {
  static constexpr std::size_t max_text_bytes = max_remark_bytes;
  static constexpr std::size_t max_subjects = 24;
  /// How many a lender may have open against others. With the two limits above, they fit one note.
  static constexpr std::size_t max_open = 200;
  /// How long listings that were upheld cannot be disputed again.
  static constexpr std::chrono::days settled_for{90};

  /// The values are stored and sent.
  enum class State : std::uint8_t {
    open = 0,
    upheld = 1,     ///< The listings stand.
    withdrawn = 2,  ///< Their lender withdrew them.
    lapsed = 3,     ///< They are gone for another reason, or the other lender has left.
    cancelled = 4,  ///< The lender who asked took it back.
  };

  std::uint64_t id = 0;
  WallTime opened;
  Subjects subjects;
  std::string reason;
  State state = State::open;
  std::string reply;
  /// If it was upheld.
  WallTime settled_until;

  // Not sent.

  /// The listings are this lender's.
  bool incoming = false;
  MemberId peer = 0;
  std::string peer_name;
  WallTime received;
  WallTime closed;
  /// How many live listings it covered when it was opened or received.
  std::size_t listings = 0;

  [[nodiscard]] bool is_open() const { return state == State::open; }
  /// It is kept only so that the other lender gets its answer, and does not open it anew.
  [[nodiscard]] bool is_erased() const { return !is_open() && subjects.empty(); }
  [[nodiscard]] std::string name() const;
  bool operator==(const Dispute&) const = default;
};
[[nodiscard]] std::string_view name_of(Dispute::State state);

using Disputes = std::map<std::uint64_t, Dispute>;

void save(Transaction& store, const Vault& vault, const Dispute& dispute);
[[nodiscard]] Disputes load_disputes(Snapshot& store, const Vault& vault);

}  // namespace soden::risk
