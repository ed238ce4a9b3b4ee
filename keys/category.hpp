#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace soden {

inline constexpr std::size_t max_categories = 64;

/// A ground for listing. Listings name it by its number, which counts the categories that came before it.
struct Category {
  static constexpr std::size_t max_languages = 4;

  std::string name;
  /// From 1 for the mildest. In a motion it is the place that the category is to take.
  std::uint8_t rank = 1;
  /// It speaks for the person, as of someone whose identity was stolen.
  bool is_protective = false;
  /// What customers are told, by language.
  std::map<std::string, std::string> names;

  bool operator==(const Category&) const = default;
};

/// Settles which category a lender's listing takes when its rows or sources disagree: a protective one,
/// since a wrong listing refuses a person a loan, and else the graver.
class Precedence {
 public:
  void set(std::size_t number, const Category& category) {
    weights_.at(number) = category.rank + (category.is_protective ? max_categories : 0);
  }
  [[nodiscard]] bool protects(std::uint8_t number) const { return weight_of(number) > max_categories; }
  [[nodiscard]] std::uint8_t prevailing(std::uint8_t one, std::uint8_t other) const {
    return weight_of(other) > weight_of(one) ? other : one;
  }

 private:
  [[nodiscard]] std::size_t weight_of(std::uint8_t number) const { return weights_[number % max_categories]; }

  std::array<std::size_t, max_categories> weights_{};
};

}  // namespace soden
