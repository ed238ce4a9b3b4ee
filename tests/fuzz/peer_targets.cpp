// What arrives on a link: the stream, its frames, and the contents of notes.

#include <algorithm>
#include <memory>

#include "net/gossip/messages.hpp"
#include "net/transport/framing.hpp"
#include "tests/fuzz/target.hpp"

namespace soden::fuzz {
namespace {

constexpr Head some_head{1, 300, 0x1234'5678'9abc, 77};

bool run_message(ByteView input) {
  const auto message = attempt([&] { return decode_message(input); });
  if (!message || std::holds_alternative<message::Unknown>(*message)) return false;
  const Bytes encoded = encode_message(*message);
  const Message again = decode_message(encoded);
  expect(again.index() == message->index() && encode_message(again) == encoded,
         "a message survives being encoded again");
  return true;
}

std::vector<Bytes> message_seeds() {
  using namespace message;
  const Holding holding{2, some_head, 17, true};
  const std::vector<NoteStamp> stamps{{{1, Topic::heartbeat}, 1'700'000'000'000}, {{2, Topic::council}, 3}};
  const std::vector<Bytes> blobs{{1, 2, 3}, {}, Bytes(40, 0xab)};
  const WallTime time{Duration{1'700'000'000'000}};
  TraceLabel label;
  label.add(2, 77);
  const std::vector<Message> messages{Hello{wire_format, hash_of(blobs[0]), 3, hash_of(blobs[2]), 99, time},
                                      Refusal::busy,
                                      Versions{blobs, 1, 4},
                                      MoreVersions{},
                                      Ping{time},
                                      Summary{{holding, {}}, stamps, true},
                                      Announce{holding, true},
                                      Push{holding, blobs[2], label},
                                      TreePlace{1, 2, true},
                                      Fetch{2, 18, true},
                                      Updates{holding, blobs},
                                      NoteOffer{stamps},
                                      NoteRequest{stamps},
                                      Notes{blobs},
                                      Direct{blobs[2]},
                                      Repeat{2, 1'700'000'000'000, Signature{1}},
                                      Overdue{stamps},
                                      SameSummary{}};
  std::vector<Bytes> seeds(messages.size());
  std::ranges::transform(messages, seeds.begin(), encode_message);
  return seeds;
}

std::vector<Bytes> heartbeat_seeds() {
  return {Heartbeat{}.encode(), Heartbeat{5, some_head, true, true, {{2, some_head}, {3, {}}}}.encode()};
}

std::vector<Bytes> stance_seeds() {
  const Bytes motion = Motion{.kind = Motion::Kind::remove, .subject = 2}.encode();
  const Stance busy{
      {motion},        {{hash_of(motion), Signature{1}}}, 4, {3, 1}, {2, 2}, Bytes(30, 7), Signature{2}, 9,
      {{1, 8}, {3, 7}}};
  return {Stance{}.encode(), busy.encode()};
}

Bytes stream_of(const std::vector<Bytes>& frames) {
  Outbox outbox;
  Bytes stream;
  for (const Bytes& frame : frames) {
    expect(outbox.push(std::make_shared<const Bytes>(frame)), "an empty outbox takes a frame");
    for (ByteView chunk; !(chunk = outbox.chunk()).empty(); outbox.pop_chunk()) {
      stream.insert(stream.end(), chunk.begin(), chunk.end());
    }
  }
  return stream;
}

/// The first byte says how many of the rest arrive at a time.
bool run_framing(ByteView input) {
  const std::size_t step = 1 + take_byte(input);
  Inbox inbox;
  std::vector<Bytes> frames;
  std::size_t whole = 0;
  for (std::size_t at = 0; at < input.size();) {
    const auto room = inbox.room();
    expect(!room.empty() && room.size() <= std::max<std::size_t>(16 << 10, 4 * at),
           "an inbox's memory follows what has arrived");
    const std::size_t size = std::min({room.size(), step, input.size() - at});
    std::ranges::copy(input.subspan(at, size), room.begin());
    at += size;
    const auto state = inbox.filled(size, max_stranger_frame_bytes);
    if (state == Inbox::State::too_long) break;
    if (state == Inbox::State::partial) continue;
    frames.push_back(copy_of(inbox.frame()));
    whole = at;
    inbox.clear();
  }
  expect(std::ranges::equal(stream_of(frames), input.first(whole)), "the frames make up the stream");
  return whole == input.size();
}

std::vector<Bytes> framing_seeds() {
  return {after_byte(0, stream_of({{}, {1}, {}})), after_byte(6, stream_of(message_seeds())),
          after_byte(255, stream_of({Bytes(17'000, 1), {2}}))};
}

}  // namespace

std::vector<Target> peer_targets() {
  return {{"framing", run_framing, framing_seeds},
          {"message", run_message, message_seeds},
          {"heartbeat", survives_recoding<Heartbeat>, heartbeat_seeds},
          {"stance", survives_recoding<Stance>, stance_seeds}};
}

}  // namespace soden::fuzz
