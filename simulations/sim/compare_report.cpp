#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "daemon/report/chart.hpp"
#include "simulations/sim/compare.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

using Figure = double Comparison::Row::*;

std::string rate_text(double bytes) { return std::isnan(bytes) ? "-" : bytes_text(bytes) + "/s"; }

struct Target {
  std::string_view id;
  std::string_view what;
  double limit;
  /// NaN if the size that it names was not run, or the run failed.
  double measured;
  std::string (*text)(double);

  [[nodiscard]] Json met() const { return std::isnan(measured) ? Json() : Json(measured <= limit); }
};

/// The worst that soden's protocol did at `nodes`, or at any size if that is 0.
double worst_of(const Comparison& comparison, Figure figure, std::size_t nodes = 0) {
  double worst = no_figure;
  for (const Comparison::Row& row : comparison.rows) {
    if (row.protocol != Protocol::soden || (nodes != 0 && row.nodes != nodes)) continue;
    if (std::isnan(row.*figure)) return no_figure;
    worst = std::fmax(worst, row.*figure);
  }
  return worst;
}

std::vector<Target> targets_of(const Comparison& comparison) {
  using Row = Comparison::Row;
  const Comparison::Idle idle = comparison.idle.nodes == 100 ? comparison.idle : Comparison::Idle{};
  return {{"spread_median", "99% of 200 nodes hold a small update, median", 500,
           worst_of(comparison, &Row::median_ms, 200), delay_text},
          {"spread_p99", "99% of 200 nodes hold a small update, p99", 500,
           worst_of(comparison, &Row::p99_ms, 200), delay_text},
          {"small_copies", "Copies of a small update a node, worst size", 1.5,
           worst_of(comparison, &Row::small_copies), ratio_text},
          {"bulk_copies", "Copies of a bulk import a node, worst size", 1.05,
           worst_of(comparison, &Row::bulk_copies), ratio_text},
          {"idle_mean", "An idle node of 100 sends, on average", 10'000, idle.mean, rate_text},
          {"idle_busiest", "The busiest idle node of 100 sends", 10'000, idle.busiest, rate_text}};
}

Table target_table(const Comparison& comparison) {
  Table table{{"Target", "limit", "measured", "result"}};
  for (const Target& target : targets_of(comparison)) {
    const Json met = target.met();
    table.push_back({std::string{target.what}, target.text(target.limit), target.text(target.measured),
                     met.is_null()     ? "not measured"
                     : met.get<bool>() ? "met"
                                       : "MISSED"});
  }
  return table;
}

Table protocol_table(const Comparison& comparison) {
  Table table{
      {"Protocol", "nodes", "updates", "to 99%, median", "p99", "copies", "sent a node", "import copies"}};
  for (const Comparison::Row& row : comparison.rows) {
    table.push_back({std::string{word_for(row.protocol)}, grouped(row.nodes), grouped(row.updates),
                     delay_text(row.median_ms), delay_text(row.p99_ms), ratio_text(row.small_copies),
                     rate_text(row.bytes_per_second), ratio_text(row.bulk_copies)});
  }
  return table;
}

std::string method_text(const Comparison& comparison) {
  return fmt::format(
      "Seed {}, 50 ms links: five small updates a second, and apart from them an import of {}.",
      comparison.seed, counted(comparison.import_size, "listing"));
}

std::string idle_text(const Comparison::Idle& idle) {
  return fmt::format("An idle node of {} sends {} on average, and the busiest {}.", grouped(idle.nodes),
                     rate_text(idle.mean), rate_text(idle.busiest));
}

/// A group of bars for each size, and in it a bar for each protocol.
Chart protocol_chart(const Comparison& comparison, Figure figure, std::string title,
                     const Axis::Label& label) {
  constexpr std::array colours{colour::blue, colour::sky, colour::purple, colour::red, colour::orange};
  constexpr std::size_t group = colours.size();
  const auto& rows = comparison.rows;
  double most = 0;
  for (const Comparison::Row& row : rows) {
    if (std::isfinite(row.*figure)) most = std::max(most, row.*figure);
  }
  const auto size_at = [&](double slot) {
    return grouped(rows[(static_cast<std::size_t>(slot) - 1) * group].nodes);
  };
  Chart chart{Axis::slots("nodes", rows.size() / group, size_at),
              Axis::linear(std::move(title), most, label)};
  for (std::size_t place = 0; place < group; ++place) {
    std::vector<Bar> bars;
    for (std::size_t size = 0; size < rows.size() / group; ++size) {
      const double value = rows[size * group + place].*figure;
      const double left = static_cast<double>(size) + 0.63 + 0.15 * static_cast<double>(place);
      if (std::isfinite(value)) bars.push_back({left, left + 0.14, value});
    }
    const Protocol protocol = rows[place].protocol;
    chart.bars(word_for(protocol), colours.at(static_cast<std::size_t>(protocol)), bars);
  }
  return chart;
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  std::string text =
      fmt::format("{}\n\n{}\n{}\n\n{}", method_text(comparison), tabulated(protocol_table(comparison)),
                  idle_text(comparison.idle), tabulated(target_table(comparison)));
  for (const std::string& failure : comparison.failures) text += "FAILED: " + failure + '\n';
  return text;
}

Json comparison_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const Comparison::Row& row : comparison.rows) {
    rows.push_back({{"protocol", word_for(row.protocol)},
                    {"nodes", row.nodes},
                    {"updates", row.updates},
                    {"median_ms", figure_json(row.median_ms)},
                    {"p99_ms", figure_json(row.p99_ms)},
                    {"small_copies", figure_json(row.small_copies)},
                    {"bytes_per_second", figure_json(row.bytes_per_second)},
                    {"bulk_copies", figure_json(row.bulk_copies)}});
  }
  Json targets = Json::object();
  for (const Target& target : targets_of(comparison)) {
    targets[std::string{target.id}] = {
        {"limit", target.limit}, {"measured", figure_json(target.measured)}, {"met", target.met()}};
  }
  return {{"seed", comparison.seed},
          {"import_listings", comparison.import_size},
          {"rows", std::move(rows)},
          {"idle",
           {{"nodes", comparison.idle.nodes},
            {"mean_bytes_per_second", figure_json(comparison.idle.mean)},
            {"busiest_bytes_per_second", figure_json(comparison.idle.busiest)}}},
          {"targets", std::move(targets)},
          {"converged", comparison.failures.empty()},
          {"failures", comparison.failures}};
}

Page comparison_page(const Comparison& comparison) {
  using Row = Comparison::Row;
  Page page{"Five ways to gossip", "soden-sim"};
  page.paragraph(method_text(comparison));
  for (const std::string& failure : comparison.failures) page.paragraph(failure, "bad");
  page.section("Targets");
  page.table(target_table(comparison));

  const auto plot = [&](std::string_view heading, Figure figure, std::string title,
                        const Axis::Label& label) {
    page.section(heading);
    page.add(protocol_chart(comparison, figure, std::move(title), label).html());
  };
  const auto times = [](double count) { return fmt::format("{:g}", count); };
  plot("Time until 99% of nodes hold the median update", &Row::median_ms, "time", delay_text);
  plot("The same for the slowest 1% of updates", &Row::p99_ms, "time", delay_text);
  plot("Copies of a small update that reach a node", &Row::small_copies, "copies", times);
  plot("Copies of a bulk import that reach a node", &Row::bulk_copies, "copies", times);
  plot("Traffic of the average node under small updates", &Row::bytes_per_second, "bytes a second",
       bytes_text);
  page.section("Figures", idle_text(comparison.idle));
  page.table(protocol_table(comparison));
  return page;
}

}  // namespace soden::sim
