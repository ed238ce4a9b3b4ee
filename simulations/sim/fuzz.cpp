#include <array>
#include <csignal>
#include <cstring>
#include <optional>

#include <fmt/format.h>
#include <unistd.h>

#include "daemon/cli/terminal.hpp"
#include "simulations/sim/command_line.hpp"
#include "simulations/sim/jobs.hpp"
#include "simulations/sim/summary.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

// A failed assertion in a node ends the whole process, and must not take its seed with it.
thread_local std::array<char, 160> last_words{};
std::array<struct sigaction, NSIG> earlier_handlers{};

void say_last_words(int signal) {
  [[maybe_unused]] const auto written =
      ::write(STDERR_FILENO, last_words.data(), std::strlen(last_words.data()));
  // On return the fault recurs, or abort() goes on, and a sanitizer's handler gets its turn.
  ::sigaction(signal, &earlier_handlers[signal], nullptr);
}

void name_seeds_that_crash() {
  struct sigaction action {};
  action.sa_handler = say_last_words;
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE})
    ::sigaction(signal, &action, &earlier_handlers[signal]);
}

class Fuzzer {
 public:
  explicit Fuzzer(const CommandLine& line) : line_{line} {}

  int run() {
    name_seeds_that_crash();
    // Traces are written as they come, so that a crash loses none. One thread keeps them apart.
    if (line_.trace) {
      for (std::uint64_t job = 0; job < line_.seeds && try_seed(line_.first_seed + job)();) ++job;
    } else {
      bar_.emplace();
      run_jobs(
          line_.seeds, line_.jobs, [this](std::uint64_t job) { return try_seed(line_.first_seed + job); },
          [this] { bar_->show("fuzzing", tried_, line_.seeds); });
      bar_.reset();
    }
    print(line_.json ? dump(json()) + '\n' : closing_line());
    return failures_.empty() ? 0 : 1;
  }

 private:
  [[nodiscard]] std::string replay_command(std::uint64_t seed) const {
    return fmt::format("soden-sim fuzz{}{}{} --seeds 1 --first-seed {} --trace",
                       line_.guarded ? " --guarded" : "", line_.records ? " --records" : "",
                       line_.signals ? " --signals" : "", seed);
  }

  /// Safe on any thread.
  Sequel try_seed(std::uint64_t seed) {
    *fmt::format_to(last_words.data(), "\nSeed {} crashed. Replay: {}\n", seed, replay_command(seed)) = '\0';
    Scenario scenario = line_.guarded ? random_guarded_scenario(seed) : random_scenario(seed);
    if (line_.records) add_records(scenario);
    if (line_.signals) add_signals(scenario);
    Result result = run_caught(scenario, line_.trace ? Observer{.trace = print_trace} : Observer{});
    return [this, seed, scenario = std::move(scenario), result = std::move(result)] {
      record(seed, scenario, result);
      return passed(result) || line_.keep_going;
    };
  }

  void record(std::uint64_t seed, const Scenario& scenario, const Result& result) {
    ++tried_;
    faults_ += scenario.faults.size();
    writes_ += result.writes_acknowledged;
    const Result::Verdicts verdicts = Totals{result}.verdicts;
    answers_ += verdicts.clear + verdicts.listed + verdicts.unknown;
    for (const std::string& name : result.situations) {
      Json& situation = situations_.emplace(name, Json{{"first_seed", seed}, {"seeds", 0}}).first.value();
      situation["seeds"] = situation["seeds"].get<std::uint64_t>() + 1;
    }
    if (passed(result)) return;

    failures_.push_back({{"seed", seed},
                         {"converged", result.converged},
                         {"violations", violations_json(result)},
                         {"scenario", scenario_json(scenario)},
                         {"replay", replay_command(seed)}});
    if (line_.json) return;
    if (bar_) bar_.emplace();  // Wipes it.
    print(fmt::format("Seed {} {}\n{}\n{}Replay: {}\n\n", seed, outcome_text(result),
                      fmt::join(setup_lines(scenario), "\n"), timeline_text(scenario, result),
                      replay_command(seed)));
  }

  [[nodiscard]] Json json() const {
    return {{"first_seed", line_.first_seed},
            {"seeds", tried_},
            {"passed", tried_ - failures_.size()},
            {"failures", failures_},
            {"faults", faults_},
            {"writes", writes_},
            {"answers", answers_},
            {"situations", situations_}};
  }

  [[nodiscard]] std::string closing_line() const {
    return fmt::format("{} of {} passed, from seed {}: {}, {}, {} checked.\n",
                       grouped(tried_ - failures_.size()), counted(tried_, "seed"), line_.first_seed,
                       counted(faults_, "fault"), counted(writes_, "write"), counted(answers_, "answer"));
  }

  const CommandLine& line_;
  std::optional<ProgressBar> bar_;
  Json failures_ = Json::array();
  std::uint64_t tried_ = 0;
  std::uint64_t faults_ = 0;
  std::uint64_t writes_ = 0;
  std::uint64_t answers_ = 0;
  Json situations_ = Json::object();
};

}  // namespace

int fuzz_command(const CommandLine& line) { return Fuzzer{line}.run(); }

}  // namespace soden::sim
