#include "simulations/sim/command_line.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <thread>

#include <CLI/CLI.hpp>

#include "keys/error.hpp"
#include "simulations/experiments/experiments.hpp"

namespace soden::sim {
namespace {

constexpr std::uint64_t last_seed = std::numeric_limits<std::uint64_t>::max();

/// The last value wins. What `take` throws is put down to the flag.
void declare(CLI::App& app, const std::string& flag, const std::string& type, const std::string& help,
             const std::function<void(const std::string&)>& take) {
  const auto checked = [flag, take](const std::string& text) {
    try {
      take(text);
    } catch (const Error& problem) {
      throw problem.within("usage", flag);
    }
  };
  app.add_option_function<std::string>(flag, checked, help)->type_name(type)->take_last();
}

template <typename Number>
void declare_whole(CLI::App& app, const std::string& flag, Number& target, std::uint64_t least,
                   std::uint64_t most, const std::string& help) {
  declare(app, flag, "N", help + " (default: " + std::to_string(target) + ")",
          [&target, least, most](const std::string& text) { target = read_whole(text, least, most); });
}

CLI::App& declare_command(CLI::App& app, CommandLine& line, const std::string& name, const std::string& help,
                          int (*command)(const CommandLine&)) {
  return *app.add_subcommand(name, help)->callback([&line, command] { line.command = command; });
}

void declare_html(CLI::App& app, CommandLine& line) {
  declare(app, "--html", "FILE", "Also write a page with plots",
          [&line](const auto& text) { line.html = text; });
}

void declare_trace(CLI::App& app, CommandLine& line) {
  app.add_flag("--trace", line.trace, "Print every step and every node's log to standard error");
}

void declare_jobs(CLI::App& app, CommandLine& line) {
  declare_whole(app, "--jobs", line.jobs, 1, 1024, "Runs at a time; the output does not depend on it");
}

void declare_run(CLI::App& app, CommandLine& line) {
  auto& run = declare_command(app, line, "run", "Run one scenario; flags override its file", run_command);
  declare(run, "FILE", "", "A scenario, in TOML", [&line](const auto& text) { line.file = text; });
  const auto setting = [&](const std::string& flag, const std::string& key, const std::string& type,
                           const std::string& help) {
    declare(run, flag, type, help, [&line, flag, key](const std::string& text) {
      line.overrides.push_back({flag, key, text});
    });
  };
  setting("--nodes", "nodes", "N", "How many lenders, up to 1000");
  setting("--seed", "seed", "N", "The same seed gives the same run");
  setting("--duration", "duration", "TIME", "Virtual time of workload and faults, like 30s or 2m");
  setting("--topology", "topology", "NAME", "Who can reach whom: open, ring, line or star");
  setting("--outbound-only", "outbound_only", "N", "The last N nodes cannot be dialled");
  setting("--guarded", "guarded", "N", "The first N nodes guard their lists");
  setting("--latency", "link.latency", "TIME", "Of each link, one way, like 50ms");
  setting("--jitter", "link.jitter", "TIME", "The most that is added to the latency");
  setting("--bandwidth", "link.bandwidth", "RATE", "Of each link, like 100Mbit/s");
  setting("--loss", "link.loss", "SHARE", "Of packets, like 0.01 or 1%");
  setting("--writes", "workload.writes_per_second", "N", "Changes a second, in the whole consortium");
  setting("--mode", "mode", "NAME", "async or sync");
  setting("--epsilon", "epsilon", "TIME", "How long until a silent lender is stale");
  setting("--protocol", "protocol", "NAME", "soden, no_labels, labels_only, flooding or timed");
  declare_html(run, line);
  declare_trace(run, line);
}

void declare_fuzz(CLI::App& app, CommandLine& line) {
  auto& fuzz = declare_command(app, line, "fuzz", "Run random schedules of faults", fuzz_command);
  declare_whole(fuzz, "--seeds", line.seeds, 1, 1'000'000'000, "How many schedules");
  declare_whole(fuzz, "--first-seed", line.first_seed, 0, last_seed, "Where to start");
  fuzz.add_flag("--guarded", line.guarded, "Add guarded lists and their faults to each schedule");
  fuzz.add_flag("--records", line.records, "Add recorded checks and erasures");
  fuzz.add_flag("--signals", line.signals, "Add signals and their faults, a voted category, and facts");
  fuzz.add_flag("--keep-going", line.keep_going, "Do not stop at the first seed that fails");
  declare_jobs(fuzz, line);
  declare_trace(fuzz, line);
}

void declare_compare(CLI::App& app, CommandLine& line) {
  auto& compare = declare_command(app, line, "compare", "Measure five ways to gossip", compare_command);
  declare(compare, "--nodes", "N,...", "Sizes of consortium (default: 5,50,200,1000)",
          [&line](const std::string& text) {
            std::set<std::size_t> sizes;
            for (const std::string& size : comma_separated(text))
              sizes.insert(read_whole(size, 2, max_nodes));
            line.sizes.assign(sizes.begin(), sizes.end());
          });
  declare_whole(compare, "--idle-nodes", line.idle_nodes, 2, max_nodes, "Size of the idle consortium");
  declare_whole(compare, "--import", line.import_size, 1, largest_import, "Listings in the bulk import");
  declare_whole(compare, "--seed", line.seed, 0, last_seed, "Of every run");
  declare_jobs(compare, line);
  declare_html(compare, line);
}

void declare_experiments(CLI::App& app, CommandLine& line) {
  auto& command = declare_command(app, line, "experiments",
                                  "Measure the published claims about Bloom filters", experiments_command);
  std::vector<std::string_view> names;
  std::string list = "Experiments:";
  for (const experiments::Experiment& experiment : experiments::all_experiments()) {
    names.push_back(experiment.name);
    std::string name{experiment.name};
    name.resize(12, ' ');
    list.append("\n  ").append(name).append(experiment.title);
  }
  command.footer(list);
  declare(command, "--only", "NAME,...", "Which experiments to run (default: all)",
          [&line, names](const std::string& text) {
            for (const std::string& name : comma_separated(text)) line.only.insert(read_choice(name, names));
          });
  command.add_flag("--quick", line.quick, "A fiftieth of the size: seconds, and noisier figures");
  declare_whole(command, "--seed", line.seed, 0, last_seed, "Of the entries and the queries");
  declare_jobs(command, line);
  declare_html(command, line);
}

}  // namespace

void parse_command_line(int argc, char** argv, CommandLine& line) {
  line.json = std::find(argv, argv + argc, std::string_view{"--json"}) != argv + argc;
  line.jobs = std::max(1U, std::thread::hardware_concurrency());
  CLI::App app{"Runs soden's nodes on a virtual network, and checks their promises.", "soden-sim"};
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "soden-sim " SODEN_VERSION);
  declare_run(app, line);
  declare_fuzz(app, line);
  declare_compare(app, line);
  declare_experiments(app, line);
  std::vector<CLI::App*> commands = app.get_subcommands({});
  commands.push_back(&app);
  for (CLI::App* command : commands) {
    command->add_flag("--json")->description("Print results and errors as JSON");
  }

  const auto refuse = [&](const std::string& cause) {
    const auto reached = app.get_subcommands();
    throw Error{"usage", cause,
                "see `soden-sim " + (reached.empty() ? "" : reached[0]->get_name() + ' ') + "--help`"};
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& problem) {
    if (problem.get_exit_code() != 0) refuse(problem.what());
    app.exit(problem);
    line.command = nullptr;
    return;
  }
  if (line.command == nullptr) refuse("no command is given");
  if (line.seeds - 1 > last_seed - line.first_seed) refuse("the seeds would run past the largest there is");
}

}  // namespace soden::sim
