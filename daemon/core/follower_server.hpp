#pragma once

#include <map>
#include <optional>

#include "daemon/core/config_publisher.hpp"
#include "daemon/core/core.hpp"
#include "daemon/core/following.hpp"
#include "daemon/core/guarded_lists.hpp"
#include "daemon/core/signal_exchange.hpp"

namespace soden {

/// A lender's side of its followers: which keys it has authorised, and what it sends them. The other members
/// know nothing of them. Only the writer's thread calls it.
class FollowerServer {
 public:
  static constexpr std::size_t max_followers = 32;

  FollowerServer(Core& core, Recorder& recorder, const ConfigPublisher& config, GuardedLists& guard,
                 SignalExchange& exchange);

  // Each throws Error.
  void authorise(const Applicant& follower, const risk::Actor& actor);
  void revoke(const std::string& name, const risk::Actor& actor);
  [[nodiscard]] std::vector<FollowerStatus> status() const;

  /// Takes an incoming link if its key is, or was, a follower's.
  [[nodiscard]] bool claim(LinkId link, const PublicKey& key);
  [[nodiscard]] bool has(LinkId link) const { return links_.contains(link); }
  void on_frame(LinkId link, ByteView frame);
  void on_close(LinkId link) { links_.erase(link); }
  /// Answers the polls that there is news for, or that have waited long enough.
  void tend();

 private:
  struct Entry {
    std::string name;
    bool revoked = false;
  };
  struct Session {
    PublicKey key;
    Duration heard_at{};
    std::optional<following::Poll> poll;
    /// The version whose data key it has been sent on this link.
    std::optional<std::uint32_t> key_sent;
    bool is_current = false;
    /// By the id of its request.
    std::map<std::uint64_t, std::shared_ptr<Inquiry>> inquiries;
    std::map<std::uint64_t, std::shared_ptr<signals::SignalInquiry>> signal_inquiries;
  };

  [[nodiscard]] const Context& context() const { return core_.gossip().context(); }
  void save(const PublicKey& key, const Entry& entry, const risk::Actor& actor);
  void close(LinkId link);
  void update_briefing();
  /// Throws Malformed.
  void relay(Session& session, following::Request request);
  void relay(Session& session, signals::Request request);
  void send_replies(LinkId link, Session& session) const;
  /// Each returns whether it added anything.
  bool add_roster(Session& session, following::Supply& supply) const;
  bool add_feeds(const following::Poll& poll, following::Supply& supply) const;

  Core& core_;
  Recorder& recorder_;
  const ConfigPublisher& config_;
  GuardedLists& guard_;
  SignalExchange& signals_;
  /// The briefing, and the config that it was made from.
  std::shared_ptr<const DecisionConfig> briefed_;
  Bytes briefing_;
  Hash briefing_hash_{};
  std::map<PublicKey, Entry> entries_;
  std::map<LinkId, Session> links_;
};

}  // namespace soden
