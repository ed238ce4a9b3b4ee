#pragma once

#include <exception>

#include "daemon/http/http.hpp"
#include "daemon/json/json.hpp"
#include "daemon/server/budget.hpp"

namespace soden {

[[nodiscard]] Reply reply_of(const Json& value, unsigned status = 200);
/// The status that fits an Error's code.
[[nodiscard]] unsigned status_for(std::string_view code);
/// The error object for a failure, under that status. A failure to allocate is counted as a refusal of
/// `client`.
[[nodiscard]] Reply explain_failure(const std::exception_ptr& failure, ClientBudget& budget,
                                    std::string_view client);

}  // namespace soden
