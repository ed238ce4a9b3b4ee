// The commands that decide who may reach a node.

#include "daemon/cli/commands.hpp"
#include "daemon/cli/syntax.hpp"

namespace soden {

void declare_access(const Commands& declare) {
  declare("console", command::console, "Print a link that signs in to the console in a browser")
      .forward("port", "PORT", "The loopback port to serve it on (default: any that is free)");

  declare("token", nullptr, "Create, list and revoke the tokens that apps use over TCP");
  const Commands token = declare.under("token");
  token("create", command::token_create, "Print a new token")
      .forward("scope", "check|write|admin", "What it may do")
      .required()
      .forward("name", "NAME", "What the audit chain calls it");
  token("list", command::token_list, "Show the tokens' names and scopes");
  token("revoke", command::token_revoke, "Make a token stop working").subject("NAME", "Its name");

  declare("follower", nullptr, "Authorise and revoke this lender's read-only nodes");
  const Commands follower = declare.under("follower");
  follower("add", command::follower_add, "Let a node follow this one")
      .subject("CARD", "Its card, or a file that holds it");
  follower("list", command::follower_list, "Show the followers");
  follower("remove", command::follower_remove, "Revoke a follower").subject("NAME", "Its name");

  declare("key", nullptr, "Guard the identity key with a passphrase");
  const Commands key = declare.under("key");
  key("protect", command::key_protect, "Set or change the passphrase");
  key("unprotect", command::key_unprotect, "Take the passphrase off");
}

}  // namespace soden
