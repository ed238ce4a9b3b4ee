#pragma once

#include "keys/keyring.hpp"

namespace soden::fuzz {

/// The same two members in every run. A target signs its input as one of them, as a dishonest member would,
/// since no fuzzer gets past a signature.
struct Consortium {
  Consortium() { keyring.learn(roster, ada); }

  [[nodiscard]] static const Consortium& get() {
    static const Consortium consortium;
    return consortium;
  }

  [[nodiscard]] std::vector<Vote> votes(Purpose purpose, ByteView message) const {
    return {{1, ada.sign(purpose, roster.consortium(), message)},
            {2, ben.sign(purpose, roster.consortium(), message)}};
  }

  SeededRandom random{1};
  Identity ada{random};
  Identity ben{random};
  Identity outsider{random};
  Roster roster =
      found_consortium({.name = "Sổ đen",
                        .categories = {"late", "default", "fraud"},
                        .founders = {{"ada", ada.public_key(), "127.0.0.1:7400"}, {"ben", ben.public_key()}},
                        .marking = {.region = "VN", .canonical_version = 1}},
                       random);
  Keyring keyring;
};

}  // namespace soden::fuzz
