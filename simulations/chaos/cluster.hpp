#pragma once

#include <deque>
#include <map>

#include "simulations/chaos/hosts.hpp"
#include "tests/support/harness.hpp"

namespace soden::chaos {

/// A consortium with each node on a host of its own, formed as real ones are: by cards and votes.
/// Use it from the thread that made it, except to talk to the nodes.
class Cluster {
 public:
  Cluster();

  test::Lender& operator[](std::size_t lender) { return nodes_.at(lender); }
  [[nodiscard]] const Hosts& hosts() const { return hosts_; }
  /// By lender. The others are on the real disk, where a commit takes long enough for a kill to land in it.
  [[nodiscard]] const std::map<std::size_t, SmallDisk>& small_disks() const { return disks_; }

  void start(std::size_t lender) { nodes_.at(lender).start(hosts_.inside(lender)); }
  /// Whether all are ready, with one clock and one content hash.
  [[nodiscard]] bool agrees() const;
  /// Writes each node's log and status into a new folder.
  void save_evidence(const std::filesystem::path& folder) const;

 private:
  void admit(std::size_t newcomer);

  Hosts hosts_;
  test::TempDir folder_;
  std::map<std::size_t, SmallDisk> disks_;
  std::deque<test::Lender> nodes_;
};

}  // namespace soden::chaos
