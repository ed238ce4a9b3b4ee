#include "simulations/engine/wiretap.hpp"

#include <cmath>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include "simulations/engine/judge.hpp"

namespace soden::sim {

void Wiretap::set_quota(const Host& lister, std::uint64_t daily, bool for_signals_too) {
  books_[{lister.name(), Matter::list}] = {daily, daily};
  if (for_signals_too) books_[{lister.name(), Matter::signals}] = {daily, daily};
}

void Wiretap::refill(const Host& lister, double share) {
  for (const Matter matter : {Matter::list, Matter::signals}) {
    Books& books = books_[{lister.name(), matter}];
    books.allowed += static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(books.daily)));
  }
}

void Wiretap::reset_quota(const Host& lister) {
  for (const Matter matter : {Matter::list, Matter::signals})
    books_[{lister.name(), matter}].daily = DailyQuotas::usual;
  refill(lister, 1);
}

void Wiretap::note_check(const Host& host, std::span<const Person> people) {
  for (const Person& person : people) {
    for (const Mark mark : open_marks_of(host, person)) open_marks_.insert(mark);
  }
}

void Wiretap::on_sent(const Host& host, LinkId link, const Frame& frame) {
  const Day today = day_of(host.wall());
  if (std::exchange(days_.try_emplace(&host, day_of(dawn)).first->second, today) < today) refill(host, 1);
  if (!host.is_up() || !(host.core().replica().roster().guard_epoch() || signals_judge_.has_begun())) return;
  const Message message = decode_message(*frame);
  const auto* direct = std::get_if<message::Direct>(&message);
  if (direct == nullptr) return;
  search(host, direct->content);
  const Gossip& gossip = host.core().gossip();
  const std::string peer = gossip.context().name_of(gossip.links().all().at(link).member);
  const Word word = decode_word(direct->content).value();
  if (const auto* ask = std::get_if<Ask>(&word)) hear(host, peer, *ask);
  if (const auto* answer = std::get_if<Answer>(&word)) hear(host, peer, *answer);
  if (matter_of(word) == Matter::signals) signals_judge_.on_sent(host, peer, word);
}

void Wiretap::search(const Host& host, ByteView content) {
  bool shows = holds_phone_number(content);
  for (std::size_t at = 0; at + sizeof(Mark) <= content.size(); ++at)
    shows |= open_marks_.contains(boost::endian::load_little_u64(&content[at]));
  if (shows) accuse_(fmt::format("{} sends a phone number, or its open mark, in an ask", host.name()));
}

void Wiretap::hear(const Host& asker, const std::string& lister, const Ask& ask) {
  // An ask whose link was lost is sent again.
  constexpr unsigned max_sendings = 3;
  for (const voprf::Element& element : ask.elements) {
    Sightings& seen = elements_.try_emplace(element, Sightings{&asker}).first->second;
    if (seen.asker != &asker || ++seen.by_lister[lister] > max_sendings)
      return accuse_(fmt::format("{} asks {} in a way that it can tie to another ask", asker.name(), lister));
  }
}

void Wiretap::hear(const Host& lister, const std::string& asker, const Answer& answer) {
  if (answer.evaluations.empty()) return;
  Books& books = books_[{lister.name(), answer.matter}];
  const std::uint64_t total = books.evaluated[asker] += answer.evaluations.front().elements.size();
  if (total > books.allowed) {
    accuse_(fmt::format("{} has evaluated {} identifiers for {}, whose quota allows {}", lister.name(), total,
                        asker, books.allowed));
  }
}

}  // namespace soden::sim
