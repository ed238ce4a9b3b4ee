#pragma once

// A client's side of POST /v1/check/batch, for files of millions, where a JSON tree would take most of the
// time.

#include <map>
#include <string>

#include "daemon/json/json.hpp"
#include "daemon/services/evidence.hpp"

namespace soden {

/// `options` has the request's other fields. `incomplete` is as in `Answers`.
[[nodiscard]] std::string batch_request(Json options, std::span<const Person> people,
                                        std::span<const std::size_t> incomplete,
                                        const service::References& references);

struct BatchReply {
  /// How many people, by lender and why.
  using Gaps = std::map<std::pair<std::string, std::string>, std::uint64_t>;

  /// Without their clock and their unasked lists.
  Answers answers;
  Gaps unasked_lists;
  Gaps unasked_signals;
};

/// Reads the reply of this release or an earlier one. Throws Error `invalid_identifier` if it refuses a
/// person.
[[nodiscard]] BatchReply read_batch_reply(const std::string& body);

}  // namespace soden
