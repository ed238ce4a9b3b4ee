#include "daemon/json/json.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/core/known_sentences.hpp"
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

void append_string(std::string& out, const std::string& text) {
  // The library's writer takes longer to set up than a whole check does, and little text needs it.
  const bool needs_escaping =
      std::ranges::any_of(text, [](char c) { return c == '"' || c == '\\'; }) || !is_printable_text(text);
  needs_escaping ? out += dump(text) : out.append(1, '"').append(text) += '"';
}

void append_coded(std::string& out, const Phrase& said) {
  out.append(R"({"code":")")
      .append(said.code.empty() ? "other" : said.code.c_str())
      .append(R"(","arguments":[)");
  if (said.code.empty()) append_string(out, said.text);
  for (const Phrase& argument : said.arguments) {
    if (out.back() != '[') out += ',';
    if (!argument.code.empty()) {
      append_coded(out, argument);
    } else if (argument.is_number) {
      out += argument.text;
    } else {
      append_string(out, argument.text);
    }
  }
  out += "]}";
}

Json coded(const Phrase& said) {
  std::string text;
  append_coded(text, said);
  return Json::parse(text);
}

void put_phrase(Json& object, const std::string& key, const Phrase& said) {
  object[key] = said.text;
  object["coded_" + key] = coded(said);
}

void put_phrases(Json& object, const std::string& key, const std::vector<Phrase>& all) {
  object[key] = object["coded_" + key] = Json::array();
  for (const Phrase& said : all) {
    object[key].push_back(said.text);
    object["coded_" + key].push_back(coded(said));
  }
}

Json json_of(const Error& error) {
  Json shown{{"code", error.code()}, {"message", error.what()}};
  const Phrase cause = error.cause().code.empty() ? recognised(error.what()) : error.cause();
  if (!cause.code.empty()) shown["coded_message"] = coded(cause);
  return {{"error", std::move(shown)}};
}

}  // namespace soden
