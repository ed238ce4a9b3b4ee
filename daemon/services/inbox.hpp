#pragma once

// The events, newest first, with how far each person has read.

#include "daemon/config/access.hpp"
#include "daemon/risk/events.hpp"
#include "daemon/services/node.hpp"

namespace soden::service {

struct InboxPage {
  std::vector<risk::Event> events;
  bool has_more = false;
  /// The cursor up to which the reader has read, and how many of these types follow it, up to `most_unread`.
  std::uint64_t read_to = 0;
  std::uint64_t unread = 0;
};
inline constexpr std::uint64_t most_unread = 1000;

/// Each member of staff has a place of their own, and all other readers share one.
[[nodiscard]] InboxPage inbox(const Node& node, const Grant& reader, std::optional<std::uint64_t> before,
                              risk::EventTypes types);
/// The place never moves back.
void mark_read(Node& node, const Grant& reader, std::uint64_t cursor);

}  // namespace soden::service
