#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "daemon/json/json.hpp"
#include "simulations/experiments/experiments.hpp"
#include "simulations/sim/page_file.hpp"

namespace soden::sim {

/// The experiments of one command, and what they found.
struct Study {
  struct Part {
    experiments::Experiment experiment;
    experiments::Findings findings;
  };

  std::uint64_t seed = 0;
  bool quick = false;
  std::vector<Part> parts;
};

[[nodiscard]] std::string study_text(const Study& study);
[[nodiscard]] Json study_json(const Study& study);
[[nodiscard]] Page study_page(const Study& study);

}  // namespace soden::sim
