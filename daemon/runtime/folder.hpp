#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/settings.hpp"
#include "daemon/store/store.hpp"
#include "keys/descriptor.hpp"

namespace soden {

/// Where a node keeps all that it has. Failures throw Error.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_{std::move(path)} {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path config_file() const { return path_ / "soden.toml"; }
  [[nodiscard]] std::filesystem::path key_file() const { return path_ / "identity.key"; }
  [[nodiscard]] std::filesystem::path store_folder() const { return path_ / "store"; }
  /// Names a key that was made here and has never run, and so has cast no ballot.
  [[nodiscard]] std::filesystem::path never_run_file() const { return path_ / "never-run"; }
  [[nodiscard]] std::filesystem::path socket_file() const { return path_ / "soden.sock"; }
  [[nodiscard]] std::filesystem::path redis_socket_file() const { return path_ / "resp.sock"; }

  /// Throws `no_node` if the folder has no soden.toml.
  [[nodiscard]] std::string config_text() const;
  [[nodiscard]] Settings settings() const;
  /// The systemd credential `soden.key` if there is one, and otherwise `key_file`.
  [[nodiscard]] std::filesystem::path key_in_use() const;
  /// May ask for the passphrase.
  [[nodiscard]] Identity identity() const;
  /// Writes the same key again, whole or not at all.
  void replace_key_file(const Identity& identity, const std::optional<std::string>& passphrase) const;

  [[nodiscard]] bool has_store() const;
  /// Read-only, so it is safe beside a running daemon. Throws `no_store` if there is none.
  [[nodiscard]] std::unique_ptr<Store> read_store() const;
  /// The same for reading all of it. A running daemon's store grows while a snapshot of it is open, so this
  /// reads a copy.
  [[nodiscard]] std::unique_ptr<Store> read_whole_store() const;
  /// Call before the node runs. Tells a newcomer's first store from one that replaces a lost store.
  void begin_using(const PublicKey& key) const;
  /// Empty if the node has not been given one.
  [[nodiscard]] Roster roster() const;
  [[nodiscard]] std::string card() const;
  [[nodiscard]] std::uint64_t store_bytes() const;
  /// By name, as the store has them. One that only dials out has an empty address.
  [[nodiscard]] std::map<std::string, std::string> member_addresses() const;

  /// Keeps daemons and `Staging` out while the result lives. Throws `folder_in_use`.
  [[nodiscard]] FileDescriptor lock() const;

  /// Trusts a member's card as a way in, and returns it.
  Card join(const std::string& card_text) const;

 private:
  std::filesystem::path path_;
};

/// Builds a folder's new entries aside, so that a failure leaves the folder as it was, or absent.
class Staging {
 public:
  /// Makes the folder, with mode 0700, if it is missing, and locks it.
  explicit Staging(const std::filesystem::path& folder);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// Where to build.
  [[nodiscard]] const std::filesystem::path& path() const { return aside_; }
  /// Moves everything in. Throws `already_exists`, and moves nothing, if a name is taken.
  void commit();

 private:
  void clean_up() noexcept;

  std::filesystem::path folder_;
  std::filesystem::path aside_;
  /// Folders that did not exist, outermost first.
  std::vector<std::filesystem::path> made_;
  FileDescriptor lock_;
};

/// Throws Error `bad_config` if the system has no such group.
[[nodiscard]] gid_t group_named(const std::string& name);

struct NewNode {
  std::string name;
  /// Each may be empty.
  std::string listen;
  std::string advertise;
  /// A card.
  std::string follow;
  std::optional<std::string> passphrase;
  /// Otherwise the key may have belonged to a node that was lost.
  bool key_is_new = false;
  bool guarded = false;
};

struct NewConsortium {
  std::string name;
  std::string region;
};

/// Makes a node's folder. With a `consortium` the node founds it, as its only member.
void create_node(const Folder& folder, const NewNode& node, const Identity& identity,
                 const std::optional<NewConsortium>& consortium);

/// Makes `lender1` to `lenderN` in `parent`: one consortium in region VN, on consecutive loopback ports.
std::vector<Folder> create_testnet(const std::filesystem::path& parent, unsigned nodes, unsigned base_port,
                                   bool guarded = false);

}  // namespace soden
