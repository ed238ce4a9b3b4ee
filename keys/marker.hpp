#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "keys/crypto.hpp"

namespace soden {

/// A keyed 64-bit hash of an identifier. It hides the identifier only from those without the mark key.
using Mark = std::uint64_t;
inline constexpr Mark last_mark = ~Mark{0};

/// A short keyed hash of two marks, which shows that they were listed together.
using Tag = std::uint32_t;

/// One way of turning identifiers into marks. Marks of different epochs are unrelated.
struct Marking {
  static constexpr std::uint16_t siphash = 1;
  /// The epoch that guarded listings name. It has no marks of its own: see list_key.hpp.
  static constexpr std::uint16_t guarded = 2;

  std::uint8_t epoch = 0;
  std::uint16_t scheme = siphash;
  std::string region;
  std::uint32_t canonical_version = 0;
};

struct MarkInput {
  std::uint8_t kind = 0;
  std::string_view value;
};

/// Marks identifiers for one epoch. Thread-safe.
class Marker {
 public:
  virtual ~Marker() = default;
  /// Fills `marks`, which is as long as `inputs`.
  virtual void mark(std::span<const MarkInput> inputs, std::span<Mark> marks) const = 0;
  /// Depends on both marks, so the tags of one person's phone and email cannot be matched up.
  [[nodiscard]] virtual Tag tag(Mark identifier, Mark national_id) const = 0;
};

/// Null if this release does not know the scheme.
[[nodiscard]] std::shared_ptr<const Marker> make_marker(const Marking& marking, const SecretKey& mark_key);

}  // namespace soden
