#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace soden::report {

/// From Okabe and Ito's palette, which stays distinct to colour-blind readers.
namespace colour {
inline constexpr std::string_view blue = "#0072b2";
inline constexpr std::string_view sky = "#56b4e9";
inline constexpr std::string_view green = "#009e73";
inline constexpr std::string_view orange = "#e69f00";
inline constexpr std::string_view red = "#d55e00";
inline constexpr std::string_view purple = "#cc79a7";
inline constexpr std::string_view grey = "#c5ccd6";
inline constexpr std::string_view black = "#1c2430";
}  // namespace colour

struct Axis {
  using Label = std::function<std::string(double)>;
  struct Tick {
    double value = 0;
    std::string label;
  };

  /// From 0 to a round number that is at least `most`. Ticks are whole numbers.
  [[nodiscard]] static Axis linear(std::string title, double most, const Label& label);
  /// Between round numbers that enclose `least` and `most`, and are at least 1.
  [[nodiscard]] static Axis logarithmic(std::string title, double least, double most, const Label& label);
  /// As `linear`, but ticks may be as close as a millionth.
  [[nodiscard]] static Axis fractions(std::string title, double most, const Label& label);
  /// Between powers of ten that enclose the positive `values`. If any is zero, a lowest tick stands for it.
  [[nodiscard]] static Axis decades(std::string title, const std::vector<double>& values, const Label& label);
  /// A slot for each of `count` things, centred on 1, 2 and so on. Many slots get few labels.
  [[nodiscard]] static Axis slots(std::string title, std::size_t count, const Label& label);

  /// From 0 at `low` to 1 at `high`. A value outside, even infinity, is put at the edge.
  [[nodiscard]] double place(double value) const;

  std::string title;
  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
  std::vector<Tick> ticks;
};

struct Point {
  double x = 0;
  double y = 0;
};

struct Bar {
  double left = 0;
  double right = 0;
  double top = 0;
};

/// An inline SVG plot with its legend. Later series cover earlier ones. All charts have the same margins, so
/// those that share an x axis line up. Names are text; a series without one stays out of the legend.
class Chart {
 public:
  Chart(Axis x, Axis y, int height = 240);

  void line(std::string_view name, std::string_view colour, const std::vector<Point>& points);
  void dots(std::string_view name, std::string_view colour, const std::vector<Point>& points);
  /// Bars that touch are drawn as one shape, so a thousand of them leave no seams.
  void bars(std::string_view name, std::string_view colour, const std::vector<Bar>& bars);
  /// A labelled stretch of the x axis, at height `y`. One of no length is a marker.
  void span(std::string_view label, std::string_view colour, double from, double to, double y);
  /// A faint band of full height.
  void shade(double from, double to);

  [[nodiscard]] std::string html() const;

 private:
  [[nodiscard]] double x_pixel(double value) const;
  [[nodiscard]] double y_pixel(double value) const;
  [[nodiscard]] std::string axes() const;
  void add_to_legend(std::string_view name, std::string_view colour);

  Axis x_;
  Axis y_;
  int height_;
  std::string shades_;
  std::string marks_;
  std::string legend_;
};

}  // namespace soden::report
