#include "daemon/identifiers/printable.hpp"

#include <algorithm>
#include <cstdint>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "daemon/identifiers/text.hpp"

namespace soden {
namespace {

bool is_unprintable(UChar32 character) {
  return character < 0 || (U_GET_GC_MASK(character) & (U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK)) != 0 ||
         is_invisible_mark(character);
}

struct Unprintable {
  std::size_t at = 0;
  std::size_t size = 0;
  UChar32 character = 0;
};

/// At the end of the text, and of no size, if there is none.
Unprintable first_unprintable(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] >= ' ' && text[at] <= '~') {
      ++at;
      continue;
    }
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&text[at]);
    const auto left = static_cast<std::int32_t>(std::min<std::size_t>(text.size() - at, U8_MAX_LENGTH));
    std::int32_t size = 0;
    UChar32 character = 0;
    U8_NEXT(bytes, size, left, character);
    if (is_unprintable(character)) return {at, static_cast<std::size_t>(size), character};
    at += size;
  }
  return {text.size()};
}

}  // namespace

bool is_invisible_mark(int character) {
  // The other format characters, such as the Arabic number signs, are drawn.
  const bool is_annotation = character >= 0xFFF9 && character <= 0xFFFB;
  return u_charType(character) == U_FORMAT_CHAR && u_hasBinaryProperty(character, UCHAR_JOIN_CONTROL) == 0 &&
         (is_annotation || u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0);
}

bool is_printable_text(std::string_view text) { return first_unprintable(text).size == 0; }

std::string replace_unprintable(std::string_view text, const std::function<std::string(int)>& replacement) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Unprintable found = first_unprintable(text);
    result += text.substr(0, found.at);
    if (found.size > 0) result += replacement(found.character);
    text.remove_prefix(found.at + found.size);
  }
  return result;
}

std::string printable(std::string_view text, std::string_view kept) {
  return replace_unprintable(text, [&](int character) {
    const bool is_kept = character >= 0 && character < ' ' && contains(kept, static_cast<char>(character));
    return std::string(1, is_kept ? static_cast<char>(character) : '?');
  });
}

}  // namespace soden
