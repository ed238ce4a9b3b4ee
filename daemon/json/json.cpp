#include "daemon/json/json.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/printable.hpp"

namespace soden {

std::string dump(const Json& value, int indent) {
  return escape_unprintable(value.dump(indent, ' ', false, Json::error_handler_t::replace));
}

std::string escape_unprintable(std::string json) {
  if (is_printable_text(json)) return json;
  return replace_unprintable(json, [](int character) {
    // Within a string JSON has escaped these already, so they are its layout.
    if (character >= 0 && character < ' ') return std::string(1, static_cast<char>(character));
    if (character < 0x10000) return fmt::format("\\u{:04x}", character < 0 ? 0xFFFD : character);
    return fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (character >> 10), 0xDC00 + (character & 0x3FF));
  });
}

Json json_of(const VectorClock& clock) {
  Json object = Json::object();
  for (const auto& [lender, seq] : clock.entries()) object[lender] = seq;
  return object;
}

Json json_of(const Error& error) { return {{"error", {{"code", error.code()}, {"message", error.what()}}}}; }

}  // namespace soden
