#include "daemon/config/access.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "keys/error.hpp"

namespace soden {
namespace {

constexpr std::array<std::string_view, 15> scope_names{
    "none",      "check",    "write", "admin",  "status", "events", "explain", "listings",
    "allowlist", "disputes", "watch", "policy", "audit",  "erase",  "operate"};
constexpr std::array<std::string_view, 4> role_names{"analyst", "risk_manager", "operator", "auditor"};

}  // namespace

std::string_view name_of(Scope scope) { return scope_names.at(static_cast<std::size_t>(scope)); }

std::vector<Scope> all_scopes() {
  std::vector<Scope> scopes;
  for (std::size_t number = 1; number < scope_names.size(); ++number)
    scopes.push_back(static_cast<Scope>(number));
  return scopes;
}

Scopes Scopes::named(std::string_view names) {
  std::vector<std::string> pieces;
  boost::split(pieces, names, [](char c) { return c == ','; });
  Scopes scopes;
  for (const std::string& piece : pieces) {
    const auto* found = std::find(scope_names.begin() + 1, scope_names.end(), boost::trim_copy(piece));
    if (found == scope_names.end()) {
      throw Error{
          "bad_request", "there is no such scope",
          fmt::format("use one or more of {}", fmt::join(scope_names.begin() + 1, scope_names.end(), ", "))};
    }
    scopes.bits_ |= bit_of(static_cast<Scope>(found - scope_names.begin()));
  }
  return scopes;
}

bool Scopes::allows(Scope scope) const {
  using enum Scope;
  constexpr Scopes writing{check, events, listings, allowlist, disputes, watch};
  const std::uint32_t held = bits_ | ((bits_ & bit_of(write)) != 0 ? writing.bits_ : 0);
  return scope == none || (scope == status && !empty()) || (held & (bit_of(scope) | bit_of(admin))) != 0;
}

std::string Scopes::names() const {
  std::vector<std::string_view> names;
  for (std::size_t number = 1; number < scope_names.size(); ++number) {
    if ((bits_ >> number & 1) != 0) names.push_back(scope_names.at(number));
  }
  return fmt::to_string(fmt::join(names, ","));
}

std::string_view name_of(StaffRole role) { return role_names.at(static_cast<std::size_t>(role) - 1); }

StaffRole role_named(std::string_view name) {
  std::string plain = boost::to_lower_copy(std::string{name});
  std::ranges::replace_if(
      plain, [](char c) { return c == ' ' || c == '-'; }, '_');
  const auto* found = std::ranges::find(role_names, plain);
  if (found != role_names.end()) return static_cast<StaffRole>(found - role_names.begin() + 1);
  throw Error{"bad_request", "there is no such role",
              fmt::format("use one of {}", fmt::join(role_names, ", "))};
}

Scopes scopes_of(StaffRole role) {
  using enum Scope;
  switch (role) {
    case StaffRole::analyst:
      return {check, events, explain, disputes};
    case StaffRole::risk_manager:
      return {write, explain, policy, erase};
    case StaffRole::node_operator:
      return {events, listings, watch, operate};
    case StaffRole::auditor:
      return {events, explain, audit};
  }
  return {};
}

}  // namespace soden
