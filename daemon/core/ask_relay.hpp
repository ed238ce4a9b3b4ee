#pragma once

#include <map>
#include <memory>
#include <vector>

#include "daemon/core/following.hpp"
#include "daemon/guard/inquiry.hpp"
#include "daemon/replica/replica.hpp"

namespace soden {

// A follower has no quota, and no links to other members. It has its lender's node ask for it.

/// A follower's inquiries that are with its lender's node.
class RelayedInquiries {
 public:
  /// Returns the requests to send.
  [[nodiscard]] std::vector<following::Request> submit(const std::shared_ptr<Inquiry>& inquiry);
  void take(const following::Reply& reply, MarkCache& cache);
  /// For when the link has gone.
  void give_up();

 private:
  struct Relayed {
    std::weak_ptr<Inquiry> inquiry;
    std::size_t unanswered = 0;
  };

  std::map<std::uint64_t, std::shared_ptr<Relayed>> requests_;
  std::uint64_t next_id_ = 1;
};

/// The node's reply to a request, once the inquiry that it made of it is done.
[[nodiscard]] following::Reply reply_to(std::uint64_t id, const Inquiry& inquiry, const Replica& replica);

}  // namespace soden
