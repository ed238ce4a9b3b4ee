#pragma once

// The values of options, and of results. What cannot be read throws Error `invalid_option`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/cli/filter/arguments.hpp"
#include "filter/basket.hpp"

namespace soden::filter_command {

[[nodiscard]] std::optional<std::uint64_t> items_option(const FilterArguments& options);
/// The value of the option `name`, from 1 to `most`.
[[nodiscard]] unsigned small_number_option(std::string_view name, const std::string& text, unsigned most);
[[nodiscard]] double rate_option(const FilterArguments& options);
[[nodiscard]] filter::Key key_option(const FilterArguments& options);
/// In order of name, so that the order of the options does not stop two filters merging.
[[nodiscard]] std::vector<filter::Basket> baskets_option(const FilterArguments& options);

/// "1.80 GB"
[[nodiscard]] std::string size_text(std::uint64_t bytes);
/// "0.1%"
[[nodiscard]] std::string percent_text(double share);

}  // namespace soden::filter_command
