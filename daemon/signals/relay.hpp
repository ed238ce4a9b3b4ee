#pragma once

// A follower keeps no signals. It has its lender's node count them, and publish its applications.

#include <memory>

#include "daemon/signals/signal_inquiry.hpp"

namespace soden::signals {

// Each `decode` throws Malformed.

struct Request {
  /// It is full once it has so many people, or so many marks.
  static constexpr std::size_t usual_size = 512;
  /// How many a follower may have unanswered.
  static constexpr std::size_t max_outstanding = 1024;

  std::uint64_t id = 0;
  std::vector<Query> people;

  [[nodiscard]] Bytes encode() const;
  static Request decode(ByteView bytes);
};

struct Reply {
  std::uint64_t id = 0;
  std::vector<Outcome> people;

  [[nodiscard]] Bytes encode() const;
  static Reply decode(ByteView bytes);
};

/// A follower's inquiries that are with its lender's node.
class Relay {
 public:
  /// Returns the requests to send.
  [[nodiscard]] std::vector<Request> submit(const std::shared_ptr<SignalInquiry>& inquiry);
  /// Throws Malformed.
  void take(Reply reply);
  /// For when the link has gone.
  void give_up();

 private:
  struct Gathering {
    std::weak_ptr<SignalInquiry> inquiry;
    std::vector<Outcome> outcomes;
    std::size_t unanswered = 0;
  };
  struct Part {
    std::shared_ptr<Gathering> whole;
    std::size_t first = 0;
    std::size_t size = 0;
  };

  std::map<std::uint64_t, Part> parts_;
  std::uint64_t next_id_ = 1;
};

}  // namespace soden::signals
