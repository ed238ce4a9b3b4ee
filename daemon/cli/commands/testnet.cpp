#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "daemon/runtime/folder.hpp"

namespace soden::command {
namespace {

unsigned testnet_nodes = 5;
unsigned testnet_base_port = 7400;
bool testnet_is_guarded = false;

int testnet(const Arguments& arguments) {
  if (arguments.subject.empty() && !arguments.dir_is_given)
    throw Error{"usage", "DIR is required", "see `soden testnet --help`"};
  const std::string& dir = arguments.subject.empty() ? arguments.dir : arguments.subject;
  Json folders = Json::array();
  std::string text =
      fmt::format("Made a consortium of {}. Start each with:\n", counted(testnet_nodes, "node"));
  for (const Folder& folder : create_testnet(dir, testnet_nodes, testnet_base_port, testnet_is_guarded)) {
    folders.push_back(folder.path().string());
    text += fmt::format("  soden run --dir {} &\n", folder.path().string());
  }
  print_result(arguments, {{"nodes", folders}}, text);
  return 0;
}

const Command testnet_command{Heading::setting_up, "testnet",
                              "Make the folders of a consortium on this machine", testnet, [](Syntax syntax) {
                                syntax.optional_subject("DIR", "Where to make lender1, lender2 and so on")
                                    .option("--nodes", "N", testnet_nodes, "How many (default 5)")
                                    .option("--base-port", "PORT", testnet_base_port,
                                            "The first one's loopback port (default 7400)")
                                    .flag("--guarded", testnet_is_guarded, "Guard every lender's list");
                              }};

}  // namespace
}  // namespace soden::command
