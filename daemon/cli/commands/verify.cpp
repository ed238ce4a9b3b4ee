#include "daemon/replica/verify.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "daemon/cli/damage_guard.hpp"
#include "daemon/cli/terminal.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/runtime/folder.hpp"
#include "daemon/store/lmdb_store.hpp"

namespace soden::command {
namespace {

/// On the node's own disk, since /tmp may be memory. It has no name once open, so nothing can leave it
/// behind.
std::unique_ptr<Store> open_scratch_store(const Folder& folder) {
  std::string place = (folder.path() / ".verify-XXXXXX").string();
  if (::mkdtemp(place.data()) == nullptr) {
    throw Error{"folder_unwritable",
                fmt::format("cannot write in {}: {}", folder.path().string(), errno_text()),
                "verifying needs room there for a second copy of the lists"};
  }
  struct Unlinker {
    const std::string& place;
    ~Unlinker() {
      std::error_code ignored;
      std::filesystem::remove_all(place, ignored);
    }
  } const unlinker{place};
  return open_lmdb_store(place, StoreAccess::scratch);
}

int verify(const Arguments& arguments) {
  const Folder folder{arguments.dir};
  (void)folder.config_text();
  const Identity identity = folder.identity();
  const DamageGuard guard{arguments};
  const auto store = folder.read_whole_store();

  Json feeds = Json::array();
  Json damaged = Json::array();
  std::vector<std::vector<std::string>> rows{{"LENDER", "UPDATES", "LISTINGS", "RESULT"}};
  for (const FeedReport& feed : verify_store(*store, identity, *open_scratch_store(folder))) {
    feeds.push_back({{"lender", feed.lender},
                     {"updates", feed.updates},
                     {"listings", feed.listings},
                     {"partial", feed.partial},
                     {"problem", feed.problem}});
    if (!feed.problem.empty()) damaged.push_back(feed.lender);
    const char* fine = feed.partial ? "ok, part way through a checkpoint" : "ok";
    rows.push_back({feed.lender, grouped(feed.updates), grouped(feed.listings),
                    feed.problem.empty() ? fine : feed.problem});
  }
  print_result(arguments, {{"ok", damaged.empty()}, {"lenders", feeds}}, tabulated(rows));
  if (!damaged.empty())
    throw_damaged(fmt::format("what it holds of {} does not match the signed feed", joined(damaged)));
  return 0;
}

const Command verify_command{Heading::operating, "verify", "Check the store against the signed feeds",
                             verify};

}  // namespace
}  // namespace soden::command
