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
/// The error object.
[[nodiscard]] Json json_of(const Error& error);

}  // namespace soden
