#pragma once

// What an experiment found, as plain numbers. Reports decide how they look.

#include <algorithm>
#include <cassert>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace soden::experiments {

/// A share is from 0 to 1.
enum class Unit { count, share, bytes };

struct Column {
  std::string_view key;
  std::string_view heading;
  Unit unit = Unit::share;
};

/// Columns of one unit, drawn against the first column of their sheet.
struct Plot {
  std::string_view title;
  bool is_logarithmic = false;
  /// The keys of up to four columns.
  std::vector<std::string_view> measured;
  /// The keys of what theory gives for the first so many of them.
  std::vector<std::string_view> predicted;
  std::optional<double> published;
};

/// A table of figures. The first column is what the experiment varied.
struct Sheet {
  std::string_view key;
  std::string title;
  std::vector<Column> columns;
  std::vector<Plot> plots;
  std::vector<std::vector<double>> rows;

  template <typename... Numbers>
  void add_row(Numbers... numbers) {
    assert(sizeof...(numbers) == columns.size());
    rows.push_back({static_cast<double>(numbers)...});
  }
};

/// A published claim, judged in every set-up that bears on it, so that none is picked to flatter it.
struct Claim {
  std::string_view key;
  std::string_view published;
  /// What the recorded figures are, in words that can follow a number.
  std::string_view measure;
  Unit unit = Unit::share;

  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  unsigned tried = 0;
  unsigned held = 0;

  void record(double figure, bool holds) {
    least = std::min(least, figure);
    most = std::max(most, figure);
    ++tried;
    if (holds) ++held;
  }
};

struct Findings {
  /// In sentences, with what it takes for a claim to hold wherever the claim leaves that open.
  std::string setup;
  std::vector<Sheet> sheets;
  std::vector<Claim> claims;
};

}  // namespace soden::experiments
