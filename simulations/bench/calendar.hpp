#pragma once

#include <chrono>

#include <fmt/format.h>

#include "tests/support/harness.hpp"

namespace soden::bench {

/// The wall clock of the daemons that it starts, which runs by itself and can be moved on.
class Calendar {
 public:
  Calendar() { set_ahead({}); }

  void start(test::Lender& node) const {
    node.start({"env", std::string{"LD_PRELOAD="} + FAKETIME_LIBRARY, "FAKETIME_DONT_FAKE_MONOTONIC=1",
                "FAKETIME_NO_CACHE=1", "FAKETIME_TIMESTAMP_FILE=" + (folder_ / "offset").string()});
  }
  void set_ahead(std::chrono::minutes offset) const {
    std::filesystem::rename(test::write_file(folder_ / "draft", fmt::format("+{}m\n", offset.count())),
                            folder_ / "offset");
  }

 private:
  test::TempDir folder_;
};

}  // namespace soden::bench
