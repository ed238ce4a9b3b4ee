#include "tests/daemon/fixtures.hpp"

namespace soden::test {

struct TwoAndAnApplicant {
  TwoAndAnApplicant() { net.start(); }
  [[nodiscard]] std::size_t open_proposals(std::size_t number) {
    return net[number].must({"member", "list"}).at("proposals").size();
  }

  Testnet net{2};
  Lender cy{net.file("cy")};
  std::string fingerprint = cy.must({"init", "--name", "cy"}).at("fingerprint");
};

BOOST_FIXTURE_TEST_SUITE(members, TwoAndAnApplicant)

BOOST_AUTO_TEST_CASE(a_vote_shows_the_fingerprint_and_needs_a_yes) {
  const Outcome unattended = net[1].run({"member", "add", cy.card()}, "y\n");
  BOOST_TEST(unattended.exit_code == 2);
  BOOST_TEST(has(unattended.err, "--yes"));
  const Outcome declined = run_on_terminal(net[1], {"member", "add", cy.card()}, "n\n");
  BOOST_TEST(declined.exit_code == 2);
  BOOST_TEST(has(declined.out, fingerprint));
  for (const char* command : {"leave", "rotate-data-key", "rotate-mark-key"}) {
    BOOST_TEST(refusal_of(net[1].run({"member", command, "--json"})) == "confirmation_required");
  }
  BOOST_TEST(open_proposals(1) == 0U);

  BOOST_TEST(has(run_on_terminal(net[1], {"member", "add", cy.card()}, "y\n").out, "soden member approve"));
  BOOST_TEST(has(net[1].run({"member", "list"}).out, fingerprint));
}

BOOST_AUTO_TEST_CASE(an_applicant_says_unknown_until_a_majority_admits_it) {
  cy.must({"join", net[1].card()});
  cy.start();
  EXPECT_JSON(only(cy.post("/v1/check", {{"phone", "0913582746"}}), {"verdict", "reason"}),
              R"({"verdict": "unknown", "reason": "not_admitted"})");
  BOOST_TEST(!cy.is_ready());

  const Json vote = net[1].must({"member", "add", cy.card(), "--yes"});
  EXPECT_JSON(vote.at("accepted"), "false");
  const std::string id = vote.at("proposal");
  const Outcome approval = net[2].run({"member", "approve", id.substr(0, 6), "--yes"});
  BOOST_TEST(has(approval.err, fingerprint));
  BOOST_TEST(has(approval.out, "is accepted"));

  cy.must({"add", "--phone", "0913582746", "--wait"});
  BOOST_TEST(net[2].verdict("0913582746") == "listed");
}

BOOST_AUTO_TEST_CASE(a_cancelled_proposal_leaves_every_list) {
  const std::string id = net[1].must({"member", "rotate-data-key", "--yes"}).at("proposal");
  BOOST_TEST(eventually([&] { return open_proposals(2) == 1; }));
  net[1].must({"member", "cancel", id});
  BOOST_TEST(eventually([&] { return open_proposals(2) == 0; }));
  BOOST_TEST(net[1].run({"member", "remove", "nobody", "--yes"}).exit_code == 2);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
