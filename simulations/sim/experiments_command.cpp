#include <atomic>

#include "daemon/cli/terminal.hpp"
#include "simulations/sim/command_line.hpp"
#include "simulations/sim/experiments_report.hpp"
#include "simulations/sim/jobs.hpp"

namespace soden::sim {

int experiments_command(const CommandLine& line) {
  if (line.html) check_writable(*line.html);
  Study study{line.seed, line.quick};
  const auto all = experiments::all_experiments();
  constexpr std::uint64_t steps_per_cost = 100;
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!line.only.empty() && !line.only.contains(index)) continue;
    study.parts.push_back({all[index]});
    total += steps_per_cost * all[index].cost;
  }

  std::vector<std::atomic<std::uint64_t>> progress(study.parts.size());
  const auto work = [&](std::uint64_t job) -> Sequel {
    Study::Part& part = study.parts[job];
    const auto advance = [&](std::size_t done, std::size_t steps) {
      progress[job] = steps_per_cost * part.experiment.cost * done / steps;
    };
    part.findings = part.experiment.run({line.seed, line.quick, advance});
    return [] { return true; };
  };
  {
    ProgressBar bar;
    run_jobs(study.parts.size(), line.jobs, work, [&] {
      std::uint64_t done = 0;
      for (const auto& steps : progress) done += steps;
      bar.show("measuring", done, total);
    });
  }

  if (line.html) save_page(*line.html, study_page(study));
  print(line.json ? dump(study_json(study)) + '\n' : study_text(study));
  return 0;
}

}  // namespace soden::sim
