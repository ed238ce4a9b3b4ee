#include "daemon/report/chart.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "daemon/report/page.hpp"

namespace soden::report {
namespace {

constexpr double chart_width = 960;
constexpr double plot_left = 76;
constexpr double plot_right = chart_width - 24;
constexpr double plot_top = 10;
constexpr double below_plot = 42;

/// 1, 2, 5, 10, 20 and so on.
double round_number(int index) {
  return (index % 3 == 0 ? 1 : index % 3 == 1 ? 2 : 5) * std::pow(10.0, std::floor(index / 3.0));
}

int index_of_round_number_from(double least) {
  int index = 0;
  while (round_number(index) < least) ++index;
  return index;
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escaped(text));
}

}  // namespace

Axis Axis::linear(std::string title, double most, const Label& label) {
  const double step = round_number(index_of_round_number_from(most / 7));
  const int steps = std::max(1, static_cast<int>(std::ceil(most / step)));
  Axis axis{.title = std::move(title), .high = steps * step};
  for (int i = 0; i <= steps; ++i) axis.ticks.push_back({i * step, label(i * step)});
  return axis;
}

Axis Axis::logarithmic(std::string title, double least, double most, const Label& label) {
  const int first = std::max(0, index_of_round_number_from(least / 1.2) - 1);
  const int last = std::max(first + 1, index_of_round_number_from(most));
  Axis axis{.title = std::move(title),
            .low = round_number(first),
            .high = round_number(last),
            .is_logarithmic = true};
  for (int i = first; i <= last; ++i) {
    if (last - first <= 10 || i % 3 == 0) axis.ticks.push_back({round_number(i), label(round_number(i))});
  }
  return axis;
}

Axis Axis::fractions(std::string title, double most, const Label& label) {
  constexpr double scale = 1e6;
  Axis axis = linear(std::move(title), most * scale, [&](double value) { return label(value / scale); });
  axis.high /= scale;
  for (Tick& tick : axis.ticks) tick.value /= scale;
  return axis;
}

Axis Axis::decades(std::string title, const std::vector<double>& values, const Label& label) {
  std::vector<double> positive;
  std::ranges::copy_if(values, std::back_inserter(positive), [](double value) { return value > 0; });
  const bool has_zero = positive.size() < values.size();
  if (positive.empty()) positive.push_back(1);
  const auto [least, most] = std::ranges::minmax(positive);
  const int first = static_cast<int>(std::floor(std::log10(least))) - (has_zero ? 1 : 0);
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(most))));
  Axis axis{.title = std::move(title),
            .low = std::pow(10.0, first),
            .high = std::pow(10.0, last),
            .is_logarithmic = true};
  for (int power = first; power <= last; ++power) {
    const double value = std::pow(10.0, power);
    axis.ticks.push_back({value, label(has_zero && power == first ? 0 : value)});
  }
  return axis;
}

Axis Axis::slots(std::string title, std::size_t count, const Label& label) {
  const auto size = static_cast<double>(std::max<std::size_t>(count, 1));
  const double step = round_number(index_of_round_number_from(size / 20));
  Axis axis{.title = std::move(title), .low = 0.5, .high = size + 0.5};
  for (int i = 1; i * step <= static_cast<double>(count); ++i)
    axis.ticks.push_back({i * step, label(i * step)});
  return axis;
}

double Axis::place(double value) const {
  value = std::clamp(value, low, high);
  return is_logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

Chart::Chart(Axis x, Axis y, int height) : x_{std::move(x)}, y_{std::move(y)}, height_{height} {}

double Chart::x_pixel(double value) const { return std::lerp(plot_left, plot_right, x_.place(value)); }

double Chart::y_pixel(double value) const {
  return std::lerp(height_ - below_plot, plot_top, y_.place(value));
}

void Chart::add_to_legend(std::string_view name, std::string_view colour) {
  if (name.empty()) return;
  legend_ += fmt::format(R"(<span><i style="background:{}"></i>{}</span> )", colour, escaped(name));
}

void Chart::line(std::string_view name, std::string_view colour, const std::vector<Point>& points) {
  add_to_legend(name, colour);
  marks_ += fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="2" points=")", colour);
  for (const auto& [x, y] : points) marks_ += fmt::format("{:.1f},{:.1f} ", x_pixel(x), y_pixel(y));
  marks_ += "\"/>\n";
}

void Chart::dots(std::string_view name, std::string_view colour, const std::vector<Point>& points) {
  if (points.empty()) return;
  add_to_legend(name, colour);
  marks_ += fmt::format(R"(<path stroke="{}" stroke-width="{}" stroke-linecap="round" d=")", colour,
                        points.size() > 400 ? 3 : 6);
  for (const auto& [x, y] : points) marks_ += fmt::format("M{:.1f} {:.1f}h0", x_pixel(x), y_pixel(y));
  marks_ += "\"/>\n";
}

void Chart::bars(std::string_view name, std::string_view colour, const std::vector<Bar>& bars) {
  add_to_legend(name, colour);
  const double base = y_pixel(y_.low);
  marks_ += fmt::format(R"(<path fill="{}" d="M{} {:.1f})", colour, plot_left, base);
  for (const auto& [left, right, top] : bars) {
    marks_ += fmt::format("H{:.2f}V{:.1f}H{:.2f}V{:.1f}", x_pixel(left), y_pixel(top), x_pixel(right), base);
  }
  marks_ += "z\"/>\n";
}

void Chart::span(std::string_view label, std::string_view colour, double from, double to, double y) {
  const double left = x_pixel(from);
  const double right = std::max(x_pixel(to), left + 4);
  marks_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="8" rx="2" fill="{}"/>)", left,
                        y_pixel(y) + 3, right - left, colour);
  // The label runs towards the side with more room.
  const bool runs_right = left < chart_width / 2;
  constexpr std::size_t most = 70;
  marks_ += svg_text(runs_right ? left : right, y_pixel(y) - 2, runs_right ? "start" : "end",
                     label.size() > most ? fmt::format("{:.{}}...", label, most) : label);
}

void Chart::shade(double from, double to) {
  shades_ +=
      fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="#fdf3e1"/>)", x_pixel(from),
                  plot_top, x_pixel(to) - x_pixel(from), height_ - below_plot - plot_top);
}

std::string Chart::axes() const {
  const double base = height_ - below_plot;
  std::string grid;
  std::string labels;
  for (const auto& [value, label] : x_.ticks) {
    grid += fmt::format("M{:.1f} {}V{}", x_pixel(value), plot_top, base + 4);
    labels += svg_text(x_pixel(value), base + 17, "middle", label);
  }
  for (const auto& [value, label] : y_.ticks) {
    grid += fmt::format("M{} {:.1f}H{}", plot_left - 4, y_pixel(value), plot_right);
    labels += svg_text(plot_left - 8, y_pixel(value) + 4, "end", label);
  }
  return fmt::format(R"svg(<path stroke="#e3e7ec" d="{}"/><path stroke="#8791a0" d="M{} {}H{}"/>{}{})svg"
                     R"svg(<g transform="rotate(-90)">{}</g>)svg",
                     grid, plot_left, base, plot_right, labels,
                     svg_text((plot_left + plot_right) / 2, base + 35, "middle", x_.title),
                     svg_text(-(plot_top + base) / 2, 12, "middle", y_.title));
}

std::string Chart::html() const {
  return fmt::format(R"(<div class="legend">{}</div><div class="wide">)"
                     R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}{}{}</svg></div>)",
                     legend_, chart_width, height_,
                     escaped(y_.title.empty() ? x_.title : y_.title + " by " + x_.title), shades_, axes(),
                     marks_);
}

}  // namespace soden::report
