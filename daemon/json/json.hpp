#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "keys/error.hpp"
#include "net/gossip/vector_clock.hpp"

namespace soden {

using Json = nlohmann::json;

/// Never throws for text that is not UTF-8. Unprintable characters are escaped, since JSON is shown as it is.
[[nodiscard]] std::string dump(const Json& value, int indent = -1);
/// The same escaping, for JSON that was written elsewhere. Its value stays the same.
[[nodiscard]] std::string escape_unprintable(std::string json);
[[nodiscard]] Json json_of(const VectorClock& clock);
/// Appends a phrase's `code` and `arguments` as an object, without the library's cost. Text that has no code
/// is the one argument of `other`.
void append_coded(std::string& out, const Phrase& said);
/// Appends text as a JSON string, likewise.
void append_string(std::string& out, const std::string& text);
[[nodiscard]] Json coded(const Phrase& said);
/// Sets `key` to the text, and `coded_KEY` beside it.
void put_phrase(Json& object, const std::string& key, const Phrase& said);
void put_phrases(Json& object, const std::string& key, const std::vector<Phrase>& all);
/// The error object.
[[nodiscard]] Json json_of(const Error& error);

}  // namespace soden
