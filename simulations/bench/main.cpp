#include <functional>
#include <map>
#include <string>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace {

constexpr const char* about_modes =
    R"(story   Five real nodes import, check, withdraw and catch up, beside Redis.
files   One node imports a clean file, a messy one, and a clean one ten times as long, and screens the first.
peers   Serving, importing and spreading beside Redis and Serf, and beside RedisBloom if given its module.
scale   One node takes fifty lists. With --rows 20000000 that is a billion listings.
nights  The disk that a list takes over thirty nightly replacements.
idle    The traffic of fifteen idle nodes, beside another soden if given one.
phones  Reading other countries' numbers, beside Vietnamese ones.
records Recorded checks beside a bare sync of the disk.
guarded Guarded lists beside their bare libsodium calls, and open ones beside another soden if given one.

signals Applications in bursts, and beside guarded checks.
signals-month The disk that signals take over 90 days, with a million applications a month at each of five lenders.
Every answer is checked. Exits 1 on a wrong one, and 2 if the run fails. A missed target is only printed.
Files go under $TMPDIR, and take up to 2 kB for each row.)";

}  // namespace

int main(int argc, char** argv) try {
  using namespace soden::bench;
  std::string mode = "story";
  std::uint64_t rows = 5'000'000;
  std::string bloom_module;
  std::string baseline;
  const std::map<std::string, std::function<void(std::uint64_t)>> modes{
      {"story", run_story},
      {"files", run_files},
      {"peers", [&](std::uint64_t size) { run_peers(size, bloom_module); }},
      {"scale", run_scale},
      {"nights", run_nights},
      {"idle", [&](std::uint64_t) { run_idle(baseline); }},
      {"phones", [](std::uint64_t) { run_phones(); }},
      {"records", run_records},
      {"signals", run_signals},
      {"signals-month", run_signal_months},
      {"guarded", [&](std::uint64_t size) { run_guarded(size, baseline); }}};

  CLI::App app{"Measures soden beside its peers.", "soden-bench"};
  app.footer(about_modes);
  app.add_option("MODE", mode, "What to measure")->check(CLI::IsMember{&modes})->capture_default_str();
  app.add_option("--rows", rows, "Rows in a list")
      ->check(CLI::Range{1'000, 20'000'000})
      ->capture_default_str();
  app.add_option("--redisbloom", bloom_module, "RedisBloom's module");
  app.add_option("--baseline", baseline, "Another soden, such as the last release")->check(CLI::ExistingFile);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? 0 : 2;
  }

  catch_interruptions();
  modes.at(mode)(rows);
  print_heading("Every answer was right.");
  return 0;
} catch (const soden::bench::Wrong& wrong) {
  std::fprintf(stderr, "soden-bench: WRONG: %s\n", wrong.what());
  return 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "soden-bench: %s\n", failure.what());
  return 2;
}
