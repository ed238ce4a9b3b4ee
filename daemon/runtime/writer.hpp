#pragma once

#include <filesystem>
#include <memory>

#include "daemon/services/node.hpp"

namespace soden {

/// Gives a node the real world: an LMDB store, TLS links, the system's time, and the one thread on which all
/// of them are driven.
class Writer {
 public:
  /// Must end the process. It is called on the writer's thread.
  using OnDamage = std::function<void(const Error&)>;

  /// Opens the store, making an empty one if there is none, binds the peer port and starts the thread. The
  /// caller must hold the folder's lock. Throws Error. Damage that shows only as the lists load goes to
  /// `on_damage`, and the next start then verifies them before it answers.
  Writer(const std::filesystem::path& store_folder, const Identity& identity, Settings settings,
         OnDamage on_damage);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  [[nodiscard]] Node& node();
  /// Closes the links, finishes the work that it has accepted, and ends every wait. Services that need the
  /// writer then fail with `shutting_down`.
  void stop();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace soden
