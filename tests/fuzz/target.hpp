#pragma once

// One target for each parser. libFuzzer drives them through entry.cpp, and the test suite through
// mutation_test.cpp.

#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "keys/bytes.hpp"
#include "keys/error.hpp"

namespace soden::fuzz {

struct Target {
  std::string_view name;
  /// Returns whether the parser accepted the input. It throws only if something is wrong with soden.
  bool (*run)(ByteView input);
  /// Inputs that it accepts, mostly made by the encoders.
  std::vector<Bytes> (*seeds)();
  /// How many damaged seeds the test suite tries. Fewer for a target that waits for the disk.
  unsigned mutants = 1'500;
};

[[nodiscard]] std::vector<Target> peer_targets();
[[nodiscard]] std::vector<Target> update_targets();
[[nodiscard]] std::vector<Target> signed_targets();
[[nodiscard]] std::vector<Target> text_targets();
[[nodiscard]] std::vector<Target> file_targets();
[[nodiscard]] std::vector<Target> filter_targets();
[[nodiscard]] std::vector<Target> lender_targets();
[[nodiscard]] std::vector<Target> stored_targets();
[[nodiscard]] std::vector<Target> guard_targets();
[[nodiscard]] std::vector<Target> signal_targets();

[[nodiscard]] inline std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& some :
       {peer_targets(), update_targets(), signed_targets(), text_targets(), file_targets(), filter_targets(),
        lender_targets(), stored_targets(), guard_targets(), signal_targets()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

inline void expect(bool holds, const char* property) {
  if (!holds) throw std::logic_error{std::string{"it is not so that "} + property};
}

/// What `parse` returns, or nothing if it throws `Refusal`, the one exception that it may.
template <class Refusal = Malformed, class Parse>
auto attempt(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

/// Takes a byte off the front, with which an input chooses how it is used.
inline std::uint8_t take_byte(ByteView& input) {
  if (input.empty()) return 0;
  const std::uint8_t first = input.front();
  input = input.subspan(1);
  return first;
}

inline Bytes after_byte(unsigned first, ByteView rest) {
  Bytes bytes = copy_of(rest);
  bytes.insert(bytes.begin(), static_cast<std::uint8_t>(first));
  return bytes;
}

inline std::vector<Bytes> seeds_from(std::initializer_list<std::string_view> texts) {
  std::vector<Bytes> seeds;
  for (const std::string_view text : texts) seeds.push_back(copy_of(bytes_of(text)));
  return seeds;
}

/// For a type with `decode` and `encode`. Cap'n Proto has many encodings of one value, so the input itself
/// need not come back, but what was read must survive being passed on.
template <class Value, class Refusal = Malformed>
bool survives_recoding(ByteView input) {
  const auto value = attempt<Refusal>([&] { return Value::decode(input); });
  if (!value) return false;
  const Bytes encoded = value->encode();
  expect(Value::decode(encoded).encode() == encoded, "a value survives being encoded again");
  return true;
}

}  // namespace soden::fuzz
