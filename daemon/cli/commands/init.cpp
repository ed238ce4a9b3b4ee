#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/terminal.hpp"
#include "daemon/runtime/folder.hpp"
#include "daemon/runtime/passphrase.hpp"
#include "keys/key_file.hpp"

namespace soden::command {
namespace {

struct InitOptions {
  std::string name;
  std::string listen;
  std::string advertise;
  std::optional<std::string> keys;
  std::optional<std::string> found;
  std::string region;
  std::string follow;
  bool passphrase = false;
  bool guarded = false;
} init_options;

int init(const Arguments& arguments) {
  const InitOptions& given = init_options;
  if (given.found.has_value() == given.region.empty()) {
    throw Error{"usage", "--found and --region go together",
                "give both to start a consortium, such as --region VN, and neither to join one"};
  }
  if (given.found && !given.follow.empty())
    throw Error{"usage", "a follower cannot found a consortium", "leave out --found or --follow"};
  const Identity identity =
      given.keys ? read_key_file(*given.keys, KeyFileMode::any, passphrase) : Identity{system_random()};
  std::optional<NewConsortium> consortium;
  if (given.found) consortium = {*given.found, given.region};
  const Folder folder{arguments.dir};
  NewNode node{given.name, given.listen, given.advertise, card_argument(given.follow)};
  node.key_is_new = !given.keys;
  node.guarded = given.guarded;
  if (given.keys && is_protected_key_file(*given.keys)) node.passphrase = passphrase();
  if (given.passphrase) node.passphrase = new_passphrase();
  create_node(folder, node, identity, consortium);

  const std::string fingerprint = identity.public_key().fingerprint();
  const std::string key_file = folder.key_file().string();
  print_result(
      arguments,
      {{"name", given.name}, {"dir", arguments.dir}, {"fingerprint", fingerprint}, {"key", key_file}},
      fmt::format("Made the node {} in {}, with the fingerprint {}.\n"
                  "Keep a copy of {} somewhere safe: it is this lender's identity, and backups need it.\n"
                  "Next: {}.",
                  given.name, arguments.dir, fingerprint, key_file,
                  consortium             ? "start it with `soden run`"
                  : !node.follow.empty() ? "give what `soden card` prints to `soden follower add` at the "
                                           "node that it follows, then `soden run`"
                  : given.keys           ? "`soden join` with a member's card, then `soden run`"
                               : "send what `soden card` prints to a member, and `soden join` with theirs"));
  return 0;
}

const Command init_command{
    Heading::setting_up, "init", "Make a node's folder, with its key and soden.toml", init,
    [](Syntax syntax) {
      InitOptions& given = init_options;
      syntax.option("--name", "NAME", given.name, "This lender's name in the consortium")
          .required()
          .option("--listen", "HOST:PORT", given.listen,
                  "Where to accept links; without it the node only dials out")
          .option("--advertise", "HOST:PORT", given.advertise,
                  "The address that others dial, if not that one")
          .option("--keys", "FILE", given.keys, "Reuse a copy of identity.key")
          .option("--found", "CONSORTIUM", given.found,
                  "Start a consortium, with this lender as its one member")
          .option("--region", "CODE", given.region, "Its country, such as VN")
          .option("--follow", "CARD", given.follow, "Be a read-only follower of this lender's own node")
          .flag("--guarded", given.guarded,
                "Guard this lender's list, so that members can ask it but not read it")
          .flag("--passphrase", given.passphrase,
                "Encrypt the key with a passphrase, asked for or in $SODEN_PASSPHRASE_FILE");
    }};

}  // namespace
}  // namespace soden::command
