#include "filter/shape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "filter/sizing.hpp"

namespace soden::filter {

double Shape::false_positive_rate(std::uint64_t items) const noexcept {
  const double load = hashes * static_cast<double>(items) / static_cast<double>(positions);
  return std::pow(-std::expm1(-load), hashes);
}

Shape Shape::validated() const {
  if (positions < 1 || positions > max_positions) {
    throw std::invalid_argument{"a filter needs 1 to 2^48 positions"};
  }
  if (hashes < 1 || hashes > max_hashes) throw std::invalid_argument{"a filter needs 1 to 64 hashes"};
  return *this;
}

Shape shape_for(std::uint64_t items, double target_rate, Key key) {
  validate_rate(target_rate);
  const double hashes = -std::log2(target_rate);
  const double positions =
      static_cast<double>(std::max<std::uint64_t>(items, 1)) * hashes / std::numbers::ln2;
  if (positions > static_cast<double>(Shape::max_positions)) {
    throw std::invalid_argument{"no filter holds so many at that rate"};
  }
  return {static_cast<std::uint64_t>(std::max(positions, 1.0)),
          static_cast<unsigned>(std::max(std::round(hashes), 1.0)), key};
}

void require_same(const Shape& first, const Shape& second) {
  require_same(first.key, second.key);
  require_same("positions", first.positions, second.positions);
  require_same("hashes", first.hashes, second.hashes);
}

}  // namespace soden::filter
