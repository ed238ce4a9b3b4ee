#pragma once

// What more than one route shows.

#include "daemon/core/status.hpp"
#include "daemon/json/json.hpp"
#include "daemon/risk/allowlist.hpp"
#include "daemon/risk/check_records.hpp"
#include "daemon/risk/disputes.hpp"
#include "daemon/risk/watchlist.hpp"

namespace soden {

[[nodiscard]] Json json_of(const risk::Allowance& allowance);
[[nodiscard]] Json json_of(const risk::audit::Verified& chain);
[[nodiscard]] Json json_of(const risk::CheckRecord& check);
[[nodiscard]] Json json_of(const risk::Dispute& dispute);
[[nodiscard]] Json json_of(const risk::Event& event);
[[nodiscard]] Json json_of(const ProposalStatus& proposal);
[[nodiscard]] Json json_of(const Category& category);
/// An object with those that there are.
[[nodiscard]] Json json_of(Facts facts);
[[nodiscard]] Json json_of(const FollowerStatus& follower);
[[nodiscard]] Json json_of(const GuardStatus& guard);
[[nodiscard]] Json json_of(const std::optional<SignalStatus>& status);

template <class Record>
[[nodiscard]] Json json_of(const std::vector<Record>& records) {
  Json list = Json::array();
  for (const Record& record : records) list.push_back(soden::json_of(record));
  return list;
}

}  // namespace soden
