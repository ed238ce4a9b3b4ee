#include "daemon/runtime/folder.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "daemon/config/config.hpp"
#include "daemon/identifiers/canonical.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/runtime/new_file.hpp"
#include "daemon/runtime/passphrase.hpp"
#include "daemon/store/lmdb_store.hpp"
#include "keys/error.hpp"
#include "keys/key_file.hpp"
#include "keys/keyring.hpp"
#include "keys/note.hpp"

namespace soden {
namespace {

namespace fs = std::filesystem;

/// Enough that a testnet's node which lost its store finds one that is up.
constexpr std::size_t testnet_cards = 8;

[[noreturn]] void throw_unwritable(const fs::path& folder) {
  throw Error{"folder_unwritable", fmt::format("cannot write in {}: {}", folder.string(), errno_text()),
              "check the path, its permissions and its free space"};
}

void require_absent(const fs::path& path) {
  if (!fs::exists(fs::symlink_status(path))) return;
  throw Error{"already_exists", fmt::format("{} already exists, and is never overwritten", path.string()),
              "use another folder, or move this one away"};
}

Roster found(const NewConsortium& consortium, std::vector<Applicant> founders) {
  if (!is_consortium_name(consortium.name)) {
    throw Error{"bad_config", "the consortium's name is not allowed", "use 1 to 80 bytes of plain text"};
  }
  return found_consortium({.name = consortium.name,
                           .categories = {default_categories.begin(), default_categories.end()},
                           .founders = std::move(founders),
                           .marking = {.region = Canonicalizer{consortium.region}.region(),
                                       .canonical_version = canonical_version}},
                          system_random());
}

void write_config(const Folder& folder, std::string_view text) {
  NewFile file{folder.config_file()};
  file.write(text);
  file.commit();
}

void write_node(const Folder& folder, const Identity& identity, std::string_view config, const Roster& roster,
                const std::optional<std::string>& passphrase = {}) {
  write_key_file(folder.key_file(), identity, passphrase);
  if (!roster.empty())
    found_store(*open_lmdb_store(folder.store_folder(), StoreAccess::read_write), roster,
                SystemTime{}.wall());
  write_config(folder, config);
}

}  // namespace

std::string Folder::config_text() const {
  const std::ifstream file{config_file()};
  if (!file && (errno == ENOENT || errno == ENOTDIR)) {
    throw Error{"no_node", fmt::format("there is no node in {}", path_.string()),
                "name its folder with --dir or SODEN_DIR, or make one with `soden init`"};
  }
  if (!file) {
    throw Error{"bad_config", fmt::format("cannot read {}: {}", config_file().string(), errno_text()),
                "run this as the user who owns the node"};
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

Settings Folder::settings() const { return parse_config(config_text(), config_file()); }

fs::path Folder::key_in_use() const { return credential("soden.key").value_or(key_file()); }

Identity Folder::identity() const {
  // systemd guards a credential with an access list, which shows as a group's permission.
  const fs::path path = key_in_use();
  return read_key_file(path, path == key_file() ? KeyFileMode::must_be_private : KeyFileMode::any,
                       passphrase);
}

void Folder::replace_key_file(const Identity& identity, const std::optional<std::string>& passphrase) const {
  const fs::path draft = path_ / ".identity.key.new";
  fs::remove(draft);
  write_key_file(draft, identity, passphrase);
  struct stat old {};
  if (::stat(key_file().c_str(), &old) != 0 || ::chown(draft.c_str(), old.st_uid, old.st_gid) != 0 ||
      ::rename(draft.c_str(), key_file().c_str()) != 0 || !sync_folder(path_)) {
    throw_unwritable(path_);
  }
}

std::uint64_t Folder::store_bytes() const { return has_store() ? lmdb_store_bytes(store_folder()) : 0; }

std::map<std::string, std::string> Folder::member_addresses() const {
  std::map<std::string, std::string> addresses;
  const Roster chain = roster();
  if (chain.empty()) return addresses;
  for (const auto& [id, member] : chain.members()) addresses[member.name] = member.address;
  read_store()->read()->scan(table::notes, 0, last_key, [&](std::uint64_t, ByteView record) {
    const auto note = read_stored([&] { return Note::verify(record, chain); });
    if (note && note->key.topic == Topic::address)
      addresses[chain.find(note->key.author)->name] = address_in(*note);
    return true;
  });
  return addresses;
}

gid_t group_named(const std::string& name) {
  if (const group* found = ::getgrnam(name.c_str())) return found->gr_gid;
  throw Error{"bad_config", fmt::format("there is no group {}, which `socket_group` names", name),
              "make it with `groupadd`, or name another"};
}

bool Folder::has_store() const { return fs::exists(store_folder()) && !fs::is_empty(store_folder()); }

std::unique_ptr<Store> Folder::read_store() const {
  if (!has_store()) {
    throw Error{"no_store", fmt::format("the node in {} has no store yet", path_.string()),
                "`soden run` makes one, and fills it from the other members"};
  }
  auto store = open_lmdb_store(store_folder(), StoreAccess::read_only);
  require_store_format(*store);
  return store;
}

std::unique_ptr<Store> Folder::read_whole_store() const {
  if (!has_store() || !fs::exists(socket_file())) return read_store();
  auto store = open_lmdb_store(store_folder(), StoreAccess::copy);
  require_store_format(*store);
  return store;
}

void Folder::begin_using(const PublicKey& key) const {
  if (!fs::exists(never_run_file())) return;
  std::string fingerprint;
  std::getline(std::ifstream{never_run_file()}, fingerprint);
  // The note goes first: it must not outlive a store, and losing it only makes the node more careful.
  if (::unlink(never_run_file().c_str()) != 0 || !sync_folder(path_)) throw_unwritable(path_);
  if (fingerprint == key.fingerprint() && !has_store())
    start_store(*open_lmdb_store(store_folder(), StoreAccess::read_write));
}

Roster Folder::roster() const { return has_store() ? load_roster(*read_store()) : Roster{}; }

std::string Folder::card() const {
  const Settings own = settings();
  const Identity key = identity();
  const Roster chain = roster();
  const Member* member = chain.find(key.public_key());
  return Card::write(member != nullptr ? member->name : own.name, own.advertise, key, chain,
                     own.follow.has_value());
}

FileDescriptor Folder::lock() const {
  FileDescriptor folder{::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!folder) throw_unwritable(path_);
  // A daemon that was killed a moment ago holds the lock until the kernel has freed its memory.
  for (int attempt = 0; ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0; ++attempt) {
    if (errno != EWOULDBLOCK) throw_unwritable(path_);
    if (attempt == 20) {
      throw Error{"folder_in_use", fmt::format("a node is already running in {}", path_.string()),
                  "stop it first, or use another folder"};
    }
    std::this_thread::sleep_for(Duration{25});
  }
  return folder;
}

Card Folder::join(const std::string& card_text) const {
  const std::string text = config_text();
  const Settings own = parse_config(text, config_file());
  if (own.follow)
    throw Error{"read_only", "a follower cannot join a consortium",
                "make a member's node with `soden init` in another folder"};
  Card card = Card::read(card_text);
  const std::string& holder = card.holder.name;
  if (card.holder.key == identity().public_key()) {
    throw Error{"invalid_card", "that is this node's own card", "join with the card of another member"};
  }
  if (card.follower) {
    throw Error{"invalid_card", fmt::format("{} is a follower, and no member", holder),
                "join with the card of a member's own node"};
  }
  if (!card.pin) {
    throw Error{"invalid_card", fmt::format("the card of {} names no consortium", holder),
                "ask a member for the card that `soden card` prints now"};
  }
  const Roster chain = roster();
  if (!chain.empty() && chain.consortium() != card.pin->consortium) {
    throw Error{"other_consortium",
                fmt::format("this node belongs to {}, and the card to another consortium, {}", chain.name(),
                            card.pin->name),
                "a node serves one consortium, so make another with `soden init`"};
  }
  if (!own.cards.empty() && own.cards.front().pin->consortium != card.pin->consortium) {
    throw Error{"other_consortium",
                fmt::format("this node has joined {}, and the card is of another consortium, {}",
                            own.cards.front().pin->name, card.pin->name),
                fmt::format("if that was a mistake, delete each [[way_in]] from {}", config_file().string())};
  }
  if (card.holder.address.empty() && !own.listen) {
    throw Error{"invalid_card", fmt::format("{} only dials out, and so does this node", holder),
                "use the card of a member that listens, or set `listen` in soden.toml"};
  }
  const std::string entry = way_in_entry(card_text);
  if (text.find(entry) == std::string::npos) write_config(*this, text + entry);
  return card;
}

Staging::Staging(const fs::path& folder) : folder_{folder}, aside_{folder / ".staging"} {
  fs::path full = fs::absolute(folder).lexically_normal();
  if (!full.has_filename()) full = full.parent_path();
  std::error_code unknown;
  for (fs::path missing = full; !fs::exists(missing, unknown) && !unknown; missing = missing.parent_path()) {
    made_.insert(made_.begin(), missing);
  }
  try {
    for (const fs::path& missing : made_) {
      const bool exists = ::mkdir(missing.c_str(), missing == full ? 0700 : 0777) == 0 || errno == EEXIST;
      if (!exists) throw_unwritable(folder);
    }
    lock_ = Folder{folder}.lock();
    fs::remove_all(aside_, unknown);  // What a killed command left.
    if (::mkdir(aside_.c_str(), 0700) != 0) throw_unwritable(folder);
  } catch (...) {
    clean_up();
    throw;
  }
}

Staging::~Staging() { clean_up(); }

void Staging::clean_up() noexcept {
  std::error_code ignored;
  if (lock_) fs::remove_all(aside_, ignored);
  for (; !made_.empty(); made_.pop_back()) ::rmdir(made_.back().c_str());
}

void Staging::commit() {
  std::vector<fs::path> names;
  for (const auto& entry : fs::directory_iterator{aside_}) names.push_back(entry.path().filename());
  for (const fs::path& name : names) require_absent(folder_ / name);
  // soden.toml makes a folder a node, so it goes last.
  std::partition(names.begin(), names.end(),
                 [](const fs::path& name) { return name.extension() != ".toml"; });
  for (const fs::path& name : names) fs::rename(aside_ / name, folder_ / name);
  if (!sync_folder(folder_)) throw_unwritable(folder_);
  for (const fs::path& folder : std::exchange(made_, {})) {
    if (!sync_folder(folder.parent_path())) throw_unwritable(folder.parent_path());
  }
}

void create_node(const Folder& folder, const NewNode& node, const Identity& identity,
                 const std::optional<NewConsortium>& consortium) {
  std::string config = new_config(node.name, node.listen, node.advertise, node.follow, node.guarded);
  Roster roster;
  if (consortium) {
    const std::string address = parse_config(config, {}).advertise;
    roster = found(*consortium, {{node.name, identity.public_key(), address}});
    if (node.guarded) allow_guarding(roster, {&identity, 1}, system_random());
    config += way_in_entry(Card::write(node.name, address, identity, roster));
  }
  for (const fs::path& path : {folder.config_file(), folder.key_file(), folder.store_folder()})
    require_absent(path);

  Staging staging{folder.path()};
  const Folder aside{staging.path()};
  write_node(aside, identity, config, roster, node.passphrase);
  if (node.key_is_new && !consortium && node.follow.empty()) {
    NewFile note{aside.never_run_file()};
    note.write(identity.public_key().fingerprint() + "\n");
    note.commit();
  }
  staging.commit();
}

std::vector<Folder> create_testnet(const fs::path& parent, unsigned nodes, unsigned base_port, bool guarded) {
  if (nodes < 1 || nodes > max_members) {
    throw Error{"bad_config", "that number of nodes is not allowed", fmt::format("use 1 to {}", max_members)};
  }
  if (base_port < 1 || base_port > 65536 - nodes) {
    throw Error{"bad_config", "the nodes' ports do not all lie between 1 and 65535",
                "use another --base-port"};
  }
  std::vector<Folder> folders;
  std::vector<Identity> identities;
  std::vector<Applicant> founders;
  for (unsigned i = 0; i < nodes; ++i) {
    const std::string name = fmt::format("lender{}", i + 1);
    require_absent(folders.emplace_back(parent / name).path());
    founders.push_back({name, identities.emplace_back(system_random()).public_key(),
                        fmt::format("127.0.0.1:{}", base_port + i)});
  }
  Roster roster = found({"testnet", "VN"}, founders);
  if (guarded) allow_guarding(roster, identities, system_random());
  std::string ways_in;
  for (std::size_t i = 0; i < std::min<std::size_t>(nodes, testnet_cards); ++i) {
    ways_in += way_in_entry(Card::write(founders[i].name, founders[i].address, identities[i], roster));
  }

  Staging staging{parent};
  for (unsigned i = 0; i < nodes; ++i) {
    const Folder folder{staging.path() / founders[i].name};
    if (::mkdir(folder.path().c_str(), 0700) != 0) throw_unwritable(parent);
    write_node(folder, identities[i],
               new_config(founders[i].name, founders[i].address, "", "", guarded) + ways_in, roster);
  }
  staging.commit();
  return folders;
}

}  // namespace soden
