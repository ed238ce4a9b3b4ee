#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace soden::tables {

/// As much of a spreadsheet's number format as changes what a number means.
class NumberFormat {
 public:
  NumberFormat() = default;
  explicit NumberFormat(std::string_view code);

  [[nodiscard]] bool is_date() const { return is_date_; }
  /// Whether it shows a time of day or a length of time, and no date.
  [[nodiscard]] bool is_time() const { return has_hours_ && !is_date_; }
  /// Whether it can show digits that the number lacks, as `0000000000` and `"0"0` do.
  [[nodiscard]] bool adds_digits() const;
  /// Appends the number with those digits, and without separators or units.
  void append(std::string& out, double number) const;

 private:
  /// One of the parts that semicolons divide.
  struct Section {
    /// Digits that are always shown, and the places that the number's own digits fill.
    std::string pattern;
    /// The "<=" and the 999 of [<=999].
    std::string comparison;
    double bound = 0;

    [[nodiscard]] bool applies_to(double number) const;
  };

  /// Takes it off the front of `code`.
  void read_section(std::string_view& code);

  std::vector<Section> sections_;
  bool is_date_ = false;
  bool has_hours_ = false;
};

}  // namespace soden::tables
