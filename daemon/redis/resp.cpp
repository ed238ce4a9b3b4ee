#include "daemon/redis/resp.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace soden::resp {
namespace {

[[noreturn]] void refuse(const std::string& cause, const char* remedy = "use a Redis client") {
  throw Error{"bad_request", "Protocol error: " + cause, remedy};
}

[[noreturn]] void refuse_size() {
  refuse(fmt::format("a command may have {} words of {} bytes, and {} bytes in all", max_words,
                     max_word_bytes, max_command_bytes),
         "split it");
}

/// Reads a line such as "$12\r\n" at `at`, and moves past it. False if it has not all arrived.
[[gnu::always_inline]] inline bool read_length(std::string_view input, std::size_t& at, char type,
                                               std::size_t most, std::size_t& length) {
  constexpr std::size_t max_digits = 10;
  if (at == input.size()) return false;
  if (input[at] != type) refuse("a command must be an array of bulk strings");
  std::size_t end = at + 1;
  for (length = 0; end < input.size() && input[end] >= '0' && input[end] <= '9'; ++end) {
    length = 10 * length + (input[end] - '0');
    if (length > most || end - at > max_digits) refuse_size();
  }
  if (end + 2 > input.size()) return false;
  if (end == at + 1 || input[end] != '\r' || input[end + 1] != '\n') refuse("a length is not a number");
  at = end + 2;
  return true;
}

std::size_t read_inline(std::string_view input, Words& words) {
  const std::size_t end = input.substr(0, max_word_bytes).find('\n');
  if (end == std::string_view::npos) {
    if (input.size() >= max_word_bytes) refuse_size();
    return 0;
  }
  constexpr std::string_view blanks = " \t\r";
  const std::string_view line = input.substr(0, end);
  if (line.find('"') != std::string_view::npos) refuse("a typed command cannot have quotes", "use redis-cli");
  for (std::size_t first = line.find_first_not_of(blanks); first != std::string_view::npos;) {
    const std::size_t last = line.find_first_of(blanks, first);
    words.push_back(line.substr(first, last - first));
    first = line.find_first_not_of(blanks, last);
  }
  return end + 1;
}

}  // namespace

std::size_t read_command(std::string_view input, Words& words) {
  words.clear();
  if (input.empty()) return 0;
  if (input.front() != '*') return read_inline(input, words);
  std::size_t at = 0;
  std::size_t count = 0;
  if (!read_length(input, at, '*', max_words, count)) return 0;
  for (; count > 0; --count) {
    std::size_t length = 0;
    if (!read_length(input, at, '$', max_word_bytes, length)) return 0;
    const std::size_t end = at + length;
    if (end + 2 > max_command_bytes) refuse_size();
    if (end + 2 > input.size()) return 0;
    if (input[end] != '\r' || input[end + 1] != '\n') refuse("a string is longer than it says");
    words.emplace_back(input.data() + at, length);
    at = end + 2;
  }
  return at;
}

void Replies::error(std::string_view text) {
  std::string one_line{text};
  std::ranges::replace_if(
      one_line, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  line('-', one_line);
}

void Replies::failure(const Error& failure) {
  const std::string& code = failure.code();
  const bool is_invalid = code.starts_with("invalid_") || code == "unknown_key" || code == "bad_request";
  error(fmt::format("{} {}",
                    is_invalid             ? "INVALID"
                    : code == "overloaded" ? "OVERLOADED"
                                           : "REFUSED",
                    failure.what()));
}

void Replies::bulk(std::string_view text) {
  line('$', std::to_string(text.size()));
  bytes.append(text) += "\r\n";
}

void Replies::verbatim(std::string_view text) {
  if (protocol == 2) return bulk(text);
  line('=', std::to_string(text.size() + 4));
  bytes.append("txt:").append(text) += "\r\n";
}

}  // namespace soden::resp
