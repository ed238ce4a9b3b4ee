#pragma once

#include <string>
#include <string_view>

namespace soden {

/// In Unicode's form NFC, since keyboards type a Vietnamese letter as one character or as several. Broken
/// UTF-8 stays as it is.
[[nodiscard]] std::string composed(std::string_view text);

}  // namespace soden
