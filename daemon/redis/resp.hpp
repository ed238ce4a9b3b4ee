#pragma once

// The Redis serialisation protocol, versions 2 and 3: reading commands and writing replies.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "keys/error.hpp"

namespace soden::resp {

inline constexpr std::size_t max_words = 100'002;
inline constexpr std::size_t max_word_bytes = 64 << 10;
inline constexpr std::size_t max_command_bytes = 8 << 20;

using Words = std::vector<std::string_view>;

/// Reads the command at the front of `input`: an array of bulk strings, or a line of words as typed into a
/// terminal. Returns its length, or 0 if it has not all arrived. An empty command gives no words. Throws
/// Error `bad_request` as soon as the bytes are wrong or declare more than a limit; nothing after them can be
/// trusted.
std::size_t read_command(std::string_view input, Words& words);

/// Appends replies to a buffer, in the types that the connection's protocol has for them.
class Replies {
 public:
  void simple(std::string_view text) { line('+', text); }
  /// The first word of `text` is its code. Line breaks become spaces.
  void error(std::string_view text);
  /// Never under `ERR`, which phpredis hands to its app as `false`, just as it does a 0.
  void failure(const Error& failure);
  void integer(std::uint64_t value) { line(':', std::to_string(value)); }
  /// 0 or 1, as the set commands give them.
  void bit(bool value) { bytes += value ? ":1\r\n" : ":0\r\n"; }
  /// As RedisBloom gives it: a boolean where the protocol has one.
  void flag(bool value) { protocol == 2 ? bit(value) : line('#', value ? "t" : "f"); }
  /// A bit, or a flag, for each item. For long runs, which it writes several times as fast.
  template <class Item, class Test>
  void bit_for_each(std::span<const Item> items, bool as_flags, const Test& is_set) {
    constexpr std::size_t size = 4;
    const char* const both = as_flags && protocol != 2 ? "#f\r\n#t\r\n" : ":0\r\n:1\r\n";
    bytes.resize(bytes.size() + size * items.size());
    char* out = bytes.data() + bytes.size() - size * items.size();
    for (const Item& item : items) out = std::copy_n(both + (is_set(item) ? size : 0), size, out);
  }
  void bulk(std::string_view text);
  /// Text for people, such as that of INFO.
  void verbatim(std::string_view text);
  void null() { bytes += protocol == 2 ? "$-1\r\n" : "_\r\n"; }
  // Each announces the replies that follow; a map takes two for each pair.
  void array(std::size_t size) { line('*', std::to_string(size)); }
  void map(std::size_t pairs) { protocol == 2 ? array(2 * pairs) : line('%', std::to_string(pairs)); }

  int protocol = 2;
  std::string bytes;

 private:
  void line(char type, std::string_view text) { (bytes += type).append(text) += "\r\n"; }
};

}  // namespace soden::resp
