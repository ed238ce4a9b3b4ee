#pragma once

#include "tests/daemon/fixtures.hpp"

namespace soden::test {

/// lender1, of two, serving on two threads with an alias for phones. lender2 stays down.
struct AliasedNode {
  explicit AliasedNode(const std::string& settings = {}) {
    const auto config = node.dir() / "soden.toml";
    write_file(config, "threads = 2\n" + settings + read_file(config) +
                           "\n[redis.aliases]\n\"black:list\" = \"phone\"\n");
    node.start();
  }

  Testnet net{2};
  Lender& node = net[1];
  std::string socket = node.dir() / "resp.sock";
};

}  // namespace soden::test
