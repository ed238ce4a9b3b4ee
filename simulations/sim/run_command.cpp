#include <filesystem>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "simulations/sim/command_line.hpp"
#include "simulations/sim/jobs.hpp"
#include "simulations/sim/page_file.hpp"
#include "simulations/sim/run_page.hpp"
#include "simulations/sim/scenario_file.hpp"
#include "simulations/sim/summary.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

Json percentiles_json(const Sample& times) {
  return {{"p50", figure_json(times.percentile(50))},
          {"p90", figure_json(times.percentile(90))},
          {"p99", figure_json(times.percentile(99))},
          {"max", figure_json(times.percentile(100))}};
}

Json verdicts_json(const Result::Verdicts& verdicts) {
  return {{"clear", verdicts.clear},
          {"listed", verdicts.listed},
          {"unknown", verdicts.unknown},
          {"late_clear", verdicts.late_clear}};
}

Json node_json(const Result::Node& node) {
  return {{"name", node.name},
          {"member", node.member},
          {"links", node.links},
          {"bytes_sent", node.bytes_sent},
          {"bytes_received", node.bytes_received},
          {"updates_received", node.updates_received},
          {"duplicates", node.duplicates},
          {"update_bytes_received", node.update_bytes_received},
          {"duplicate_bytes", node.duplicate_bytes},
          {"listings", node.listings},
          {"content_hash", node.content_hash}};
}

Json change_json(const Result::Spread& spread) {
  return {{"at_ms", spread.at.count()},
          {"writer", spread.writer + 1},
          {"listings", spread.listings},
          {"audience", spread.audience},
          {"reached", spread.delays.size()},
          {"half_ms", figure_json(time_to_reach(spread, 50))},
          {"all_ms", figure_json(time_to_reach(spread, 100))}};
}

template <typename Item>
Json list_json(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json run_json(const Scenario& scenario, const Result& result) {
  const Totals totals{result};
  return {{"scenario", scenario_json(scenario)},
          {"converged", result.converged},
          {"converged_after_ms", result.converged_after ? Json(result.converged_after->count()) : Json()},
          {"violations", violations_json(result)},
          {"writes", {{"acknowledged", result.writes_acknowledged}, {"refused", result.writes_refused}}},
          {"latency_ms",
           {{"one_member", percentiles_json(delivery_times(result))},
            {"half", percentiles_json(times_to_reach(result, 50))},
            {"99_percent", percentiles_json(times_to_reach(result, 99))},
            {"all", percentiles_json(times_to_reach(result, 100))}}},
          {"check_ms", percentiles_json(Sample{result.check_times})},
          {"bytes_sent", totals.traffic.bytes_sent},
          {"copies", figure_json(copies(totals.traffic))},
          {"verdicts", verdicts_json(totals.verdicts)},
          {"verdicts_by_second", list_json(result.verdicts, verdicts_json)},
          {"changes", list_json(result.spreads, change_json)},
          {"nodes", list_json(result.nodes, node_json)},
          {"events", result.events}};
}

std::string run_text(const Scenario& scenario, const Result& result) {
  std::string text = scenario.description.empty() ? "" : scenario.description + "\n\n";
  text += fmt::format("{}\n\n", fmt::join(setup_lines(scenario), "\n"));

  constexpr std::size_t most_rows = 20;
  constexpr std::size_t first_rows = 10;
  Table nodes = node_table(result);
  const bool is_cut = result.nodes.size() > most_rows;
  if (is_cut) nodes.resize(1 + first_rows);
  text += tabulated(nodes);
  if (is_cut) text += fmt::format("and {} more, in --json and --html\n", result.nodes.size() - first_rows);

  text += fmt::format("\n{}\n{}\n\n", tabulated(spread_table(result)), fmt::join(total_lines(result), "\n"));
  if (const std::string timeline = timeline_text(scenario, result); !timeline.empty())
    text += timeline + '\n';
  return text + outcome_text(result) + '\n';
}

Result run_watched(const Scenario& scenario, bool trace) {
  if (trace) return run_caught(scenario, {.trace = print_trace});
  ProgressBar bar;
  return run_caught(scenario, {.progress = [&](double done) {
                      bar.show("simulating", static_cast<std::uint64_t>(done * 1000), 1000);
                    }});
}

}  // namespace

int run_command(const CommandLine& line) {
  const Scenario scenario = load_scenario(line.file, line.overrides);
  if (std::error_code absent;
      line.file && line.html && std::filesystem::equivalent(*line.file, *line.html, absent)) {
    throw Error{"usage", "--html names the scenario itself", "give the page another name"};
  }
  if (line.html) check_writable(*line.html);

  const Result result = run_watched(scenario, line.trace);
  if (line.html) save_page(*line.html, run_page(scenario, result));
  print(line.json ? dump(run_json(scenario, result)) + '\n' : run_text(scenario, result));
  return passed(result) ? 0 : 1;
}

}  // namespace soden::sim
