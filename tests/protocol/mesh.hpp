#pragma once

#include <boost/test/unit_test.hpp>

#include "simulations/engine/cluster.hpp"

namespace soden::test {

/// A simulated consortium with the verbs that stories need. Whatever its judge objects to fails the test.
class Mesh : public sim::Cluster {
 public:
  using Fault = sim::Fault::Kind;

  explicit Mesh(sim::Scenario scenario, sim::Observer observer = {})
      : Cluster{std::move(scenario), std::move(observer)} {}
  explicit Mesh(std::size_t nodes) : Mesh{sim::Scenario{.nodes = nodes, .warm_up = 3s}} {}
  ~Mesh() {
    for (const auto& violation : violations()) BOOST_ERROR(violation.what);
  }

  /// Lasts until `heal`, unless told otherwise.
  void suffer(Fault kind, std::vector<std::size_t> nodes = {}, Duration lasts = 1000h) {
    inflict({.kind = kind, .nodes = std::move(nodes), .lasts = lasts});
  }
  void leap(Duration time) { inflict({.kind = Fault::leap, .offset = time}); }

  bool says(std::size_t node, sim::PersonId person, Verdict expected) {
    return verdict(node, person) == expected;
  }
  bool all_say(sim::PersonId person, Verdict expected) {
    for (std::size_t node = 0; node < size(); ++node) {
      if (!says(node, person, expected)) return false;
    }
    return true;
  }
  bool warns(std::size_t node, std::string_view words) {
    return std::ranges::any_of(status(node).warnings, [&](const Phrase& warning) {
      return warning.text.find(words) != std::string::npos;
    });
  }

  bool has_reached(std::size_t node, const VectorClock& clock) {
    return (*this)[node].core().sync_state()->has_reached(clock);
  }
  VectorClock clock(std::size_t node) { return (*this)[node].core().sync_state()->clock(); }
  /// Advances a millisecond at a time until the node says `listed`. False if it says `clear` first, or takes
  /// long.
  bool goes_from_unknown_to_listed(std::size_t node, sim::PersonId person) {
    for (int waited = 0; waited < 60'000 && says(node, person, Verdict::unknown); ++waited) advance(1ms);
    return says(node, person, Verdict::listed);
  }
  /// A replacing import of these people.
  bool nightly(std::size_t node, std::initializer_list<sim::PersonId> people) {
    std::map<sim::PersonId, sim::Row> file;
    for (const sim::PersonId person : people) file[person] = {};
    return replace(node, std::move(file));
  }

  Status status(std::size_t node) { return (*this)[node].core().status(); }
  /// The copy at `node` of the feed of `lender`.
  const LenderState& lender_state(std::size_t node, std::size_t lender) {
    return (*this)[node].core().replica().lender_state(static_cast<MemberId>(lender + 1));
  }

  std::string propose(std::size_t node, const Proposal& proposal) {
    std::string id;
    (*this)[node].run([&](Core& core) { id = core.propose(proposal).id; });
    return id;
  }
  void approve(std::size_t node, const std::string& id) {
    (*this)[node].run([&](Core& core) { core.approve(id); });
  }
};

}  // namespace soden::test
