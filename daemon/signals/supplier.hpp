#pragma once

#include "daemon/signals/own_signals.hpp"
#include "net/gossip/links.hpp"

namespace soden::signals {

/// Answers members' fetches of this lender's signals. One that there is no news for is held until there is.
class Supplier {
 public:
  /// `offer_to` says how this lender stands towards a member. Its keys are all of `own.offered()`, or none.
  Supplier(const OwnSignals& own, const Store& store, const Context& context, const Links& links,
           std::function<Offer(MemberId)> offer_to)
      : own_{own}, store_{store}, context_{context}, links_{links}, offer_to_{std::move(offer_to)} {}

  void take(const Link& link, const Fetch& fetch);
  /// Call it whenever there may be news, and a few times a second.
  void tend();

 private:
  struct Session {
    MemberId member = 0;
    std::optional<Fetch> fetch;
    Duration fetched_at{};
    std::optional<Offer> told;
    Pace pace;
  };

  void serve(LinkId link, Session& session);
  void add_rows(const Fetch& fetch, Delivery& delivery) const;

  const OwnSignals& own_;
  const Store& store_;
  const Context& context_;
  const Links& links_;
  std::function<Offer(MemberId)> offer_to_;
  std::map<LinkId, Session> sessions_;
};

}  // namespace soden::signals
