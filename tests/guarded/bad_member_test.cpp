#include <future>

#include "daemon/guard/asks.hpp"
#include "daemon/replica/lender_state.hpp"
#include "daemon/runtime/folder.hpp"
#include "tests/consortium/outsider.hpp"
#include "tests/guarded/guarded.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(bad_member)

/// One link on which a stopped member's key says whatever it is told to about guarded lists.
class Impostor {
 public:
  Impostor(Consortium& net, const Secrets& secrets, MemberId callee)
      : caller_{secrets.identity, net.address(callee), secrets.roster.find(callee)->key()} {
    caller_.greet(secrets.roster);
  }

  void send(const Word& word) { send_bytes(encode_word(word)); }
  void send_bytes(const Bytes& content) { caller_.send(message::Direct{content}); }

  /// Empty once the node has closed the link.
  template <class Kind>
  std::optional<Kind> next() {
    while (const auto message = caller_.receive()) {
      const auto* direct = std::get_if<message::Direct>(&*message);
      if (direct == nullptr) continue;
      const Word word = decode_word(direct->content).value();
      if (std::holds_alternative<Kind>(word)) return std::get<Kind>(word);
    }
    return std::nullopt;
  }

 private:
  Caller caller_;
};

Guarding::Key list_key_of(const Lender& node, MemberId lister) {
  return LenderState::load(*Folder{node.dir()}.read_store()->read(), lister).guarding.keys.at(0);
}

/// lender2 lists ten phones, and then answers lender1 as the test says.
struct BadLister {
  using Conduct = std::function<void(Impostor&, const Ask&)>;
  static constexpr Standing plenty{1000, 1000};

  BadLister() {
    net[2].must({"import", net.list(0, 10), "--wait"});
    net.stop({2});
  }

  static Answer answer_under(const ListKey& list_key, const Ask& ask) {
    const voprf::Scalar nonce = voprf::random_scalar(system_random());
    return {ask.id, {}, {list_key.server().blind_evaluate(ask.elements, nonce).value()}, plenty};
  }

  /// Checks a phone that lender2 lists, over a new link.
  std::string outcome(const Conduct& conduct) {
    AWAIT(!is_linked(net[1], "lender2"));
    Impostor lister{net, secrets, 1};
    lister.send(Answer{.id = lister.next<Ask>().value().id, .standing = plenty});
    auto check = std::async(std::launch::async, [&] { return check_of(net[1], 0); });
    conduct(lister, asks.emplace_back(lister.next<Ask>().value()));
    return outcome_of(check.get());
  }
  std::string outcome_of_altered(const std::function<void(Answer&)>& alter) {
    return outcome([&](Impostor& lister, const Ask& ask) {
      Answer answer = answer_under(key, ask);
      alter(answer);
      lister.send(answer);
    });
  }
  /// Last, since the mark is then cached.
  void expect_honesty_to_work() {
    BOOST_TEST(outcome_of_altered([](Answer&) {}) == "listed ()");
  }

  Guarded net;
  Secrets secrets{net[2]};
  ListKey key{secrets.identity.unseal(list_key_of(net[2], 2).sealed_seed).value(),
              secrets.roster.consortium()};
  std::vector<Ask> asks;
};

BOOST_FIXTURE_TEST_CASE(a_lister_that_evaluates_under_another_key_clears_nobody_and_raises_the_alarm,
                        BadLister) {
  const std::string alarm = "lender2 answered an ask with a proof that does not hold";
  BOOST_TEST(!warns(net[1], alarm));
  const ListKey other{SecretKey{system_random()}, secrets.roster.consortium()};
  BOOST_TEST(outcome([&](Impostor& lister, const Ask& ask) { lister.send(answer_under(other, ask)); }) ==
             "unknown (lender2 bad_proof)");
  BOOST_TEST(warns(net[1], alarm));

  // Nor does a sound proof about something else help.
  BOOST_TEST(outcome([&](Impostor& lister, const Ask& ask) {
               lister.send(answer_under(key, {ask.id, ask.keys, asks.front().elements}));
             }) == "unknown (lender2 bad_proof)");
  expect_honesty_to_work();
  net[1].start();
  BOOST_TEST(warns(net[1], alarm));
}

BOOST_FIXTURE_TEST_CASE(a_lister_that_sends_junk_clears_nobody_and_never_sees_one_element_twice, BadLister) {
  const std::vector<std::function<void(Answer&)>> forgeries{
      [](Answer& answer) { answer.evaluations[0].proof[40] ^= 1; },
      [](Answer& answer) { answer.evaluations[0].proof = {}; },
      [](Answer& answer) { answer.evaluations[0].elements[0] = {}; },
      [](Answer& answer) { answer.evaluations[0].elements[0].fill(0xff); },
      [](Answer& answer) { answer.evaluations[0].elements.resize(2, answer.evaluations[0].elements[0]); },
      [](Answer& answer) { answer.evaluations.push_back(answer.evaluations[0]); }};
  for (const auto& forge : forgeries) BOOST_TEST(outcome_of_altered(forge) == "unknown (lender2 bad_proof)");
  BOOST_TEST(outcome_of_altered([](Answer& answer) { answer.evaluations.clear(); }) ==
             "unknown (lender2 refused)");
  BOOST_TEST(outcome_of_altered([](Answer& answer) {
               answer = {answer.id, Why::unreachable};
             }) == "unknown (lender2 refused)");

  const std::string cut_off =
      outcome([](Impostor& lister, const Ask&) { lister.send_bytes(Bytes(99, 0xff)); });
  BOOST_TEST(cut_off.starts_with("unknown (lender2 "), cut_off);
  BOOST_TEST(times_logged(net[1], "closed the link to lender2") == 1U);
  expect_honesty_to_work();

  std::set<voprf::Element> seen;
  for (const Ask& ask : asks) seen.insert(ask.elements.at(0));
  BOOST_TEST(seen.size() == asks.size());
}

BOOST_FIXTURE_TEST_CASE(a_lister_that_answers_late_or_never_clears_nobody_and_holds_up_no_other_check,
                        BadLister) {
  BOOST_TEST(outcome_of_altered([](Answer& answer) { ++answer.id; }) == "unknown (lender2 timeout)");
  BOOST_TEST(outcome([&](Impostor& lister, const Ask& ask) {
               AWAIT(warns(net[1], "the guarded list of lender2 answers too slowly"));
               lister.send(answer_under(key, ask));
             }) == "unknown (lender2 timeout)");
  expect_honesty_to_work();
}

/// lender3's key, in other hands, asks lender2, which lender1 asks too.
struct BadAsker {
  BadAsker() {
    net[2].must({"import", net.list(0, 5000), "--wait"});
    net.stop({3});
  }

  [[nodiscard]] Ask ask_of(std::size_t size) const {
    return {1, {key}, std::vector(size, voprf::blind({}, voprf::random_scalar(system_random())).element)};
  }
  static std::string gist(const std::optional<Answer>& answer) {
    if (!answer) return "cut off";
    return fmt::format("{} {}", answer->evaluations.empty() ? 0 : answer->evaluations[0].elements.size(),
                       answer->refusal ? name_of(*answer->refusal) : "");
  }

  Guarded net{3};
  Secrets secrets{net[3]};
  ListKeyId key = list_key_of(net[3], 2).id();
};

BOOST_FIXTURE_TEST_CASE(an_asker_pays_for_junk_and_is_cut_off_for_what_is_malformed, BadAsker) {
  net[2].must({"guard", "quota", "lender3", "30"});
  const auto reply_to = [&](const Ask& ask) {
    AWAIT(!is_linked(net[2], "lender3"));
    Impostor asker{net, secrets, 2};
    asker.send(ask);
    return gist(asker.next<Answer>());
  };
  BOOST_TEST(reply_to(ask_of(10)) == "10 ");
  Ask junk = ask_of(10);
  junk.elements[9].fill(0xff);
  BOOST_TEST(reply_to(junk) == "0 refused");
  BOOST_TEST(reply_to({1, {key + 1}, ask_of(1).elements}) == "0 key_changed");
  BOOST_TEST(reply_to({1, {key, key}, ask_of(1).elements}) == "cut off");
  BOOST_TEST(reply_to({1, {}, ask_of(1).elements}) == "cut off");
  BOOST_TEST(reply_to(ask_of(Ask::max_elements + 1)) == "cut off");
  BOOST_TEST(reply_to(ask_of(Ask::max_elements)) == "10 quota");
  BOOST_TEST(reply_to(ask_of(1)) == "0 quota");
  BOOST_TEST(asked_of(net[2], "lender3") == 30);
  BOOST_TEST(answer(net[1], 0, {{"max_unasked", 1}}) == "lender2");
}

BOOST_FIXTURE_TEST_CASE(an_asker_that_floods_is_cut_off_while_everyone_else_is_answered, BadAsker) {
  constexpr int asks_per_flood = 2000;
  for (const int n : {1, 2}) net[n].must({"mute", "lender3"});
  const auto new_applicants = [](int phone) {
    return [phone](HttpClient& client) mutable {
      const Json person{{"phone", nth_phone(phone++ % 5000)}};
      return Json::parse(client.post("/v1/check", person.dump()).body).at("verdict") == "listed";
    };
  };
  const std::uint64_t peak_before = memory_mb(net[2], "VmHWM");
  Repeater other_member{net[1], new_applicants(0)};
  Repeater own_apps{net[2], new_applicants(2500)};
  for (const std::size_t size : {Ask::max_elements, Ask::max_prompt_elements, std::size_t{0}}) {
    const std::size_t floods = times_logged(net[2], "it floods this node with asks");
    Impostor asker{net, secrets, 2};
    const Bytes ask = encode_word(ask_of(size));
    for (int count = 0; count < asks_per_flood; ++count) asker.send_bytes(ask);
    int answered = 0;
    while (asker.next<Answer>()) ++answered;
    BOOST_TEST(answered < asks_per_flood);
    BOOST_TEST(times_logged(net[2], "it floods this node with asks") == floods + 1);
  }
  BOOST_TEST(other_member.finish() == 0);
  BOOST_TEST(own_apps.finish() == 0);
  BOOST_TEST((!memory_is_own || memory_mb(net[2], "VmHWM") < peak_before + 32));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
