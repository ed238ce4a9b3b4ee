#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "keys/crypto.hpp"

namespace soden {

/// Something that a client may do. The values are stored.
enum class Scope : std::uint8_t {
  none = 0,
  check = 1,
  write = 2,  ///< `check`, `events`, `listings`, `allowlist`, `disputes` and `watch`.
  admin = 3,  ///< Everything.
  status,     ///< Comes with any other.
  events,
  explain,
  listings,
  allowlist,
  disputes,
  watch,
  policy,
  audit,
  erase,
  operate,
};

[[nodiscard]] std::string_view name_of(Scope scope);
/// But for `none`.
[[nodiscard]] std::vector<Scope> all_scopes();

/// All that a client may do.
class Scopes {
 public:
  constexpr Scopes() = default;
  constexpr Scopes(std::initializer_list<Scope> scopes) {
    for (const Scope scope : scopes) bits_ |= bit_of(scope);
  }
  /// Those of a later release allow nothing.
  explicit constexpr Scopes(std::uint32_t bits) : bits_{bits} {}
  /// Reads names with commas between. Throws Error `bad_request`.
  [[nodiscard]] static Scopes named(std::string_view names);

  [[nodiscard]] bool allows(Scope scope) const;
  [[nodiscard]] bool empty() const { return bits_ == 0; }
  [[nodiscard]] std::uint32_t bits() const { return bits_; }
  /// As `named` reads them.
  [[nodiscard]] std::string names() const;
  bool operator==(const Scopes&) const = default;

 private:
  static constexpr std::uint32_t bit_of(Scope scope) {
    return scope == Scope::none ? 0 : 1U << static_cast<unsigned>(scope);
  }

  std::uint32_t bits_ = 0;
};

/// A member of staff's job. The values are stored.
enum class StaffRole : std::uint8_t { analyst = 1, risk_manager = 2, node_operator = 3, auditor = 4 };

[[nodiscard]] std::string_view name_of(StaffRole role);
/// Throws Error `bad_request`.
[[nodiscard]] StaffRole role_named(std::string_view name);
[[nodiscard]] Scopes scopes_of(StaffRole role);

/// How the secret of a member of staff begins. On a Unix socket no other token counts.
inline constexpr std::string_view staff_secret_prefix = "soden_staff_";

/// Who a client is, as the audit chain names it, and what it may do.
struct Grant {
  std::string actor;
  Scopes scopes;
  /// It came by a Unix socket.
  bool is_local = false;
  /// The hash of a member of staff's secret.
  std::optional<Hash> staff;
};

}  // namespace soden
