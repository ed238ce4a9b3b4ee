#include "simulations/sim/run_page.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "daemon/report/chart.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

double in_seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }
std::string whole_text(double value) { return grouped(static_cast<std::uint64_t>(value)); }
std::string percent_text(double value) { return fmt::format("{:g}%", value); }

class RunPlots {
 public:
  RunPlots(const Scenario& scenario, const Result& result)
      : scenario_{scenario}, result_{result}, deliveries_{delivery_times(result)} {}

  [[nodiscard]] bool has_spreads() const { return !deliveries_.empty(); }

  [[nodiscard]] Chart timeline() const {
    const std::size_t rows = scenario_.faults.size() + result_.violations.size();
    Chart chart{run_axis(), {.high = static_cast<double>(rows)}, static_cast<int>(52 + 32 * rows)};
    double row = static_cast<double>(rows) - 0.5;
    for (const Fault& fault : scenario_.faults) {
      chart.span(fault_text(fault), fault.is_lasting() ? colour::orange : colour::blue, in_seconds(fault.at),
                 end_of(fault), row--);
    }
    for (const auto& [at, what] : result_.violations) {
      chart.span("violation", colour::red, in_seconds(at), in_seconds(at), row--);
    }
    return chart;
  }

  [[nodiscard]] Chart spread_over_run() const {
    std::vector<Point> half;
    std::vector<Point> all;
    std::vector<Point> lost;
    for (const Result::Spread& spread : result_.spreads) {
      if (spread.audience == 0) continue;
      const Point middle{in_seconds(spread.at), time_to_reach(spread, 50)};
      const Point last{middle.x, time_to_reach(spread, 100)};
      if (std::isfinite(middle.y)) half.push_back(middle);
      (std::isfinite(last.y) ? all : lost).push_back(last);
    }
    Chart chart = shaded_chart(delay_axis("time to spread"));
    chart.dots("to half of the members", colour::sky, half);
    chart.dots("to every member", colour::blue, all);
    chart.dots("never reached some member", colour::red, lost);
    return chart;
  }

  [[nodiscard]] Chart spread_of_a_change() const {
    const Axis time = delay_axis("time since the change was acknowledged");
    const auto curve = [&](const Sample& times) {
      constexpr int steps = 430;
      std::vector<Point> points;
      for (int step = 0; step <= steps; ++step) {
        const double x = time.low * std::pow(time.high / time.low, 1.0 * step / steps);
        points.push_back({x, 100 * times.share_within(x)});
      }
      return points;
    };
    const auto slowest = std::ranges::max_element(result_.spreads, {}, [](const auto& spread) {
      return spread.audience == 0 ? -1 : time_to_reach(spread, 100);
    });
    Chart chart{time, Axis::linear("members that hold it", 100, percent_text)};
    chart.line("the slowest change", colour::orange, curve(delivery_times({.spreads = {*slowest}})));
    chart.line("the average change", colour::blue, curve(deliveries_));
    return chart;
  }

  [[nodiscard]] Chart percentiles() const {
    static constexpr std::array<double, 8> percents{10, 25, 50, 75, 90, 99, 99.9, 100};
    const auto label = [](double slot) {
      const double percent = percents.at(static_cast<std::size_t>(slot) - 1);
      return percent == 100 ? "worst" : fmt::format("p{:g}", percent);
    };
    Chart chart{Axis::slots("percentile", percents.size(), label), delay_axis("time to spread")};
    const auto add = [&](std::string_view name, std::string_view colour, const Sample& times) {
      std::vector<Point> points;
      for (const double percent : percents) {
        const double time = times.percentile(percent);
        if (std::isfinite(time)) points.push_back({static_cast<double>(points.size() + 1), time});
      }
      chart.line(name, colour, points);
      chart.dots("", colour, points);
    };
    add("to a given member", colour::green, deliveries_);
    add("to every member", colour::blue, times_to_reach(result_, 100));
    return chart;
  }

  [[nodiscard]] Chart verdicts() const {
    // Each layer is drawn from the axis up to its running total, tallest first. The rare ones lie on the
    // axis.
    const std::size_t seconds = result_.verdicts.size();
    const std::size_t width = seconds / 200 + 1;
    std::array<std::vector<Bar>, 4> layers;
    double most = 0;
    for (std::size_t first = 0; first < seconds; first += width) {
      const std::size_t end = std::min(first + width, seconds);
      std::array<std::uint64_t, 4> totals{};
      for (std::size_t second = first; second < end; ++second) {
        const auto& [clear, listed, unknown, late] = result_.verdicts[second];
        totals[0] += unknown + listed + clear;
        totals[1] += late + unknown + listed;
        totals[2] += late + unknown;
        totals[3] += late;
      }
      for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        const double rate = static_cast<double>(totals[layer]) / static_cast<double>(end - first);
        layers[layer].push_back({static_cast<double>(first), static_cast<double>(end), rate});
        most = std::max(most, rate);
      }
    }
    Chart chart = shaded_chart(Axis::linear("answers a second", most, whole_text));
    chart.bars("clear", colour::grey, layers[0]);
    chart.bars("listed", colour::sky, layers[1]);
    chart.bars("unknown", colour::orange, layers[2]);
    chart.bars("late clear", "#8b1a1a", layers[3]);
    return chart;
  }

  [[nodiscard]] Chart bytes() const {
    const auto sent = node_bars(&Result::Node::bytes_sent);
    const auto received = node_bars(&Result::Node::bytes_received);
    Chart chart = node_chart("bytes", std::max(tallest(sent), tallest(received)), bytes_text);
    std::vector<Point> marks;
    marks.reserve(received.size());
    for (const Bar& bar : received) marks.push_back({(bar.left + bar.right) / 2, bar.top});
    chart.bars("sent", colour::sky, sent);
    chart.dots("received", colour::blue, marks);
    return chart;
  }

  [[nodiscard]] Chart duplicates() const {
    const auto received = node_bars(&Result::Node::updates_received);
    Chart chart = node_chart("updates received", tallest(received), whole_text);
    chart.bars("first copies", colour::grey, received);
    chart.bars("duplicates", colour::red, node_bars(&Result::Node::duplicates));
    return chart;
  }

 private:
  [[nodiscard]] double end_of(const Fault& fault) const {
    return in_seconds(fault.is_lasting() ? std::min(fault.at + fault.lasts, scenario_.duration) : fault.at);
  }

  [[nodiscard]] Axis run_axis() const {
    Duration end = scenario_.duration;
    for (const Result::Violation& violation : result_.violations) end = std::max(end, violation.at);
    return Axis::linear("seconds into the run", in_seconds(end), whole_text);
  }

  [[nodiscard]] Axis delay_axis(std::string title) const {
    const double most = deliveries_.largest_finite();
    return Axis::logarithmic(std::move(title), std::min(deliveries_.percentile(0), most), most, delay_text);
  }

  [[nodiscard]] Chart shaded_chart(Axis y) const {
    Chart chart{run_axis(), std::move(y)};
    for (const Fault& fault : scenario_.faults) {
      if (fault.is_lasting()) chart.shade(in_seconds(fault.at), end_of(fault));
    }
    return chart;
  }

  [[nodiscard]] Chart node_chart(std::string title, double most, const Axis::Label& label) const {
    return {Axis::slots("lender", result_.nodes.size(), whole_text),
            Axis::linear(std::move(title), most, label)};
  }

  [[nodiscard]] std::vector<Bar> node_bars(std::uint64_t Result::Node::*counter) const {
    const double half_width = result_.nodes.size() > 100 ? 0.5 : 0.35;
    std::vector<Bar> bars;
    for (const Result::Node& node : result_.nodes) {
      const auto slot = static_cast<double>(bars.size() + 1);
      bars.push_back({slot - half_width, slot + half_width, static_cast<double>(node.*counter)});
    }
    return bars;
  }

  static double tallest(const std::vector<Bar>& bars) {
    return bars.empty() ? 0 : std::ranges::max(bars, {}, &Bar::top).top;
  }

  const Scenario& scenario_;
  const Result& result_;
  Sample deliveries_;
};

}  // namespace

Page run_page(const Scenario& scenario, const Result& result) {
  const RunPlots plots{scenario, result};
  Page page{scenario.name, "soden-sim"};
  page.paragraph(scenario.description);
  page.paragraph(outcome_text(result), passed(result) ? "good" : "bad");
  for (const auto& [at, what] : result.violations) {
    page.paragraph(fmt::format("At {}: {}", duration_text(at), what));
  }
  page.list(setup_lines(scenario));
  page.list(total_lines(result));

  const bool is_calm = scenario.faults.empty() && result.violations.empty();
  page.section("Fault timeline",
               is_calm ? "No faults." : "Faults that last are shaded in the next two plots.");
  if (!is_calm) page.add(plots.timeline().html());

  page.section("Verdicts over time",
               "A late clear was given when a lender had listed the person, and the news had not arrived.");
  page.add(plots.verdicts().html());

  if (plots.has_spreads()) {
    page.section("Spread over time", "Each change has two dots, at the moment when it was acknowledged.");
    page.add(plots.spread_over_run().html());
    page.section("Spread of one change");
    page.add(plots.spread_of_a_change().html());
    page.section("Latency percentiles", "From the acknowledgement of a change until others hold it.");
    page.add(plots.percentiles().html());
    page.table(spread_table(result));
  } else {
    page.section("Spread over time", "No change had another member to reach.");
  }

  page.section("Bytes per node", "During the workload, with what TLS, TCP and IP would add.");
  page.add(plots.bytes().html());
  page.section("Duplicates per node", "A duplicate is the body of an update that had arrived before.");
  page.add(plots.duplicates().html());
  page.section("Nodes");
  page.table(node_table(result));
  return page;
}

}  // namespace soden::sim
