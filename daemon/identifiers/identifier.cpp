#include "daemon/identifiers/identifier.hpp"

namespace soden {

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, all_kinds.size()> names{"phone", "national_id", "email",
                                                                 "bank_account", "device"};
  return names.at(static_cast<std::size_t>(kind) - 1);
}

std::optional<Kind> kind_named(std::string_view name) {
  for (const Kind kind : all_kinds) {
    if (name_of(kind) == name) return kind;
  }
  return std::nullopt;
}

}  // namespace soden
