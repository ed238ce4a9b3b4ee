#pragma once

#include "daemon/risk/contribution.hpp"

namespace soden::report {

/// A page for a credit committee, on what each member's list was worth to `own_lender`.
[[nodiscard]] std::string membership_page(const risk::Contributions& worth, const std::string& own_lender,
                                          Day today);

}  // namespace soden::report
