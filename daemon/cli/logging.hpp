#pragma once

#include <string>

namespace soden {

/// Sends the log to standard error, as lines of text or of JSON. Throws Error `usage` for an unknown level.
void start_logging(const std::string& level_name, bool as_json);

}  // namespace soden
