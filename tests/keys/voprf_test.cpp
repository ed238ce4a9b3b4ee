#include "keys/voprf.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iterator>
#include <sstream>

#include <boost/algorithm/hex.hpp>
#include <boost/test/unit_test.hpp>
#include <sodium.h>

#include "daemon/cli/child.hpp"
#include "tests/support/temp_dir.hpp"

namespace soden::voprf {
namespace {

Bytes from_hex(std::string_view hex) {
  Bytes bytes;
  boost::algorithm::unhex(hex.begin(), hex.end(), std::back_inserter(bytes));
  return bytes;
}

template <class Array>
Array array_of(ByteView bytes) {
  Array array{};
  BOOST_REQUIRE(bytes.size() == array.size());
  std::copy(bytes.begin(), bytes.end(), array.begin());
  return array;
}

struct VectorRow {
  std::string_view input, blind, blinded, evaluated, output;
};

struct RfcVector {
  std::vector<VectorRow> rows;
  std::string_view nonce, proof;
};

void check_vector(const RfcVector& vector) {
  const ServerKey key{SecretKey{Bytes(32, 0xa3)}, bytes_of("test key")};
  BOOST_TEST(hex_of(key.public_key()) == "c803e2cc6b05fc15064549b5920659ca4a77b2cca6f04f6b357009335476ad4e");

  std::vector<Blinded> kept;
  std::vector<Element> sent;
  for (const VectorRow& row : vector.rows) {
    kept.push_back(blind(from_hex(row.input), array_of<Scalar>(from_hex(row.blind))));
    sent.push_back(kept.back().element);
  }
  const Evaluation reply = key.blind_evaluate(sent, array_of<Scalar>(from_hex(vector.nonce))).value();
  BOOST_TEST(hex_of(reply.proof) == vector.proof);
  const auto outputs = finalize(kept, reply, key.public_key()).value();
  for (std::size_t index = 0; index < vector.rows.size(); ++index) {
    const VectorRow& row = vector.rows[index];
    BOOST_TEST(hex_of(sent[index]) == row.blinded);
    BOOST_TEST(hex_of(reply.elements.at(index)) == row.evaluated);
    BOOST_TEST(hex_of(outputs.at(index)) == row.output);
    BOOST_TEST(hex_of(key.evaluate(from_hex(row.input))) == row.output);
  }
}

/// A seeded server, and a client's batch with the honest reply to it.
struct Exchange {
  SeededRandom random{9497};
  SecretKey seed{random};
  Bytes info = draw(11);
  ServerKey key{seed, info};
  std::vector<Blinded> kept;
  std::vector<Element> sent;
  Evaluation reply;

  Exchange() { ask(3); }

  Bytes draw(std::size_t size) {
    Bytes bytes(size);
    if (size > 0) random.fill(bytes);
    return bytes;
  }
  /// The inputs are of 0, 1, 2, ... bytes.
  void ask(std::size_t count) {
    kept.clear();
    sent.clear();
    for (std::size_t index = 0; index < count; ++index) {
      kept.push_back(blind(draw(index), random_scalar(random)));
      sent.push_back(kept.back().element);
    }
    reply = serve(sent).value();
    BOOST_REQUIRE(accepts(reply));
  }
  std::optional<Evaluation> serve(std::span<const Element> batch) {
    return key.blind_evaluate(batch, random_scalar(random));
  }
  [[nodiscard]] bool accepts(const Evaluation& evaluation) const {
    return finalize(kept, evaluation, key.public_key()).has_value();
  }
};

/// One for each way that RFC 9496's decoding fails, and the identity.
std::vector<Element> unusable_elements(const Element& valid) {
  const auto with_top_bit = [](Element element) {
    element.back() |= 0x80;
    return element;
  };
  const auto near_field_prime = [](std::uint8_t low_byte) {
    Element element{};
    element.fill(0xff);
    element.front() = low_byte;
    element.back() = 0x7f;
    return element;
  };
  return {Element{},  // The identity.
          with_top_bit({}),
          with_top_bit(valid),
          near_field_prime(0xed),  // The prime: the identity, not reduced.
          near_field_prime(0xec),  // Minus one, for which y is zero.
          Element{1},              // Negative.
          Element{2},              // The product of its coordinates is negative.
          Element{8}};             // No square root.
}

/// Adds the group's order, which leaves the same scalar in an encoding that is not canonical.
void add_group_order(std::span<std::uint8_t, 32> scalar) {
  const Bytes order = from_hex("edd3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010");
  sodium_add(scalar.data(), order.data(), scalar.size());
}

/// Requests to @noble/curves, saved up because Node is slow to start. noble_peer.mjs has the verbs.
class NoblePeer {
 public:
  using Values = std::vector<Bytes>;

  void request(std::string_view verb, const std::vector<ByteView>& arguments) {
    requests_ += verb;
    for (const ByteView argument : arguments) requests_ += " " + hex_of(argument);
    requests_ += '\n';
  }

  /// An answer for each request since the last call.
  std::vector<Values> answers() {
    const test::TempDir dir;
    std::ofstream{dir / "in"} << requests_;
    Child node{{"node", NOBLE_PEER}, {dir / "in", dir / "out", dir / "err"}};
    const auto exit_code = node.wait(std::chrono::seconds{60});
    BOOST_REQUIRE_MESSAGE(exit_code == 0, "node failed: " << std::ifstream{dir / "err"}.rdbuf());

    std::vector<Values> lines;
    std::ifstream out{dir / "out"};
    for (std::string line; std::getline(out, line);) {
      Values& values = lines.emplace_back();
      std::istringstream words{line};
      for (std::string word; words >> word;) values.push_back(from_hex(word));
    }
    BOOST_REQUIRE(std::ssize(lines) == std::count(requests_.begin(), requests_.end(), '\n'));
    requests_.clear();
    return lines;
  }

 private:
  std::string requests_;
};

// RFC 9497's test vectors for ristretto255-SHA512 in VOPRF mode, as the RFC's source gives them:
// draft-irtf-cfrg-voprf.md in github.com/cfrg/draft-irtf-cfrg-voprf, at commit 43da59f.
BOOST_AUTO_TEST_SUITE(voprf_vectors)

BOOST_AUTO_TEST_CASE(the_rfc_vector_for_one_byte_holds) {
  check_vector({.rows = {{.input = "00",
                          .blind = "64d37aed22a27f5191de1c1d69fadb899d8862b58eb4220029e036ec4c1f6706",
                          .blinded = "863f330cc1a1259ed5a5998a23acfd37fb4351a793a5b3c090b642ddc439b945",
                          .evaluated = "aa8fa048764d5623868679402ff6108d2521884fa138cd7f9c7669a9a014267e",
                          .output = "b58cfbe118e0cb94d79b5fd6a6dafb98764dff49c14e1770b566e42402da1a7d"
                                    "a4d8527693914139caee5bd03903af43a491351d23b430948dd50cde10d32b3c"}},
                .nonce = "222a5e897cf59db8145db8d16e597e8facb80ae7d4e26d9881aa6f61d645fc0e",
                .proof = "ddef93772692e535d1a53903db24367355cc2cc78de93b3be5a8ffcc6985dd06"
                         "6d4346421d17bf5117a2a1ff0fcb2a759f58a539dfbe857a40bce4cf49ec600d"});
}

BOOST_AUTO_TEST_CASE(the_rfc_vector_for_seventeen_bytes_holds) {
  check_vector({.rows = {{.input = "5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a",
                          .blind = "64d37aed22a27f5191de1c1d69fadb899d8862b58eb4220029e036ec4c1f6706",
                          .blinded = "cc0b2a350101881d8a4cba4c80241d74fb7dcbfde4a61fde2f91443c2bf9ef0c",
                          .evaluated = "60a59a57208d48aca71e9e850d22674b611f752bed48b36f7a91b372bd7ad468",
                          .output = "8a9a2f3c7f085b65933594309041fc1898d42d0858e59f90814ae90571a6df60"
                                    "356f4610bf816f27afdd84f47719e480906d27ecd994985890e5f539e7ea74b6"}},
                .nonce = "222a5e897cf59db8145db8d16e597e8facb80ae7d4e26d9881aa6f61d645fc0e",
                .proof = "401a0da6264f8cf45bb2f5264bc31e109155600babb3cd4e5af7d181a2c9dc0a"
                         "67154fabf031fd936051dec80b0b6ae29c9503493dde7393b722eafdf5a50b02"});
}

BOOST_AUTO_TEST_CASE(the_rfc_vector_for_a_batch_of_two_holds) {
  check_vector({.rows = {{.input = "00",
                          .blind = "64d37aed22a27f5191de1c1d69fadb899d8862b58eb4220029e036ec4c1f6706",
                          .blinded = "863f330cc1a1259ed5a5998a23acfd37fb4351a793a5b3c090b642ddc439b945",
                          .evaluated = "aa8fa048764d5623868679402ff6108d2521884fa138cd7f9c7669a9a014267e",
                          .output = "b58cfbe118e0cb94d79b5fd6a6dafb98764dff49c14e1770b566e42402da1a7d"
                                    "a4d8527693914139caee5bd03903af43a491351d23b430948dd50cde10d32b3c"},
                         {.input = "5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a",
                          .blind = "222a5e897cf59db8145db8d16e597e8facb80ae7d4e26d9881aa6f61d645fc0e",
                          .blinded = "90a0145ea9da29254c3a56be4fe185465ebb3bf2a1801f7124bbbadac751e654",
                          .evaluated = "cc5ac221950a49ceaa73c8db41b82c20372a4c8d63e5dded2db920b7eee36a2a",
                          .output = "8a9a2f3c7f085b65933594309041fc1898d42d0858e59f90814ae90571a6df60"
                                    "356f4610bf816f27afdd84f47719e480906d27ecd994985890e5f539e7ea74b6"}},
                .nonce = "419c4f4f5052c53c45f3da494d2b67b220d02118e0857cdbcf037f9ea84bbe0c",
                .proof = "cc203910175d786927eeb44ea847328047892ddf8590e723c37205cb74600b0a"
                         "5ab5337c8eb4ceae0494c2cf89529dcf94572ed267473d567aeed6ab873dee08"});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(voprf_exchange, Exchange)

BOOST_AUTO_TEST_CASE(a_reply_under_another_key_is_refused) {
  const ServerKey other{seed, bytes_of("another use")};
  const Evaluation theirs = other.blind_evaluate(sent, random_scalar(random)).value();
  BOOST_TEST(finalize(kept, theirs, other.public_key()).has_value());
  BOOST_TEST(!accepts(theirs));
  BOOST_TEST(!finalize(kept, reply, other.public_key()));
  for (std::size_t index = 0; index < sent.size(); ++index) {
    Evaluation mixed = reply;
    mixed.elements[index] = theirs.elements[index];
    BOOST_TEST(!accepts(mixed), "element " << index);
  }
}

BOOST_AUTO_TEST_CASE(a_proof_with_any_bit_or_byte_flipped_is_refused) {
  ask(1);
  for (std::size_t index = 0; index < reply.proof.size(); ++index) {
    for (const int mask : {1, 2, 4, 8, 16, 32, 64, 128, 255}) {
      Evaluation altered = reply;
      altered.proof[index] ^= static_cast<std::uint8_t>(mask);
      BOOST_TEST(!accepts(altered), "byte " << index << ", mask " << mask);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_proof_with_an_unreduced_or_zero_scalar_is_refused) {
  for (const std::size_t offset : {0U, 32U}) {
    Evaluation altered = reply;
    const std::span<std::uint8_t, 32> scalar{altered.proof.data() + offset, 32};
    add_group_order(scalar);
    BOOST_TEST(!accepts(altered), "unreduced at " << offset);
    wipe(scalar);
    BOOST_TEST(!accepts(altered), "zero at " << offset);
  }
}

BOOST_AUTO_TEST_CASE(swapped_elements_are_refused) {
  std::swap(reply.elements[0], reply.elements[2]);
  BOOST_TEST(!accepts(reply));
  std::swap(kept[0], kept[2]);  // Each pair is now right, but the proof binds their places too.
  BOOST_TEST(!accepts(reply));
}

BOOST_AUTO_TEST_CASE(a_reply_with_an_element_missing_or_extra_is_refused) {
  BOOST_TEST(!accepts(serve(std::span{sent}.first(2)).value()));
  BOOST_TEST(!accepts({{reply.elements[0], reply.elements[1]}, reply.proof}));
  BOOST_TEST(!accepts({{}, reply.proof}));
  BOOST_TEST(!finalize({}, {{}, reply.proof}, key.public_key()));
  reply.elements.push_back(reply.elements[0]);
  BOOST_TEST(!accepts(reply));
}

BOOST_AUTO_TEST_CASE(junk_and_the_identity_are_refused_wherever_they_stand) {
  for (const std::size_t count : {1U, 3U}) {
    ask(count);
    for (std::size_t index = 0; index < count; ++index) {
      for (const Element& junk : unusable_elements(sent[index])) {
        std::vector<Element> batch = sent;
        batch[index] = junk;
        BOOST_TEST(!serve(batch), hex_of(junk) << " served at " << index);
      }
      for (const Element& junk : unusable_elements(reply.elements[index])) {
        Evaluation altered = reply;
        altered.elements[index] = junk;
        BOOST_TEST(!accepts(altered), hex_of(junk) << " accepted at " << index);
      }
    }
  }
  for (const Element& junk : unusable_elements(key.public_key()))
    BOOST_TEST(!finalize(kept, reply, junk), hex_of(junk) << " accepted as the key");
}

BOOST_AUTO_TEST_CASE(an_empty_or_oversized_batch_is_not_served) {
  BOOST_TEST(!serve({}));
  BOOST_TEST(!serve(std::vector<Element>(65'536, sent[0])));
}

BOOST_AUTO_TEST_CASE(a_bad_nonce_or_blind_or_an_overlong_input_throws) {
  Scalar unreduced = random_scalar(random);
  add_group_order(unreduced);
  for (const Scalar& scalar : {Scalar{}, unreduced}) {
    BOOST_CHECK_THROW((void)key.blind_evaluate(sent, scalar), std::invalid_argument);
    BOOST_CHECK_THROW((void)blind(info, scalar), std::invalid_argument);
  }
  const Bytes overlong(65'535);
  BOOST_CHECK_THROW((void)blind(overlong, random_scalar(random)), std::length_error);
  BOOST_CHECK_THROW((void)key.evaluate(overlong), std::length_error);
  BOOST_CHECK_THROW(ServerKey(seed, overlong), std::length_error);
}

BOOST_AUTO_TEST_CASE(a_zero_scalar_is_drawn_again) {
  struct ZeroFirst final : Random {
    std::uint8_t draws = 0;
    void fill(std::span<std::uint8_t> out) override {
      wipe(out);
      out.front() = draws++;
    }
  } source;
  BOOST_TEST(hex_of(random_scalar(source)) == hex_of(Scalar{1}));
}

BOOST_AUTO_TEST_CASE(our_client_accepts_a_noble_server) {
  NoblePeer noble;
  std::vector<std::vector<Blinded>> batches;
  for (const std::size_t count : {1U, 2U, 257U}) {  // The last index needs its second byte.
    ask(count);
    batches.push_back(kept);
    const Bytes nonce_seed = draw(32);
    std::vector<ByteView> arguments{seed.reveal(), info, nonce_seed};
    arguments.insert(arguments.end(), sent.begin(), sent.end());
    noble.request("serve", arguments);
  }
  const Bytes longest = draw(65'534);
  noble.request("evaluate", {seed.reveal(), longest, longest});

  const auto answers = noble.answers();
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const auto& answer = answers[batch];
    BOOST_TEST(hex_of(answer.at(0)) == hex_of(key.public_key()));
    Evaluation theirs{.proof = array_of<Proof>(answer.at(1))};
    std::transform(answer.begin() + 2, answer.end(), std::back_inserter(theirs.elements), array_of<Element>);
    const auto outputs = finalize(batches[batch], theirs, key.public_key()).value();
    for (std::size_t index = 0; index < batches[batch].size(); ++index)
      BOOST_TEST(hex_of(outputs.at(index)) == hex_of(key.evaluate(batches[batch][index].input)));
  }
  BOOST_TEST(hex_of(answers.back().at(0)) == hex_of(ServerKey(seed, longest).evaluate(longest)));
}

BOOST_AUTO_TEST_CASE(a_noble_client_accepts_our_server) {
  NoblePeer noble;
  std::vector<Bytes> inputs;
  for (const std::size_t size : {0U, 1U, 48U, 111U, 112U, 128U, 255U, 256U, 1000U}) {
    inputs.push_back(draw(size));
    noble.request("blind", {draw(32), inputs.back()});
  }
  const auto blinds = noble.answers();

  const auto request_outputs = [&](std::size_t count, const ServerKey& server) {
    std::vector<Element> batch;
    for (const auto& answer : std::span{blinds}.first(count))
      batch.push_back(array_of<Element>(answer.at(1)));
    const Evaluation ours = server.blind_evaluate(batch, random_scalar(random)).value();
    std::vector<ByteView> arguments{key.public_key(), ours.proof};
    for (std::size_t index = 0; index < count; ++index)
      arguments.insert(arguments.end(),
                       {inputs[index], blinds[index][0], batch[index], ours.elements[index]});
    noble.request("finalize", arguments);
  };
  const std::vector<std::size_t> counts{1, 2, inputs.size()};
  for (const std::size_t count : counts) request_outputs(count, key);
  request_outputs(2, ServerKey{SecretKey{random}, info});

  const auto outputs = noble.answers();
  for (std::size_t batch = 0; batch < counts.size(); ++batch) {
    BOOST_REQUIRE(outputs[batch].size() == counts[batch]);
    for (std::size_t index = 0; index < counts[batch]; ++index)
      BOOST_TEST(hex_of(outputs[batch][index]) == hex_of(key.evaluate(inputs[index])));
  }
  BOOST_TEST(outputs.back().empty(), "noble must refuse another key, or its consent shows nothing");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace soden::voprf
