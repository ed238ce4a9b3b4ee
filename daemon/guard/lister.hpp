#pragma once

#include <array>
#include <deque>
#include <map>

#include "daemon/guard/asks.hpp"
#include "daemon/guard/quota.hpp"
#include "daemon/guard/workers.hpp"
#include "net/gossip/links.hpp"
#include "net/gossip/token_bucket.hpp"

namespace soden {

/// Answers members' asks about this lender's guarded list, or its signals, within their quotas. Each member
/// has queues of its own and a bounded share of the workers, so one that floods delays only itself.
class Lister {
 public:
  struct Terms {
    /// Null for a key that is not to be answered under.
    std::function<const ListKey*(ListKeyId)> key;
    /// Why a member gets nothing, whatever its quota, if it does not.
    std::function<std::optional<Why>(MemberId)> objection = [](MemberId) { return std::nullopt; };
  };

  /// It answers on the quota's matter.
  Lister(const Context& context, const Links& links, Terms terms, Quota& quota, Workers& workers)
      : context_{context}, links_{links}, terms_{std::move(terms)}, quota_{quota}, workers_{workers} {}

  /// Throws Malformed if the member keeps sending what cannot be answered.
  void take(const Link& link, Ask ask);
  /// Tells a member that its quota has changed.
  void announce(MemberId member);

 private:
  struct Pending {
    LinkId link = 0;
    Ask ask;
  };
  struct Queue {
    std::deque<Pending> waiting;
    unsigned running = 0;
  };
  struct Client {
    Queue prompt;
    Queue bulk;
    /// Of replies that cost it no quota.
    TokenBucket free_replies;
  };

  [[nodiscard]] std::optional<Why> objection_to(MemberId member, const Ask& ask);
  void serve(MemberId member, Queue& queue, Urgency urgency);
  void evaluate(MemberId member, Pending pending, Queue& queue, Urgency urgency);
  void reply(MemberId member, LinkId link, Answer answer);

  const Context& context_;
  const Links& links_;
  Terms terms_;
  Quota& quota_;
  Workers& workers_;
  std::map<MemberId, Client> clients_;
};

}  // namespace soden
