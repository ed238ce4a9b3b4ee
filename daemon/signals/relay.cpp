#include "daemon/signals/relay.hpp"

#include "daemon/signals/signals.capnp.h"
#include "keys/capnp.hpp"

namespace soden::signals {
namespace {

void write_query(schema::SignalRequest::Query::Builder out, const Query& person) {
  auto marks = out.initMarks(codec::count(person.marks));
  auto epochs = out.initEpochs(marks.size());
  for (unsigned index = 0; index < marks.size(); ++index) {
    marks.set(index, person.marks[index].mark);
    epochs[index] = person.marks[index].epoch;
  }
  out.setApplied(person.applied);
}

Query read_query(schema::SignalRequest::Query::Reader in) {
  const auto marks = in.getMarks();
  const auto epochs = in.getEpochs();
  codec::require(marks.size() == epochs.size(), "the marks and their epochs differ in number");
  Query person{.applied = in.getApplied()};
  for (unsigned index = 0; index < marks.size(); ++index)
    person.marks.push_back({marks[index], epochs[index]});
  return person;
}

void write_outcome(schema::SignalReply::Outcome::Builder out, const Outcome& outcome) {
  out.setApplied({outcome.counts.applied.data(), outcome.counts.applied.size()});
  out.setBorrowing(outcome.counts.borrowing);
  out.setPublished(outcome.is_published);
  auto lenders = out.initUnasked(codec::count(outcome.unasked));
  auto whys = out.initWhys(lenders.size());
  for (unsigned index = 0; index < lenders.size(); ++index) {
    lenders.set(index, outcome.unasked[index].first);
    whys[index] = static_cast<std::uint8_t>(outcome.unasked[index].second);
  }
}

Outcome read_outcome(schema::SignalReply::Outcome::Reader in) {
  Outcome outcome{.counts = {.borrowing = in.getBorrowing()}, .is_published = in.getPublished()};
  const auto applied = in.getApplied();
  const auto lenders = in.getUnasked();
  const auto whys = in.getWhys();
  codec::require(applied.size() == outcome.counts.applied.size() && lenders.size() == whys.size(),
                 "its counts differ in number");
  for (unsigned window = 0; window < applied.size(); ++window)
    outcome.counts.applied.at(window) = applied[window];
  for (unsigned index = 0; index < lenders.size(); ++index)
    outcome.unasked.emplace_back(lenders[index], why_numbered(whys[index]));
  return outcome;
}

}  // namespace

Bytes Request::encode() const {
  return codec::encode<schema::SignalRequest>([&](auto out) {
    out.setId(id);
    codec::write_each(out.initPeople(codec::count(people)), people, write_query);
  });
}

Request Request::decode(ByteView bytes) {
  return codec::decode<schema::SignalRequest>(bytes, [](auto in) {
    return Request{in.getId(), codec::read_each(in.getPeople(), usual_size, read_query)};
  });
}

Bytes Reply::encode() const {
  return codec::encode<schema::SignalReply>([&](auto out) {
    out.setId(id);
    codec::write_each(out.initPeople(codec::count(people)), people, write_outcome);
  });
}

Reply Reply::decode(ByteView bytes) {
  return codec::decode<schema::SignalReply>(bytes, [](auto in) {
    return Reply{in.getId(), codec::read_each(in.getPeople(), Request::usual_size, read_outcome)};
  });
}

std::vector<Request> Relay::submit(const std::shared_ptr<SignalInquiry>& inquiry) {
  std::vector<Request> requests;
  std::size_t filled = Request::usual_size;
  for (const Query& person : inquiry->people()) {
    if (filled >= Request::usual_size) {
      requests.push_back({next_id_++});
      filled = 0;
    }
    requests.back().people.push_back(person);
    filled += std::max<std::size_t>(person.marks.size(), 1);
  }
  // Batches leave half of the room to live checks.
  if (requests.empty() ||
      parts_.size() + requests.size() > Request::max_outstanding / (requests.size() == 1 ? 1 : 2)) {
    inquiry->give_up(Why::busy);
    return {};
  }
  const auto whole = std::make_shared<Gathering>(
      Gathering{inquiry, std::vector<Outcome>(inquiry->people().size()), requests.size()});
  std::size_t first = 0;
  for (const Request& request : requests)
    parts_[request.id] = {whole, std::exchange(first, first + request.people.size()), request.people.size()};
  return requests;
}

void Relay::take(Reply reply) {
  const auto found = parts_.find(reply.id);
  if (found == parts_.end()) return;
  codec::require(reply.people.size() == found->second.size,
                 "it counts signals for other people than were asked about");
  const Part part = std::move(parts_.extract(found).mapped());
  std::ranges::move(reply.people, part.whole->outcomes.begin() + static_cast<std::ptrdiff_t>(part.first));
  if (const auto inquiry = part.whole->inquiry.lock(); --part.whole->unanswered == 0 && inquiry)
    inquiry->finish(std::move(part.whole->outcomes));
}

void Relay::give_up() {
  for (const auto& [id, part] : std::exchange(parts_, {})) {
    if (const auto inquiry = part.whole->inquiry.lock()) inquiry->give_up(Why::unreachable);
  }
}

}  // namespace soden::signals
