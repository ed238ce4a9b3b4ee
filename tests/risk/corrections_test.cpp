#include "daemon/risk/letters.hpp"
#include "keys/note.hpp"
#include "tests/risk/helpers.hpp"
#include "tests/support/assembly.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(corrections)

BOOST_AUTO_TEST_CASE(an_allowance_changes_this_nodes_decision_until_it_expires_and_hides_no_match) {
  Consortium net{2};
  add(net[2], 1, {"--national-id", an_id, "--wait"});
  net[1].must({"allow", "--phone", nth_phone(1), "--reason", "the number was recycled", "--expires",
               days_from_now(2)});
  const Json answer = check_of(net[1], 1);
  BOOST_TEST(ruling_of(answer) == "listed allow");
  BOOST_TEST(each(answer.at("matches"), "allowed_until") == days_from_now(2));
  BOOST_TEST(has(answer.at("reasons").dump(), "the phone is on the allowlist"));
  BOOST_TEST(redis_says(net[1], 1) == "0\n");
  BOOST_TEST(ruling_of(check_of(net[1], 1, an_id)) == "listed deny");
  BOOST_TEST(redis_says(net[2], 1) == "1\n");

  net.pass({"rotate-mark-key"}, {1, 2});
  add(net[2], 1, {"--wait"});
  net[1].must({"backup", net.file("backup")});
  restore(net[1], net.file("backup"));
  net[1].start();
  AWAIT(ruling_of(check_of(net[1], 1)) == "listed allow");
  BOOST_TEST(each(net[1].must({"allow", "list"}).at("allowlist"), "reason") == "the number was recycled");

  net.stop({1});
  BOOST_TEST(!has(traces_of(net[1]), "recycled"));
  net[1].start(days_later(3));
  BOOST_TEST(redis_says(net[1], 1) == "1\n");
  BOOST_TEST(each(net[1].must({"allow", "list"}).at("allowlist"), "expired") == "true");
  BOOST_TEST(net[1].must({"allow", "remove", "--phone", nth_phone(1)}).at("removed") == 1);
  BOOST_TEST(net[1].must({"allow", "list"}).at("allowlist").empty());
}

BOOST_FIXTURE_TEST_CASE(a_reason_is_required_and_may_not_repeat_the_identifier, LoneNode) {
  const auto refusal = [&](Words words) {
    words.insert(words.end(), {"--phone", "0913582746"});
    return node.run(words).err;
  };
  BOOST_TEST(has(refusal({"allow"}), "no reason is given"));
  BOOST_TEST(has(refusal({"allow", "--reason", "+84 91 358-2746 is new"}), "repeats one of the identifiers"));
  BOOST_TEST(has(refusal({"dispute", "--reason", "0913.582.746"}), "repeats one of the identifiers"));
  for (const char* other :
       {"his other is 098 765 4321", "ID 001088012345", "+84.98.765.4321", "ask an@example.com"}) {
    BOOST_TEST(has(refusal({"allow", "--reason", other}), "looks like a phone number"), other);
  }
  BOOST_TEST(has(node.run({"dispute", "uphold", "abcd", "--reply", "Agreed for 001088012345"}).err,
                 "looks like a phone number"));
  BOOST_TEST(
      has(refusal({"dispute", "--reason", "paid 1.050.000.000 on 2026-03-14, 09/03/2026 10:30, case 4471"}),
          "no other lender lists"));
  BOOST_TEST(has(refusal({"allow", "--reason", "old", "--expires", "2020-01-01"}), "has passed"));
  BOOST_TEST(has(refusal({"dispute", "--reason", "wrong"}), "no other lender lists"));
  BOOST_TEST(node.must({"allow", "list"}).at("allowlist").empty());
}

BOOST_AUTO_TEST_CASE(
    a_dispute_waits_for_an_offline_lender_marks_the_listing_everywhere_and_ends_when_upheld) {
  Consortium net{3};
  add(net[2], 1, {"--national-id", an_id, "--wait"});
  net.stop({2});
  const std::string id = dispute(net[1], 1, {"--national-id", an_id});
  BOOST_TEST(dispute(net[1], 1, {"--national-id", an_id}) == id);
  add(net[1], 9);
  AWAIT(answer(net[3], 9) == "lender1");  // The letter went before, on the same link.
  net.stop({1});

  net[2].start();
  AWAIT(flags_at(net[3], 1) == "true");
  BOOST_TEST(ruling_of(check_of(net[3], 1, an_id)) == "listed review");
  EXPECT_JSON(
      only(disputes_at(net[2]).at(0), {"direction", "lender", "state", "kinds", "reason"}),
      R"({"direction": "received", "lender": "lender1", "state": "open", "kinds": ["national_id", "phone"], "reason": "showed a settlement letter"})");
  BOOST_TEST(disputes_at(net[3]).empty());
  BOOST_TEST(each(net[2].must({"dispute", "list", "--file", net.list(0, 5)}).at("disputes"), "lines") ==
             "[3]");
  net[2].must({"import", net.list(0, 5)});
  AWAIT(net.agree({2, 3}));
  BOOST_TEST(flags_at(net[3], 1) == "true");

  net.stop({2});
  net[2].start(days_later(3));
  BOOST_TEST(has(net[2].run({"dispute", "list"}).out, " 3d "));
  BOOST_TEST(has(net[2].run({"status"}).out, "1 dispute to review"));
  net[2].must({"dispute", "uphold", id.substr(0, 6), "--reply", "the letter is for another loan"});
  AWAIT(flags_at(net[3], 1) == "false");
  BOOST_TEST(ruling_of(check_of(net[3], 1, an_id)) == "listed deny");
  net[1].start();
  AWAIT(states_at(net[1]) == "upheld");
  BOOST_TEST(each(disputes_at(net[1]), "reply") == "the letter is for another loan");
  BOOST_TEST(refusal_of(net[2].run({"dispute", "withdraw", id, "--json"})) == "dispute_closed");

  net.stop({1, 2, 3});
  for (int n = 1; n <= 3; ++n) BOOST_TEST(!has(traces_of(net[n]), "settlement"));
}

BOOST_AUTO_TEST_CASE(
    a_listing_stays_disputed_until_every_dispute_of_it_is_over_and_a_withdrawal_ends_them_all) {
  Consortium net{3};
  net[3].must({"import", net.list(1, 3), "--wait"});
  const std::string first = dispute(net[1], 1);
  dispute(net[2], 1);
  AWAIT(states_at(net[3]) == "open open");
  BOOST_TEST(refusal_of(net[1].run({"dispute", "withdraw", first, "--json"})) == "wrong_side");
  net[1].must({"dispute", "cancel", first});
  AWAIT(states_at(net[3]) == "cancelled open");
  BOOST_TEST(flags_at(net[3], 1) == "true");

  const std::string again = dispute(net[1], 1);
  AWAIT(states_at(net[3]) == "cancelled open open");
  net[3].must({"dispute", "withdraw", again});
  AWAIT(states_at(net[1]) == "cancelled withdrawn" && states_at(net[2]) == "withdrawn");
  AWAIT(answer(net[2], 1) == "clear");
  BOOST_TEST(net[3].must({"import", "--replace", net.list(1, 3)}).at("held_back") == 1);
}

BOOST_AUTO_TEST_CASE(disputes_come_right_after_either_lender_is_restored) {
  Consortium net{2};
  net[2].must({"import", net.list(1, 3), "--wait"});
  const std::string settled = dispute(net[1], 1);
  AWAIT(flags_at(net[1], 1) == "true");
  for (const int n : {1, 2}) net[n].must({"backup", net.file(fmt::format("backup{}", n))});
  net[2].must({"dispute", "uphold", settled});
  AWAIT(states_at(net[1]) == "upheld");

  restore(net[1], net.file("backup1"));
  net[1].start();
  AWAIT(states_at(net[1]) == "upheld");
  dispute(net[1], 2);
  restore(net[2], net.file("backup2"));
  net[2].start();
  AWAIT(states_at(net[2]) == "cancelled open" && net.agree({1, 2}));
  BOOST_TEST(flags_at(net[1], 1) + ' ' + flags_at(net[1], 2) == "false true");
}

BOOST_AUTO_TEST_CASE(a_listing_whose_dispute_a_restore_has_forgotten_does_not_stay_disputed) {
  Consortium net{2};
  add(net[2], 1, {"--wait"});
  net[2].must({"backup", net.file("backup")});
  const std::string id = dispute(net[1], 1);
  AWAIT(flags_at(net[1], 1) == "true");
  restore(net[2], net.file("backup"));
  net[1].must({"dispute", "cancel", id});
  net[2].start();
  AWAIT(flags_at(net[1], 1) == "false");
}

BOOST_AUTO_TEST_CASE(withdrawing_a_dispute_that_may_be_about_several_people_must_be_confirmed) {
  Consortium net{2};
  net[2].must({"import", net.list(1, 4), "--wait"});
  const std::string id = dispute(net[1], 1, {"--phone", nth_phone(2), "--phone", nth_phone(3)});
  AWAIT(has(net[2].run({"dispute", "list"}).out, "phone (3 listings)"));
  BOOST_TEST(refusal_of(net[2].run({"dispute", "withdraw", id, "--json"})) == "confirmation_required");
  net[2].must({"dispute", "withdraw", id, "--yes"});
  BOOST_TEST(answers(net[2], 1, 4) == "1-3 clear");
}

BOOST_AUTO_TEST_CASE(only_its_recipient_can_read_a_letter_and_nobody_can_pass_it_off_as_their_own) {
  Assembly assembly{3};
  const risk::Letter letter{{{.id = 7, .subjects = {{42, Kind::email}}, .reason = "paid"}}};
  const Bytes post = risk::seal_letters({{2, letter}}, 1, assembly.roster, assembly.random);
  BOOST_TEST((risk::open_letter(post, 1, 2, assembly[2]) == letter));
  BOOST_TEST((risk::open_letter(post, 1, 3, assembly[3]) == risk::Letter{}));
  BOOST_TEST(!risk::open_letter(post, 1, 2, assembly[3]).has_value());
  BOOST_TEST(!risk::open_letter(post, 3, 2, assembly[2]).has_value());
  BOOST_CHECK_THROW(risk::Letter::decode(risk::Letter{{{.reason = "paid\nID  LENDER"}}}.encode()), Malformed);
}

BOOST_AUTO_TEST_CASE(the_most_disputes_and_answers_that_a_lender_can_have_fit_one_note) {
  Assembly assembly{2};
  const std::string text(risk::Dispute::max_text_bytes, 'x');
  risk::Letter letter;
  for (std::size_t n = 0; n < risk::Dispute::max_open; ++n) {
    risk::Subjects subjects;
    while (subjects.size() < risk::Dispute::max_subjects) subjects.push_back({assembly.random.next()});
    letter.requests.push_back({.id = assembly.random.next(), .subjects = subjects, .reason = text});
    letter.answers.push_back(
        {.id = assembly.random.next(), .state = risk::Dispute::State::upheld, .reply = text});
  }
  constexpr std::size_t envelope_bytes = 170;  // At worst, each has a recipient of its own.
  BOOST_TEST(risk::seal_letters({{2, letter}}, 1, assembly.roster, assembly.random).size() +
                 2 * risk::Dispute::max_open * envelope_bytes <
             max_note_bytes - 1024);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
