#pragma once

#include "keys/phrase.hpp"

namespace soden {

/// Gives its code and arguments to a sentence that arrives as bare text: a notice from the store, a peer's
/// automatic reply, or what the gossip and the identifiers' rules say. One that is not known gets no code.
[[nodiscard]] Phrase recognised(std::string sentence);

}  // namespace soden
