#pragma once

// Who besides the members may reach a node: apps and staff with tokens, and followers.

#include "daemon/services/node.hpp"

namespace soden::service {

struct NewToken {
  Token token;
  /// Never stored.
  std::string secret;
};
NewToken create_token(Node& node, Scopes scopes, const std::optional<std::string>& name,
                      std::optional<WallTime> expires, const risk::Actor& actor);
void revoke_token(Node& node, const std::string& name, const risk::Actor& actor);
/// The apps', by name.
[[nodiscard]] std::vector<Token> tokens(const Node& node);

// A member of staff is a token with a role, which the audit chain calls by their name.
NewToken add_staff(Node& node, std::string_view name, StaffRole role, std::optional<WallTime> expires,
                   const risk::Actor& actor);
void remove_staff(Node& node, std::string_view name, const risk::Actor& actor);
[[nodiscard]] std::vector<Token> staff(const Node& node);

/// `hash` is that of the secret.
[[nodiscard]] std::optional<Grant> grant_of_token(const Node& node, const Hash& hash);

void add_follower(Node& node, const Applicant& follower, const risk::Actor& actor);
void remove_follower(Node& node, const std::string& name, const risk::Actor& actor);

}  // namespace soden::service
