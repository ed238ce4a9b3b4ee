#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "keys/list_key.hpp"

namespace soden {

/// What an ask is about. Each has keys and quotas of its own.
enum class Matter { list, signals };

/// Why a guarded list, or a lender's signals, was not asked about an identifier. The values are sent.
enum class Why : std::uint8_t {
  unreachable = 1,
  timeout = 2,
  quota = 3,
  bad_proof = 4,
  key_changed = 5,
  key_lost = 6,
  busy = 7,
  refused = 8,
  // These are only of signals.
  not_sharing = 9,
  catching_up = 10,
  incomplete = 11,
};

/// The stable snake_case name that programs see.
[[nodiscard]] std::string_view name_of(Why why);
/// A number that this release does not know is `refused`.
[[nodiscard]] Why why_numbered(std::uint8_t number);

/// A member's quota with one lister, in identifiers.
struct Standing {
  std::uint64_t daily = 0;
  /// Today, with what remains of grants.
  std::uint64_t left = 0;

  bool operator==(const Standing&) const = default;
};

// The messages of asks.capnp, as plain values.

struct Ask {
  static constexpr std::size_t max_elements = 256;
  /// No larger one holds up a live check.
  static constexpr std::size_t max_prompt_elements = 16;

  std::uint64_t id = 0;
  /// Distinct. Each element is evaluated under all of them, for one unit of quota.
  std::vector<ListKeyId> keys;
  std::vector<voprf::Element> elements;
  Matter matter = Matter::list;
};

struct Answer {
  std::uint64_t id = 0;
  /// Why the elements after those in `evaluations` were not evaluated.
  std::optional<Why> refusal;
  /// One for each key, all of the same first elements; or none.
  std::vector<voprf::Evaluation> evaluations;
  std::optional<Standing> standing;
  Matter matter = Matter::list;
};

/// A step in copying a lender's signals, which this folder does not read.
struct SignalSync {
  Bytes content;
};

using Word = std::variant<Ask, Answer, SignalSync>;

[[nodiscard]] Matter matter_of(const Word& word);

[[nodiscard]] Bytes encode_word(const Word& word);
/// Empty for a kind that only a later release knows. Throws Malformed.
[[nodiscard]] std::optional<Word> decode_word(ByteView bytes);

}  // namespace soden
