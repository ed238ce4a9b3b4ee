#include "daemon/guard/asks.hpp"

#include <set>

#include "daemon/guard/asks.capnp.h"
#include "daemon/replica/guarding.hpp"
#include "keys/capnp.hpp"

namespace soden {

namespace {

constexpr std::size_t element_bytes = std::tuple_size_v<voprf::Element>;

void write_elements(capnp::Data::Builder out, const std::vector<voprf::Element>& elements) {
  auto* next = out.begin();
  for (const voprf::Element& element : elements) next = std::ranges::copy(element, next).out;
}

unsigned bytes_of(const std::vector<voprf::Element>& elements) {
  return codec::count(elements) * element_bytes;
}

std::vector<voprf::Element> read_elements(capnp::Data::Reader in) {
  codec::require(in.size() % element_bytes == 0 && in.size() <= Ask::max_elements * element_bytes,
                 "its blinded elements have the wrong length");
  std::vector<voprf::Element> elements(in.size() / element_bytes);
  for (std::size_t index = 0; index < elements.size(); ++index)
    std::copy_n(in.begin() + index * element_bytes, element_bytes, elements[index].begin());
  return elements;
}

void write_word(schema::Word::Builder word, const Ask& ask) {
  auto out = word.initAsk();
  out.setId(ask.id);
  out.setForSignals(ask.matter == Matter::signals);
  out.setKeys({ask.keys.data(), ask.keys.size()});
  write_elements(out.initElements(bytes_of(ask.elements)), ask.elements);
}

void write_word(schema::Word::Builder word, const Answer& answer) {
  auto out = word.initAnswer();
  out.setId(answer.id);
  out.setForSignals(answer.matter == Matter::signals);
  if (answer.refusal) out.setRefusal(static_cast<std::uint8_t>(*answer.refusal));
  codec::write_each(out.initEvaluations(codec::count(answer.evaluations)), answer.evaluations,
                    [](auto one, const voprf::Evaluation& evaluation) {
                      write_elements(one.initElements(bytes_of(evaluation.elements)), evaluation.elements);
                      one.setProof(codec::blob(evaluation.proof));
                    });
  if (!answer.standing) return;
  out.setHasStanding(true);
  out.setDaily(answer.standing->daily);
  out.setLeft(answer.standing->left);
}

void write_word(schema::Word::Builder word, const SignalSync& sync) {
  word.setSignalSync(codec::blob(sync.content));
}

Matter matter_in(auto in) { return in.getForSignals() ? Matter::signals : Matter::list; }

Ask read_ask(schema::Ask::Reader in) {
  Ask ask{in.getId(), codec::read_each(in.getKeys(), Guarding::max_keys, [](ListKeyId key) { return key; }),
          read_elements(in.getElements()), matter_in(in)};
  codec::require(std::set(ask.keys.begin(), ask.keys.end()).size() == ask.keys.size() &&
                     (ask.elements.empty() || !ask.keys.empty()),
                 "an ask names no key, or one twice");
  return ask;
}

Answer read_answer(schema::Answer::Reader in) {
  Answer answer{.id = in.getId(),
                .evaluations = codec::read_each(in.getEvaluations(), Guarding::max_keys, [](auto one) {
                  return voprf::Evaluation{read_elements(one.getElements()),
                                           codec::fixed<voprf::Proof>(one.getProof())};
                })};
  answer.matter = matter_in(in);
  if (in.getRefusal() != 0) answer.refusal = why_numbered(in.getRefusal());
  if (in.getHasStanding()) answer.standing = {in.getDaily(), in.getLeft()};
  return answer;
}

}  // namespace

std::string_view name_of(Why why) {
  switch (why) {
    case Why::unreachable:
      return "unreachable";
    case Why::timeout:
      return "timeout";
    case Why::quota:
      return "quota";
    case Why::bad_proof:
      return "bad_proof";
    case Why::key_changed:
      return "key_changed";
    case Why::key_lost:
      return "key_lost";
    case Why::busy:
      return "busy";
    case Why::refused:
      return "refused";
    case Why::not_sharing:
      return "not_sharing";
    case Why::catching_up:
      return "catching_up";
    case Why::incomplete:
      return "incomplete";
  }
  return {};
}

Why why_numbered(std::uint8_t number) { return name_of(Why{number}).empty() ? Why::refused : Why{number}; }

Matter matter_of(const Word& word) {
  if (const auto* ask = std::get_if<Ask>(&word)) return ask->matter;
  const auto* answer = std::get_if<Answer>(&word);
  return answer != nullptr ? answer->matter : Matter::signals;
}

Bytes encode_word(const Word& word) {
  return codec::encode<schema::Word>(
      [&](auto out) { std::visit([&](const auto& one) { write_word(out, one); }, word); });
}

std::optional<Word> decode_word(ByteView bytes) {
  return codec::decode<schema::Word>(bytes, [](auto in) -> std::optional<Word> {
    if (in.isAsk()) return read_ask(in.getAsk());
    if (in.isAnswer()) return read_answer(in.getAnswer());
    if (in.isSignalSync()) return SignalSync{codec::bytes(in.getSignalSync())};
    return std::nullopt;
  });
}

}  // namespace soden
