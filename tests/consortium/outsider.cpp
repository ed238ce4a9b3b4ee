#include "tests/consortium/outsider.hpp"

#include <array>
#include <cstring>
#include <stdexcept>
#include <unordered_set>

#include <boost/endian/conversion.hpp>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include "daemon/identifiers/canonical.hpp"
#include "daemon/replica/change.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/runtime/folder.hpp"
#include "net/transport/address.hpp"
#include "tests/daemon/fixtures.hpp"

namespace soden::test {
namespace {

sockaddr_in loopback_port(const std::string& address) {
  return {.sin_family = AF_INET,
          .sin_port = htons(parse_address(address).port),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

FileDescriptor tcp_socket() { return FileDescriptor{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)}; }

}  // namespace

FileDescriptor connect_to_port(const std::string& address) {
  FileDescriptor socket = tcp_socket();
  const sockaddr_in place = loopback_port(address);
  const timeval limit{.tv_sec = patience.count()};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  const bool connected =
      ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0;
  return connected ? std::move(socket) : FileDescriptor{};
}

Relay::Relay(const std::string& address, std::string target)
    : listener_{tcp_socket()}, target_{std::move(target)} {
  const sockaddr_in place = loopback_port(address);
  const int on = 1;
  if (::setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(listener_.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0 ||
      ::listen(listener_.get(), 16) != 0) {
    throw std::runtime_error{"the relay cannot listen on " + address};
  }
  thread_ = std::jthread{[this](const std::stop_token& stop) { forward(stop); }};
}

void Relay::forward(const std::stop_token& stop) {
  // The ends of connection n are at 2n and 2n + 1.
  std::vector<FileDescriptor> ends;
  std::string buffer(64 << 10, '\0');
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched;
    watched.reserve(ends.size() + 1);
    for (const FileDescriptor& end : ends) watched.push_back({end.get(), POLLIN});
    for (std::size_t end = 0; end < 2 * frozen_; ++end) watched[end].fd = -1;
    watched.push_back({listener_.get(), POLLIN});
    ::poll(watched.data(), watched.size(), 20);

    const std::lock_guard lock{mutex_};
    for (std::size_t end = 2 * frozen_; end < ends.size(); ++end) {
      if (watched[end].revents == 0 || !ends[end]) continue;
      const ssize_t size = ::recv(ends[end].get(), buffer.data(), buffer.size(), 0);
      if (size > 0) streams_[end].append(buffer, 0, size);
      if (size > 0 && ::send(ends[end ^ 1].get(), buffer.data(), size, MSG_NOSIGNAL) == size) continue;
      ends[end] = FileDescriptor{};
      ends[end ^ 1] = FileDescriptor{};
    }
    if (watched.back().revents == 0) continue;
    FileDescriptor caller{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
    FileDescriptor callee = connect_to_port(target_);
    if (!caller || !callee) continue;
    ends.push_back(std::move(caller));
    ends.push_back(std::move(callee));
    streams_.resize(ends.size());
    ++accepted_;
  }
}

std::string Relay::capture() const {
  const std::lock_guard lock{mutex_};
  return fmt::format("{}", fmt::join(streams_, ""));
}

Secrets::Secrets(const Lender& lender)
    : identity{Folder{lender.dir()}.identity()}, roster{Folder{lender.dir()}.roster()} {
  keyring.learn(roster, identity);
}

std::vector<Mark> Secrets::marks(int first, int end) const {
  const Marking& marking = roster.open_marking();
  const auto marker = make_marker(marking, *keyring.mark_key(marking.epoch));
  const Canonicalizer canonicalizer{marking.region};
  std::vector<Mark> all(end - first);
  for (int phone = first; phone < end; ++phone) {
    const std::string value = canonicalizer.read(Kind::phone, nth_phone(phone)).value;
    const MarkInput input{static_cast<std::uint8_t>(Kind::phone), value};
    marker->mark({&input, 1}, {&all[phone - first], 1});
  }
  return all;
}

std::vector<Bytes> stored_updates(const Lender& node, MemberId lender) {
  std::vector<Bytes> updates;
  const auto store = Folder{node.dir()}.read_store();
  store->read()->scan(table::feed(lender), 0, last_key, [&](std::uint64_t, ByteView update) {
    updates.push_back(copy_of(update));
    return true;
  });
  return updates;
}

bool feeds_mention(const Lender& node, Mark mark) {
  const Secrets secrets{node};
  for (const auto& [id, member] : secrets.roster.members()) {
    for (const Bytes& encoded : stored_updates(node, id)) {
      const Change change =
          Change::open(Update::verify(encoded, member, secrets.roster), secrets.roster, secrets.keyring);
      if (std::ranges::binary_search(change.listed, mark, {}, &Entry::mark) ||
          std::ranges::binary_search(change.withdrawn, mark) ||
          std::ranges::binary_search(change.dropped, mark)) {
        return true;
      }
    }
  }
  return false;
}

std::size_t marks_found(std::string_view bytes, const std::vector<Mark>& marks) {
  std::unordered_set<Mark> missing{marks.begin(), marks.end()};
  for (std::size_t at = 0; at + sizeof(Mark) <= bytes.size(); ++at) {
    Mark word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof word);
    missing.erase(word);
    missing.erase(boost::endian::endian_reverse(word));
  }
  return marks.size() - missing.size();
}

Caller::Caller(const Identity& identity, const std::string& address, const PublicKey& callee)
    : socket_{connect_to_port(address)}, context_{identity}, session_{context_, socket_.get(), callee} {
  if (session_.handshake() != TlsSession::Status::done) {
    throw std::runtime_error{"the handshake failed: " + session_.failure()};
  }
}

void Caller::greet(const Roster& roster) {
  send(message::Hello{.consortium = roster.consortium(),
                      .roster_size = roster.size(),
                      .roster_hash = roster.hash(roster.size() - 1),
                      .incarnation = 1,
                      .time = SystemTime{}.wall()});
}

void Caller::declare(std::uint32_t length) {
  std::array<std::uint8_t, sizeof length> prefix{};
  boost::endian::store_little_u32(prefix.data(), length);
  write(prefix);
}

void Caller::send_frame(ByteView frame) {
  declare(static_cast<std::uint32_t>(frame.size()));
  write(frame);
}

// A node may close the link at any byte, which `receive` then shows.
void Caller::write(ByteView bytes) { (void)session_.write(bytes); }

bool Caller::read(std::span<std::uint8_t> into) {
  for (std::size_t size = 0; !into.empty(); into = into.subspan(size)) {
    const auto status = session_.read(into, size);
    if (status == TlsSession::Status::ended) return false;
    if (status != TlsSession::Status::done) throw std::runtime_error{"the node neither speaks nor hangs up"};
  }
  return true;
}

std::optional<Message> Caller::receive() {
  std::array<std::uint8_t, 4> prefix{};
  if (!read(prefix)) return std::nullopt;
  Bytes frame(boost::endian::load_little_u32(prefix.data()));
  if (!read(frame)) return std::nullopt;
  return decode_message(frame);
}

std::vector<Message> Caller::receive_rest() {
  std::vector<Message> messages;
  while (auto message = receive()) messages.push_back(std::move(*message));
  return messages;
}

}  // namespace soden::test
