#pragma once

#include <span>

#include "daemon/guard/inquiry.hpp"
#include "daemon/services/answers.hpp"
#include "daemon/services/node.hpp"
#include "daemon/signals/signal_inquiry.hpp"

namespace soden::service {

struct CheckOptions {
  Freshness freshness;
  /// Until the node has reached this clock every verdict is `unknown`, since a match may have been withdrawn.
  std::optional<VectorClock> at_least;
  Duration timeout{};
  /// A reply of one bit has no use for the policy's decision, or for signals.
  bool wants_rulings = true;
  /// See `Answers`.
  std::vector<std::size_t> incomplete;
  /// What `ask_listers` began.
  std::shared_ptr<Inquiry> inquiry;
  std::shared_ptr<signals::SignalInquiry> signal_inquiry;
  /// The people who are applying here, ascending.
  std::vector<std::size_t> applied;

  [[nodiscard]] bool has_asked() const { return inquiry || signal_inquiry; }
};

/// What a check must wait for before it is answered. Nearly always nothing, and then the protocol calls
/// `check` at once, on the thread that read the request.
[[nodiscard]] std::optional<Wait> wait_before_check(const CheckOptions& options);

/// What it must wait for after that: the guarded marks that the node lacks, and signals. Without this step,
/// or if the wait is cut short, their lists are `unasked`.
[[nodiscard]] std::optional<Wait> ask_listers(Node& node, std::span<const Person> people,
                                              CheckOptions& options);

/// Marks, finds, decides and records. A person with no identifier who is not `incomplete`, whom a node with
/// no region could not read, makes every answer `unknown`.
[[nodiscard]] Answers check(const Node& node, std::span<const Person> people, const CheckOptions& options,
                            const risk::Actor& actor);

/// Why the node would not now say `clear` of anyone.
[[nodiscard]] std::optional<Doubt> doubt_of(const Node& node, const Freshness& freshness);

}  // namespace soden::service
