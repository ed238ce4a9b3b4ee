#pragma once

#include <compare>
#include <optional>

#include "keys/roster.hpp"

namespace soden {

inline constexpr std::uint16_t note_format = 1;
inline constexpr std::size_t max_note_bytes = 256 << 10;

/// The values are part of the wire format.
enum class Topic : std::uint16_t { heartbeat = 1, address = 2, council = 3, post = 4 };

struct NoteKey {
  MemberId author = 0;
  Topic topic = Topic::heartbeat;

  auto operator<=>(const NoteKey&) const = default;
};

/// A member's signed word on one topic. A higher version replaces a lower, so notes need no log.
struct Note {
  NoteKey key;
  std::uint64_t version = 0;
  Bytes content;
  Bytes encoded;

  static Note sign(NoteKey key, std::uint64_t version, Bytes content, const Hash& consortium,
                   const Identity& identity);
  /// Empty unless a current member signed it with its current key. That is no fault of the sender's, whose
  /// roster may be older. Throws Malformed if the bytes are no note.
  static std::optional<Note> verify(ByteView encoded, const Roster& roster);

  [[nodiscard]] Signature signature() const;
  /// The encoding of a note with the same key and content, which has yet to be verified.
  [[nodiscard]] Bytes reissued(std::uint64_t new_version, const Signature& new_signature) const;
};

/// What an address note says. Empty if its author only dials out.
[[nodiscard]] std::string address_in(const Note& note);

}  // namespace soden
