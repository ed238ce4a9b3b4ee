#pragma once

#include <optional>
#include <span>
#include <string>

#include "daemon/identifiers/canonical.hpp"

namespace soden {

/// Reads the usual body of a check, or of a batch, without building a JSON tree: people with one readable
/// string for each kind, and no options. Empty for any other body, which the general reader then takes or
/// refuses with its reason. The people last until this thread's next call.
[[nodiscard]] std::optional<std::span<const Person>> read_plain_check(const std::string& body, bool batch,
                                                                      const Canonicalizer& canonicalizer);

}  // namespace soden
