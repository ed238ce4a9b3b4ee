#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "keys/identity.hpp"

namespace soden {

/// Names one connection. Never reused within a process.
using LinkId = std::uint64_t;

/// One whole message. Shared, since the same bytes often go to several links.
using Frame = std::shared_ptr<const Bytes>;

/// A link that declares a longer frame is closed before any of it is read.
inline constexpr std::size_t max_frame_bytes = 2 << 20;
/// The same for a link that is not trusted. It leaves room for one roster version.
inline constexpr std::size_t max_stranger_frame_bytes = 256 << 10;
/// A link whose peer leaves more than this unread is closed.
inline constexpr std::size_t max_queued_bytes = 16 << 20;

/// What the protocol asks of a network: authenticated links that deliver whole frames in order, or close.
/// No call blocks, and none calls back into `WireEvents` before it returns. A call on a link that is gone
/// does nothing.
class Wire {
 public:
  virtual ~Wire() = default;
  /// Ends in `on_open` or `on_dial_failed` within a bounded time. Host names are resolved each time, and
  /// only the holder of `key` is accepted at the other end.
  virtual void dial(const PublicKey& key, const std::string& address) = 0;
  virtual void send(LinkId link, Frame frame) = 0;
  /// Lifts the limits on strangers from an incoming link: frame size, lifetime, and eviction by newer
  /// strangers. Dialled links start trusted.
  virtual void trust(LinkId link) = 0;
  /// Delivers what is queued if it can within a moment, then closes. No event follows for the link.
  virtual void close(LinkId link) = 0;
};

/// What a network tells the protocol. All calls come from one thread.
class WireEvents {
 public:
  virtual ~WireEvents() = default;
  /// The peer has proved that it holds `key`. On an incoming link that may be anyone's key.
  virtual void on_open(LinkId link, const PublicKey& key, bool dialled) = 0;
  virtual void on_dial_failed(const PublicKey& key, const std::string& reason) = 0;
  virtual void on_frame(LinkId link, ByteView frame) = 0;
  /// Part of a long frame has arrived: the link is slow, not dead.
  virtual void on_progress(LinkId link) = 0;
  virtual void on_close(LinkId link) = 0;
};

}  // namespace soden
