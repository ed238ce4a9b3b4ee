#include "daemon/signals/supplier.hpp"

namespace soden::signals {

void Supplier::take(const Link& link, const Fetch& fetch) {
  Session& session = sessions_[link.id];
  session.member = link.member;
  session.fetch = fetch;
  session.fetched_at = context_.now();
  serve(link.id, session);
}

void Supplier::tend() {
  std::erase_if(sessions_, [&](const auto& entry) { return !links_.all().contains(entry.first); });
  for (auto& [link, session] : sessions_) serve(link, session);
}

void Supplier::serve(LinkId link, Session& session) {
  if (!session.fetch || !session.pace.allows(context_.now())) return;
  const Fetch& fetch = *session.fetch;
  Delivery delivery{fetch.id, offer_to_(session.member)};
  const auto& keys = delivery.offer.keys;
  const bool lacks_rows =
      !keys.empty() && (fetch.position != own_.position() || fetch.key != id_of(keys.back()) || fetch.from);
  if (!lacks_rows && session.told == delivery.offer && context_.now() < session.fetched_at + longest_fetch)
    return;

  if (!keys.empty()) add_rows(fetch, delivery);
  session.fetch.reset();
  session.told = delivery.offer;
  session.pace.count(delivery, context_.now());
  context_.send(link, message::Direct{encode_word(encode_step(delivery))});
}

void Supplier::add_rows(const Fetch& fetch, Delivery& delivery) const {
  ChangeLog::Changes changes;
  const std::optional<Position> reached = own_.log().read(fetch.position, changes);
  delivery.restarts = !reached;
  delivery.position = reached.value_or(own_.position());
  delivery.is_behind = delivery.position != own_.position();
  for (const voprf::Element& key : delivery.offer.keys)
    delivery.rows.push_back(std::move(changes[id_of(key)]));

  const Edition& newest = own_.offered().back()->edition;
  const std::optional<Mark> from = reached && fetch.key == newest.id() ? fetch.from : 0;
  if (from && !delivery.is_behind)
    delivery.more_from = newest.read(*store_.read(), *from, Delivery::usual_rows, delivery.rows.back());
}

}  // namespace soden::signals
