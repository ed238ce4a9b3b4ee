#include "simulations/chaos/cluster.hpp"

#include "keys/error.hpp"
#include "simulations/chaos/model.hpp"

namespace soden::chaos {

Cluster::Cluster() : hosts_{lender_count} {
  for (std::size_t lender = 0; lender < lender_count; ++lender) {
    const std::string name = lender_name(lender);
    test::Lender& node = nodes_.emplace_back(folder_ / name);
    test::Words init{"init", "--name", name, "--listen", Hosts::address(lender) + ":7400"};
    if (lender == 0) init.insert(init.end(), {"--found", "chaos", "--region", "VN"});
    node.must(init);
    if (lender % 2 == 1) {
      const auto aside = folder_ / "aside";
      std::filesystem::rename(node.dir(), aside);
      disks_.try_emplace(lender, node.dir());
      std::filesystem::copy(aside, node.dir(), std::filesystem::copy_options::recursive);
      std::filesystem::remove_all(aside);
    }
    if (lender > 0) node.must({"join", nodes_.front().card()});
    start(lender);
    admit(lender);
  }
}

void Cluster::admit(std::size_t newcomer) {
  const std::string card = nodes_[newcomer].card();
  for (std::size_t voter = 0; voter < newcomer && voter <= newcomer / 2; ++voter) {
    nodes_[voter].must({"member", "add", card, "--yes"});
  }
  if (!test::eventually([&] { return agrees(); })) {
    throw std::runtime_error{lender_name(newcomer) + " is not admitted: " + nodes_[newcomer].log()};
  }
}

bool Cluster::agrees() const {
  std::vector<const test::Lender*> all;
  all.reserve(nodes_.size());
  for (const test::Lender& node : nodes_) all.push_back(&node);
  return test::agree(all);
}

void Cluster::save_evidence(const std::filesystem::path& folder) const {
  std::filesystem::create_directories(folder);
  for (std::size_t lender = 0; lender < nodes_.size(); ++lender) {
    test::write_file(folder / (lender_name(lender) + ".log"), nodes_[lender].log());
    std::string status;
    try {
      status = HttpClient{nodes_[lender].socket(), std::chrono::seconds{2}}.get("/v1/status").body;
    } catch (const Error& error) {
      status = error.what();
    }
    test::write_file(folder / (lender_name(lender) + ".status"), status);
  }
}

}  // namespace soden::chaos
