#include "daemon/identifiers/identifier.hpp"

#include <algorithm>

namespace soden {

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, all_kinds.size()> names{"phone", "national_id", "email",
                                                                 "bank_account", "device"};
  return names.at(static_cast<std::size_t>(kind) - 1);
}

std::optional<Kind> kind_named(std::string_view name) {
  if (name == "phone") return Kind::phone;  // Nearly every time, and this comparison compiles to two loads.
  for (const Kind kind : all_kinds) {
    if (name_of(kind) == name) return kind;
  }
  return std::nullopt;
}

std::string kinds_in_words() {
  std::string words;
  for (const Kind kind : all_kinds)
    words.append(words.empty() ? "" : kind == all_kinds.back() ? " or " : ", ").append(name_of(kind));
  return words;
}

void order_by_kind(Person& person) {
  const auto kind_name = [](const Identifier& identifier) { return name_of(identifier.kind); };
  if (!std::ranges::is_sorted(person, {}, kind_name)) std::ranges::stable_sort(person, {}, kind_name);
}

}  // namespace soden
