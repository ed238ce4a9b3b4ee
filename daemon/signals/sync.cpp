#include "daemon/signals/sync.hpp"

#include "daemon/signals/edition_codec.hpp"
#include "filter/sparse.hpp"

namespace soden::signals {
namespace {

void write_step(schema::SignalSync::Builder sync, const Fetch& fetch) {
  auto out = sync.initFetch();
  out.setId(fetch.id);
  out.setPosition(fetch.position);
  out.setKey(fetch.key);
  out.setIsLoading(fetch.from.has_value());
  out.setFrom(fetch.from.value_or(0));
}

void write_rows(schema::SignalSync::Rows::Builder out, const Rows& rows) {
  std::vector<Mark> marks;
  std::vector<std::uint32_t> packed;
  for (const auto& [mark, signal] : rows) {
    marks.push_back(mark);
    packed.push_back(signal.packed());
  }
  out.setMarks(codec::blob(filter::encode_marks(marks)));
  out.setSignals(codec::blob(filter::encode_column(packed)));
}

void write_step(schema::SignalSync::Builder sync, const Delivery& delivery) {
  auto out = sync.initDelivery();
  const Offer& offer = delivery.offer;
  out.setId(delivery.id);
  if (offer.refusal) out.setRefusal(static_cast<std::uint8_t>(*offer.refusal));
  auto keys = out.initPublicKeys(codec::count(offer.keys));
  for (unsigned index = 0; index < keys.size(); ++index) keys.set(index, codec::blob(offer.keys[index]));
  out.setOldestEpoch(offer.oldest_epoch);
  out.setIncomplete(offer.is_incomplete);
  out.setRestarts(delivery.restarts);
  out.setPosition(delivery.position);
  out.setBehind(delivery.is_behind);
  codec::write_each(out.initRows(codec::count(delivery.rows)), delivery.rows, write_rows);
  out.setHasMore(delivery.more_from.has_value());
  out.setMoreFrom(delivery.more_from.value_or(0));
}

Rows read_rows(schema::SignalSync::Rows::Reader in) {
  const auto marks = filter::decode_marks(codec::view(in.getMarks()), 3 * Delivery::usual_rows);
  const auto packed =
      marks ? filter::decode_column(codec::view(in.getSignals()), marks->size()) : std::nullopt;
  codec::require(packed.has_value(), "its signals cannot be decoded");
  Rows rows;
  for (std::size_t index = 0; index < marks->size(); ++index)
    rows.emplace_hint(rows.end(), (*marks)[index], Signal::unpacked((*packed)[index]));
  return rows;
}

Delivery read_delivery(schema::SignalSync::Delivery::Reader in) {
  constexpr std::size_t max_keys = 2;
  Delivery delivery{in.getId(),
                    {in.getRefusal() == 0 ? std::nullopt : std::optional{why_numbered(in.getRefusal())},
                     codec::read_each(in.getPublicKeys(), max_keys, codec::fixed<voprf::Element>),
                     in.getOldestEpoch(), in.getIncomplete()},
                    in.getRestarts(),
                    in.getPosition(),
                    in.getBehind(),
                    codec::read_each(in.getRows(), max_keys, read_rows),
                    in.getHasMore() ? std::optional{in.getMoreFrom()} : std::nullopt};
  const auto& keys = delivery.offer.keys;
  codec::require(delivery.rows.size() == keys.size() && (delivery.offer.refusal || !keys.empty()) &&
                     std::ranges::count(keys, 0U, id_of) == 0 &&
                     (keys.size() < 2 || id_of(keys[0]) != id_of(keys[1])),
                 "its signals are not under distinct keys");
  return delivery;
}

}  // namespace

std::size_t Delivery::size() const {
  std::size_t count = 0;
  for (const Rows& some : rows) count += some.size();
  return count;
}

SignalSync encode_step(const Step& step) {
  return {codec::encode<schema::SignalSync>(
      [&](auto out) { std::visit([&](const auto& one) { write_step(out, one); }, step); })};
}

std::optional<Step> decode_step(const SignalSync& sync) {
  return codec::decode<schema::SignalSync>(sync.content, [](auto in) -> std::optional<Step> {
    if (in.isDelivery()) return read_delivery(in.getDelivery());
    if (!in.isFetch()) return std::nullopt;
    const auto fetch = in.getFetch();
    return Fetch{fetch.getId(), fetch.getPosition(), fetch.getKey(),
                 fetch.getIsLoading() ? std::optional{fetch.getFrom()} : std::nullopt};
  });
}

}  // namespace soden::signals
