#include "simulations/sim/experiments_report.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "daemon/report/chart.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

using experiments::Claim;
using experiments::Plot;
using experiments::Sheet;
using experiments::Unit;

/// To three digits, and never with an exponent.
std::string share_text(double share) {
  if (!std::isfinite(share)) return "-";
  if (share == 0) return "0%";
  const double percent = 100 * share;
  const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(std::abs(percent)))));
  std::string text = fmt::format("{:.{}f}", percent, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + '%';
}

std::string amount_text(double amount, Unit unit) {
  if (unit == Unit::share) return share_text(amount);
  return unit == Unit::bytes ? bytes_text(amount) : grouped(std::llround(amount));
}

Json amount_json(double amount, Unit unit) {
  return unit == Unit::share ? Json(amount) : Json(std::llround(amount));
}

std::string measured_text(const Claim& claim) {
  const std::string least = amount_text(claim.least, claim.unit);
  const std::string most = amount_text(claim.most, claim.unit);
  return fmt::format("{} {}", least == most ? least : least + " to " + most, claim.measure);
}

std::string holds_text(const Claim& claim) {
  if (claim.held == claim.tried) return "yes";
  return claim.held == 0 ? "NO" : fmt::format("in {} of {}", claim.held, claim.tried);
}

Table claim_table(const Study& study) {
  Table table{{"Claim", "measured", "holds"}};
  for (const auto& [experiment, findings] : study.parts) {
    for (const Claim& claim : findings.claims) {
      table.push_back(
          {fmt::format("{}: {}", experiment.name, claim.published), measured_text(claim), holds_text(claim)});
    }
  }
  return table;
}

Table sheet_table(const Sheet& sheet) {
  Table table(1 + sheet.rows.size());
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    table[0].emplace_back(sheet.columns[column].heading);
    for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
      table[row + 1].push_back(amount_text(sheet.rows[row][column], sheet.columns[column].unit));
    }
  }
  return table;
}

std::string study_note(const Study& study) {
  return fmt::format("Seed {}, at {}. Each claim is judged in every set-up that bears on it.", study.seed,
                     study.quick ? "the quick size, where rare errors are too few to trust" : "full size");
}

/// As lines that fit a terminal.
std::string wrapped(std::string text) {
  constexpr std::size_t width = 100;
  for (std::size_t start = 0; text.size() - start > width;) {
    const std::size_t gap = text.rfind(' ', start + width);
    if (gap == std::string::npos || gap < start) break;
    text[gap] = '\n';
    start = gap + 1;
  }
  return text + '\n';
}

struct Series {
  experiments::Column column;
  std::vector<Point> points;
};

/// With each row in a slot of its own.
std::vector<Series> series_of(const Sheet& sheet, const std::vector<std::string_view>& keys) {
  std::vector<Series> all;
  for (const std::string_view key : keys) {
    const std::size_t column =
        std::ranges::find(sheet.columns, key, &experiments::Column::key) - sheet.columns.begin();
    Series& series = all.emplace_back(Series{sheet.columns.at(column)});
    for (const auto& row : sheet.rows) {
      series.points.push_back({static_cast<double>(series.points.size() + 1), row[column]});
    }
  }
  return all;
}

Axis axis_for(const Plot& plot, const std::vector<Series>& measured) {
  std::vector<double> values;
  if (plot.published) values.push_back(*plot.published);
  for (const Series& series : measured) {
    for (const Point& point : series.points) values.push_back(point.y);
  }
  const auto label = [unit = measured.front().column.unit](double value) { return amount_text(value, unit); };
  return plot.is_logarithmic ? Axis::decades(std::string{plot.title}, values, label)
                             : Axis::fractions(std::string{plot.title}, std::ranges::max(values), label);
}

Chart plot_chart(const Sheet& sheet, const Plot& plot) {
  constexpr std::array strong{colour::blue, colour::red, colour::green, colour::purple};
  constexpr std::array pale{colour::sky, colour::orange};
  const std::vector<Series> measured = series_of(sheet, plot.measured);
  const std::vector<Series> predicted = series_of(sheet, plot.predicted);
  const experiments::Column& varied = sheet.columns.front();
  const auto row_at = [&](double slot) {
    return amount_text(sheet.rows[static_cast<std::size_t>(slot) - 1].front(), varied.unit);
  };
  const Axis x = Axis::slots(std::string{varied.heading}, sheet.rows.size(), row_at);
  Chart chart{x, axis_for(plot, measured), 280};

  if (plot.published) {
    chart.line("published", colour::black, {{x.low, *plot.published}, {x.high, *plot.published}});
  }
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    chart.line(predicted[i].column.heading, pale.at(i), predicted[i].points);
  }
  for (std::size_t i = 0; i < measured.size(); ++i) {
    std::vector<Point> points = measured[i].points;
    // Side by side within the slot, so that equal figures do not hide each other.
    const double shift = (static_cast<double>(2 * i + 1) - static_cast<double>(measured.size())) / 240;
    for (Point& point : points) point.x += shift * (x.high - x.low);
    if (predicted.empty()) chart.line({}, strong.at(i), points);
    chart.dots(measured[i].column.heading, strong.at(i), points);
  }
  return chart;
}

Json findings_json(const Study::Part& part) {
  Json claims = Json::object();
  for (const Claim& claim : part.findings.claims) {
    claims[std::string{claim.key}] = {{"published", claim.published},
                                      {"measure", claim.measure},
                                      {"least", amount_json(claim.least, claim.unit)},
                                      {"most", amount_json(claim.most, claim.unit)},
                                      {"tried", claim.tried},
                                      {"held", claim.held}};
  }
  Json tables = Json::object();
  for (const Sheet& sheet : part.findings.sheets) {
    for (const auto& row : sheet.rows) {
      Json cells = Json::object();
      for (std::size_t i = 0; i < row.size(); ++i) {
        cells[std::string{sheet.columns[i].key}] = amount_json(row[i], sheet.columns[i].unit);
      }
      tables[std::string{sheet.key}].push_back(std::move(cells));
    }
  }
  return {{"title", part.experiment.title},
          {"source", part.experiment.source},
          {"setup", part.findings.setup},
          {"claims", std::move(claims)},
          {"tables", std::move(tables)}};
}

}  // namespace

std::string study_text(const Study& study) {
  std::string text;
  for (const auto& [experiment, findings] : study.parts) {
    text += fmt::format("== {}: {}\n{}.\n{}\n", experiment.name, experiment.title, experiment.source,
                        wrapped(findings.setup));
    for (const Sheet& sheet : findings.sheets) {
      text += fmt::format("{}:\n{}\n", sheet.title, tabulated(sheet_table(sheet)));
    }
  }
  return fmt::format("{}== Claims\n{}\n{}", text, wrapped(study_note(study)), tabulated(claim_table(study)));
}

Json study_json(const Study& study) {
  Json parts = Json::object();
  for (const Study::Part& part : study.parts) parts[std::string{part.experiment.name}] = findings_json(part);
  return {{"seed", study.seed}, {"quick", study.quick}, {"experiments", std::move(parts)}};
}

Page study_page(const Study& study) {
  Page page{"Published claims about Bloom filters, measured", "soden-sim"};
  page.paragraph(study_note(study), "note");
  page.table(claim_table(study));
  for (const auto& [experiment, findings] : study.parts) {
    page.section(experiment.title, experiment.source);
    page.paragraph(findings.setup);
    for (const Claim& claim : findings.claims) {
      page.paragraph(fmt::format("{}. Measured: {}. Holds in {} of {}.", claim.published,
                                 measured_text(claim), claim.held, counted(claim.tried, "set-up")),
                     claim.held == claim.tried ? "good" : "bad");
    }
    for (const Sheet& sheet : findings.sheets) {
      page.subsection(sheet.title);
      for (const Plot& plot : sheet.plots) page.add(plot_chart(sheet, plot).html());
      page.table(sheet_table(sheet));
    }
  }
  return page;
}

}  // namespace soden::sim
