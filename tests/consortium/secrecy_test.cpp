#include "tests/consortium/consortium.hpp"
#include "tests/consortium/outsider.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(secrecy)

/// Every way of writing the phones 1234000 to 1234999 has these digits.
constexpr std::string_view shared_digits = "911234";

BOOST_AUTO_TEST_CASE(no_folder_or_log_of_any_member_holds_a_phone_number) {
  Consortium net{2};
  const std::string list = net.list(1'234'000, 1'234'900);
  net[1].must({"import", list});
  add(net[2], 1'234'950, {"--wait"});
  withdraw(net[1], 1'234'001);
  net[1].must({"checkpoint", "--wait"});
  BOOST_TEST(answers(net[2], 1'234'000, 1'234'002) == "1234000 lender1, 1234001 clear");
  BOOST_TEST(net[2].run({"check", "--phone", nth_phone(1'234'002) + "x"}).exit_code == 2);
  net[2].must({"backup", net[2].dir() / "backup"});
  net.stop({1, 2});

  BOOST_TEST(has(read_file(list), shared_digits));
  for (int n = 1; n <= 2; ++n) {
    BOOST_TEST(times_logged(net[n], shared_digits) == 0U);
    std::string everything;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{net[n].dir()}) {
      if (entry.is_regular_file()) everything += read_file(entry.path());
    }
    BOOST_TEST(everything.find(shared_digits) == std::string::npos);
    BOOST_TEST(marks_found(everything, Secrets{net[n]}.marks(1'234'002, 1'234'900)) == 898U);
  }
}

BOOST_AUTO_TEST_CASE(a_capture_of_a_link_holds_no_mark_and_no_update) {
  Consortium net;
  const std::string inside = net.new_address();
  const std::string outside = net.new_address();
  const Relay relay{outside, inside};
  const Lender& ada = net.found("ada", {"--listen", inside, "--advertise", outside});
  const Lender& ben = net.apply("ben", ada);
  net.admit(ben, {1});
  ada.must({"import", net.list(0, 5000), "--wait"});
  add(ben, 5000, {"--wait"});

  const Secrets secrets{ben};
  const std::vector<Mark> marks = secrets.marks(0, 5001);
  const std::string store = read_file(ben.dir() / "store" / "data.mdb");
  const std::string capture = relay.capture();
  BOOST_TEST(capture.size() > view(ben, "ada").at("feed_bytes").get<std::size_t>());
  BOOST_TEST(marks_found(store, marks) == marks.size());
  BOOST_TEST(marks_found(capture, marks) == 0U);

  // Marks travel gap-coded, where that search would miss them, so look for the updates themselves too.
  for (const auto& [id, member] : secrets.roster.members()) {
    const Bytes update = stored_updates(ben, id).at(0);
    const std::string_view piece = text_of(update).substr(update.size() / 2, 16);
    BOOST_TEST(store.find(piece) != std::string::npos);
    BOOST_TEST(capture.find(piece) == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(a_strangers_key_gets_no_data_where_a_members_does) {
  Consortium net{2};
  add(net[1], 0, {"--wait"});
  net.stop({2});
  const Secrets member{net[2]};
  const Member& callee = *member.roster.find_named("lender1");
  const auto ask_for_the_list = [&](Caller& caller) {
    caller.greet(member.roster);
    caller.send(message::Fetch{callee.id, 0});
  };

  Caller insider{member.identity, net.address(1), callee.key()};
  ask_for_the_list(insider);
  AWAIT(std::holds_alternative<message::Updates>(insider.receive().value()));

  Caller stranger{Identity{system_random()}, net.address(1), callee.key()};
  ask_for_the_list(stranger);
  const std::vector<Message> said = stranger.receive_rest();
  BOOST_TEST_REQUIRE(said.size() == 1U);
  BOOST_TEST((std::get<message::Refusal>(said[0]) == message::Refusal::not_member));
}

BOOST_AUTO_TEST_CASE(a_node_that_takes_a_members_name_and_card_learns_nothing) {
  Consortium net{2};
  add(net[1], 0);
  Lender& impostor = net.vacancy("impostor");
  impostor.must({"init", "--name", "lender2"});
  impostor.must({"join", net[1].card()});
  impostor.start();
  AWAIT(warns(impostor, "does not know this node as a member"));
  BOOST_TEST(answer(impostor, 0) == "unknown: not_admitted");
  EXPECT_JSON(only(impostor.status(), {"listings", "lenders"}), R"({"listings": 0, "lenders": []})");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
