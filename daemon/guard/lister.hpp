#pragma once

#include <array>
#include <deque>
#include <map>

#include "daemon/guard/asks.hpp"
#include "daemon/guard/own_keys.hpp"
#include "daemon/guard/quota.hpp"
#include "daemon/guard/workers.hpp"
#include "net/gossip/links.hpp"
#include "net/gossip/token_bucket.hpp"

namespace soden {

/// Answers members' asks about this lender's guarded list, within their quotas. Each member has queues of its
/// own and a bounded share of the workers, so one that floods delays only itself.
class Lister {
 public:
  Lister(const Context& context, const Links& links, const Replica& replica, OwnKeys& keys, Quota& quota,
         Workers& workers)
      : context_{context}, links_{links}, replica_{replica}, keys_{keys}, quota_{quota}, workers_{workers} {}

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

  /// Whether this node knows its own keys and quotas, as after a disaster it may not.
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] std::optional<Why> objection_to(MemberId member, const Ask& ask);
  void serve(MemberId member, Queue& queue, Urgency urgency);
  void evaluate(MemberId member, Pending pending, Queue& queue, Urgency urgency);
  void reply(MemberId member, LinkId link, Answer answer);

  const Context& context_;
  const Links& links_;
  const Replica& replica_;
  OwnKeys& keys_;
  Quota& quota_;
  Workers& workers_;
  std::map<MemberId, Client> clients_;
};

}  // namespace soden
