#pragma once

#include <vector>

#include "simulations/engine/host.hpp"

namespace soden::sim {

/// Makes a member dishonest by rewriting what its honest node sends. It has the member's keys.
class Liar {
 public:
  /// `kind` is `forge`, `replay`, `equivocate`, `miskey` or `withhold`.
  Liar(Host& host, Fault::Kind kind, std::uint64_t seed)
      : host_{host}, kind_{kind}, dice_{seed}, random_{seed} {}

  /// For `Host::tamper`.
  Frame operator()(LinkId link, const Frame& frame);

 private:
  Frame withhold(Message message);
  Frame miskey(Message message);
  void replay(LinkId link, const Frame& frame);
  void forge(MemberId lender, Bytes& update);
  /// The same header, signed by this member, over the withdrawal of all that it knows of that lender's list.
  [[nodiscard]] Update rival_of(MemberId lender, const Bytes& update);

  Host& host_;
  Fault::Kind kind_;
  Dice dice_;
  SeededRandom random_;
  std::vector<Frame> remembered_;
};

}  // namespace soden::sim
