// Signals: what members and followers say of them.

#include "daemon/signals/relay.hpp"
#include "daemon/signals/sync.hpp"
#include "tests/fuzz/target.hpp"

namespace soden::fuzz {
namespace {

bool run_signal_sync(ByteView input) {
  const auto step = attempt([&] { return signals::decode_step({copy_of(input)}); }).value_or(std::nullopt);
  if (!step) return false;
  const SignalSync encoded = signals::encode_step(*step);
  expect(signals::encode_step(signals::decode_step(encoded).value()).content == encoded.content,
         "a step survives being encoded again");
  if (const auto* delivery = std::get_if<signals::Delivery>(&*step)) {
    expect(delivery->rows.size() == delivery->offer.keys.size() &&
               delivery->size() <= 6 * signals::Delivery::usual_rows,
           "a delivery is bounded, and has rows for each key");
  }
  return true;
}

std::vector<Bytes> signal_sync_seeds() {
  const signals::Rows rows{{3, {29'000'000, true}}, {1ULL << 60, {}}};
  return {
      signals::encode_step(signals::Fetch{1, 2, 3, 4}).content,
      signals::encode_step(signals::Delivery{1, {Why::not_sharing}}).content,
      signals::encode_step(signals::Delivery{1, {{}, {{1}, {2}}, 1, true}, true, 9, false, {rows, rows}, 7})
          .content};
}

template <class Relayed>
bool run_relayed(ByteView input) {
  const auto message = attempt([&] { return Relayed::decode(input); });
  if (!message) return false;
  expect(message->people.size() <= signals::Request::usual_size, "it is about few enough people");
  expect(Relayed::decode(message->encode()).encode() == message->encode(), "it survives being encoded again");
  return true;
}

std::vector<Bytes> signal_request_seeds() {
  return {signals::Request{1, {{{{5, 0}, {6, 1}}, true}, {}}}.encode()};
}

std::vector<Bytes> signal_reply_seeds() {
  return {signals::Reply{1, {{{{1, 2, 3, 4}, 5}, {{2, Why::quota}}, true}}}.encode()};
}

}  // namespace

std::vector<Target> signal_targets() {
  return {{"signal_sync", run_signal_sync, signal_sync_seeds},
          {"signal_request", run_relayed<signals::Request>, signal_request_seeds},
          {"signal_reply", run_relayed<signals::Reply>, signal_reply_seeds}};
}

}  // namespace soden::fuzz
