#include "tests/protocol/mesh.hpp"

namespace soden::test {
namespace {

using enum Verdict;
using enum sim::Fault::Kind;

const Proposal new_data_key{Motion::Kind::rotate_data_key};
const Proposal new_mark_key{Motion::Kind::rotate_mark_key};

}  // namespace

BOOST_AUTO_TEST_SUITE(membership)

BOOST_AUTO_TEST_CASE(a_motion_passes_on_votes_cast_days_apart_and_not_before) {
  Mesh mesh{5};
  const std::string id = mesh.propose(0, new_data_key);
  mesh.advance(1s);
  // A node that saw its clock leap would suspect a snapshot, and wait to hear from every member.
  for (std::size_t node = 0; node < 5; ++node) mesh[node].stop();
  mesh.leap(72h);
  for (std::size_t node = 1; node < 5; ++node) mesh[node].start();
  mesh.advance(5s);
  mesh.approve(1, id);
  mesh.advance(10s);
  BOOST_TEST(mesh.status(4).roster_version == 0U);
  BOOST_TEST(mesh.status(4).proposals.at(0).approvers.size() == 2U);

  mesh[1].stop();
  mesh.approve(2, id);
  mesh.advance(2s);
  BOOST_TEST(mesh.status(4).roster_version == 1U);
  BOOST_TEST(mesh.status(4).proposals.empty());
}

BOOST_AUTO_TEST_CASE(votes_that_are_repeated_all_the_time_do_not_keep_a_ballot_from_finishing) {
  Mesh mesh{sim::Scenario{.nodes = 4, .topology = sim::Topology::ring, .link = {.latency = 150ms}}};
  const std::string id = mesh.propose(0, new_data_key);
  mesh.advance(1s);
  for (std::size_t turn = 0; turn < 50; ++turn) {
    mesh.approve(turn % 4, id);
    mesh.advance(100ms);
  }
  BOOST_TEST(mesh.status(0).roster_version == 1U);
}

BOOST_AUTO_TEST_CASE(approvals_of_a_cancelled_proposal_do_not_count_for_the_next) {
  Mesh mesh{5};
  const std::string id = mesh.propose(0, new_data_key);
  mesh.advance(1s);
  mesh.approve(1, id);
  mesh[0].run([&](Core& core) { core.cancel(id); });
  mesh.advance(2s);
  BOOST_TEST(mesh.status(2).proposals.empty());
  mesh.propose(3, new_data_key);
  mesh.advance(2s);
  BOOST_TEST(mesh.status(2).proposals.at(0).approvers == std::vector<std::string>{"lender4"});
}

BOOST_AUTO_TEST_CASE(nor_does_one_that_was_cast_out_of_reach_and_arrives_after_the_next_is_proposed) {
  Mesh mesh{5};
  const std::string first = mesh.propose(0, new_data_key);
  mesh.advance(1s);
  mesh.suffer(partition, {1});
  mesh.approve(1, first);
  mesh[0].run([&](Core& core) { core.cancel(first); });
  const std::string second = mesh.propose(0, new_data_key);
  mesh.advance(1s);
  mesh.approve(2, second);
  mesh.heal();
  mesh.advance(30s);
  BOOST_TEST(mesh.status(4).roster_version == 0U);
  BOOST_TEST(mesh.status(1).proposals.at(0).approvers.size() == 2U);

  mesh.approve(1, second);
  mesh.advance(2s);
  BOOST_TEST(mesh.status(4).roster_version == 1U);
}

BOOST_AUTO_TEST_CASE(two_proposals_carried_on_either_side_of_a_flapping_partition_make_one_chain) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Mesh mesh{sim::Scenario{.seed = seed, .nodes = 5, .warm_up = 3s}};
    mesh.suffer(partition, {3, 4});
    for (const std::size_t node : {0, 1}) mesh.propose(node, new_data_key);
    for (const std::size_t node : {3, 4}) mesh.propose(node, new_mark_key);
    mesh.advance(200ms);
    mesh.propose(2, new_data_key);
    mesh.propose(2, new_mark_key);
    // Node 2 makes the majority of whichever side it is on.
    for (int flap = 0; flap < 20; ++flap) {
      mesh.advance(Duration{40 * seed});
      mesh.heal();
      mesh.suffer(partition, flap % 2 == 0 ? std::vector<std::size_t>{0, 1} : std::vector<std::size_t>{3, 4});
      mesh.compare_nodes();
    }
    mesh.heal();
    mesh.advance(30s);
    BOOST_TEST(mesh.converge());
    BOOST_TEST(mesh.status(0).roster_version == 2U);
    BOOST_TEST(mesh.status(0).marking_epoch == 1U);
  }
}

BOOST_AUTO_TEST_CASE(
    a_version_that_only_one_member_knows_to_be_decided_is_the_one_that_the_next_leader_picks) {
  Mesh mesh{3};
  const std::string id = mesh.propose(1, new_data_key);
  mesh.advance(1s);
  mesh.suffer(Mesh::Fault::partition, {2}, 2s);
  mesh.approve(2, id);  // Each of these two now leads a ballot, and this one's is the higher.
  mesh.approve(0, id);
  while (mesh.status(1).roster_version == 0 && mesh.now() < 2s) mesh.advance(1ms);
  mesh.suffer(Mesh::Fault::partition, {1});
  BOOST_TEST_REQUIRE(mesh.status(1).roster_version == 1U);
  BOOST_TEST_REQUIRE(mesh.status(0).roster_version == 0U);

  mesh.advance(20s);
  const auto version_at = [&](std::size_t node) {
    return hex_of(mesh[node].core().replica().roster().hash(1));
  };
  BOOST_TEST_REQUIRE(mesh.status(2).roster_version == 1U);
  BOOST_TEST(version_at(2) == version_at(1));
  BOOST_TEST(mesh.converge());
}

BOOST_AUTO_TEST_CASE(a_node_that_slept_while_all_whom_it_knew_left_catches_up_unaided) {
  Mesh mesh{3};
  mesh[2].stop();
  const auto pass = [&](sim::Fault::Kind kind, std::vector<std::size_t> nodes = {}) {
    mesh.suffer(kind, std::move(nodes));
    mesh.advance(20s);
  };
  for (int newcomers = 0; newcomers < 3; ++newcomers) pass(join);
  pass(rotate_mark_key);
  mesh.add(4, 1);
  pass(remove, {0});
  pass(remove, {1});
  mesh[0].stop();
  mesh[1].stop();
  mesh[2].start();
  BOOST_TEST(mesh.converge());
  BOOST_TEST(mesh.status(2).roster_version == 6U);
  BOOST_TEST(mesh.says(2, 1, listed));
}

BOOST_AUTO_TEST_CASE(a_member_removed_while_away_is_told_why_and_nothing_later) {
  Mesh mesh{4};
  mesh.add(3, 1);
  mesh.advance(1s);
  mesh[3].stop();
  mesh.suffer(remove, {3});
  mesh.advance(10s);
  mesh.suffer(rotate_data_key);
  mesh.add(0, 2);
  mesh.advance(10s);
  BOOST_TEST(mesh.says(0, 1, clear));

  mesh[3].start();
  mesh.advance(10s);
  BOOST_TEST(mesh.warns(3, "was removed"));
  BOOST_TEST(mesh.status(3).roster_version == 1U);
  BOOST_TEST(mesh.says(3, 2, unknown));
  const std::uint64_t sent = mesh[3].bytes_sent;
  mesh.advance(60s);
  BOOST_TEST(mesh[3].bytes_sent == sent);
}

BOOST_AUTO_TEST_CASE(one_of_two_members_can_leave) {
  Mesh mesh{2};
  mesh.propose(1, {Motion::Kind::remove, "lender2"});
  mesh.advance(5s);
  BOOST_TEST(mesh.status(0).lenders.size() == 1U);
  BOOST_TEST(mesh.warns(1, "was removed"));
  mesh.leap(48h);
  BOOST_TEST(mesh.says(0, 1, clear));
}

BOOST_AUTO_TEST_CASE(a_new_key_keeps_the_list_and_voids_what_a_thief_wrote_after_the_vote) {
  Mesh mesh{5};
  mesh.add(3, 1);
  mesh.advance(1s);
  mesh.suffer(partition, {3, 4});
  mesh.remove(3, 1);
  mesh.add(3, 2);
  mesh.advance(1s);
  BOOST_TEST(mesh.says(4, 2, listed));
  mesh.suffer(replace_key, {3});
  mesh.advance(30s);
  BOOST_TEST(mesh.converge());
  BOOST_TEST((mesh.all_say(1, listed) && mesh.all_say(2, clear)));
  BOOST_TEST(mesh.add(3, 3));
}

BOOST_AUTO_TEST_CASE(a_new_key_gets_its_list_through_a_hub_whose_own_copy_has_run_past_the_pin) {
  Mesh mesh{sim::Scenario{.nodes = 3, .topology = sim::Topology::star, .warm_up = 3s}};
  mesh.add(2, 1);
  mesh.advance(1s);
  mesh[0].tamper = [](LinkId, const Frame& frame) {
    const Message message = decode_message(*frame);
    return std::holds_alternative<message::Push>(message) || std::holds_alternative<message::Updates>(message)
               ? nullptr
               : frame;
  };
  mesh.add(2, 2);
  mesh.suffer(checkpoint, {2});
  mesh.advance(10s);
  mesh.operators_act = false;
  mesh.suffer(replace_key, {2});
  const Card card = Card::read(Card::write("lender3", "", mesh[2].setup.identity, {}));
  for (const std::size_t node : {0, 1}) {
    mesh.propose(node, {Motion::Kind::replace_key, {}, card});
    mesh.advance(2s);
  }
  BOOST_TEST_REQUIRE(mesh[0].core().replica().roster().find(3)->terms.front().pin.value().seq == 1U);
  mesh[0].tamper = nullptr;
  mesh.advance(20s);
  BOOST_TEST((mesh.all_say(1, listed) && mesh.all_say(2, clear) && mesh.add(2, 3)));
}

BOOST_AUTO_TEST_CASE(a_proposal_of_an_abandoned_key_lapses_when_another_key_is_voted_in) {
  Mesh mesh{5};
  SeededRandom random{99};
  const Card abandoned = Card::read(Card::write("lender4", "", Identity{random}, {}));
  std::string id;
  for (const std::size_t node : {0, 1}) id = mesh.propose(node, {Motion::Kind::replace_key, {}, abandoned});
  mesh.suffer(replace_key, {3});
  mesh.advance(30s);
  BOOST_TEST(mesh.status(2).roster_version == 1U);
  BOOST_TEST(mesh.status(2).proposals.empty());
  BOOST_CHECK_THROW(mesh.approve(2, id), Error);
  BOOST_TEST(mesh.converge());
}

BOOST_AUTO_TEST_CASE(a_member_that_loses_its_new_key_in_mid_vote_ends_with_its_newest_or_is_removed) {
  std::set<std::string> situations;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Mesh mesh{sim::Scenario{.seed = seed, .nodes = 5, .warm_up = 3s}};
    mesh.suffer(partition, {0, 1});
    mesh.suffer(replace_key, {3});
    mesh.advance(3s);
    mesh.suffer(seed % 3 == 0 ? remove : replace_key, {3});
    mesh.advance(3s);
    mesh.heal();
    mesh.advance(20s);
    BOOST_TEST(mesh.converge());
    situations.merge(mesh.result().situations);
  }
  BOOST_TEST((situations.contains("key_replaced_twice") && situations.contains("removed_during_key_vote")));
}

BOOST_AUTO_TEST_CASE(a_node_that_forgot_a_version_which_it_helped_to_decide_helps_to_decide_no_other) {
  for (const auto loss : {restore, lose_store}) {
    Mesh mesh{3};
    mesh.suffer(partition, {2});
    for (const std::size_t node : {0, 1}) mesh.propose(node, new_data_key);
    mesh.advance(10s);
    mesh[0].stop();
    mesh.suffer(loss, {1});
    mesh.heal();
    mesh.advance(10s);
    for (const std::size_t node : {1, 2}) mesh.propose(node, new_mark_key);
    mesh.advance(10s);
    mesh[1].stop();
    mesh[1].start();
    mesh.advance(20s);
    BOOST_TEST(mesh.status(2).roster_version == 0U);
    BOOST_TEST(mesh.warns(1, "until it has heard from lender1;"));

    mesh[0].start();
    mesh.advance(20s);
    BOOST_TEST(mesh.converge());
    BOOST_TEST(mesh.status(2).roster_version == 2U);
    BOOST_TEST(mesh.warns(1, "store was lost") == (loss == lose_store));
    BOOST_TEST(mesh.status(1).warnings.size() == (loss == lose_store ? 1U : 0U));
  }
}

BOOST_AUTO_TEST_CASE(a_restored_node_votes_without_a_member_that_it_has_heard_from_once) {
  Mesh mesh{3};
  mesh.suffer(restore, {1});
  mesh.advance(10s);
  mesh[0].stop();
  mesh[1].stop();
  mesh[1].start();
  mesh.suffer(rotate_data_key);
  mesh.advance(20s);
  BOOST_TEST(mesh.status(1).roster_version == 1U);
}

BOOST_AUTO_TEST_CASE(a_restored_node_does_not_wait_for_a_member_that_is_voted_out) {
  Mesh mesh{3};
  mesh[0].stop();
  mesh.suffer(restore, {1});
  mesh.suffer(remove, {0});
  mesh.advance(20s);
  BOOST_TEST(mesh.status(1).lenders.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_newcomer_votes_without_having_heard_from_every_member) {
  Mesh mesh{2};
  mesh.suffer(join);
  mesh[2].stop();
  mesh.advance(10s);
  mesh[1].stop();
  mesh[2].start();
  mesh.suffer(rotate_data_key);
  mesh.advance(20s);
  BOOST_TEST(mesh.status(2).roster_version == 2U);
}

BOOST_AUTO_TEST_CASE(a_majority_that_signs_two_histories_raises_an_alarm_on_both_sides) {
  Mesh mesh{3};
  auto snapshot = mesh[1].disk().clone();
  mesh.suffer(partition, {2});
  for (const std::size_t node : {0, 1}) mesh.propose(node, new_data_key);
  mesh.advance(10s);
  // Node 1 is rolled back in a way that leaves no sign, and casts another vote with node 2.
  mesh[0].stop();
  mesh[1].stop();
  mesh[1].replace_disk(std::move(snapshot));
  mesh[1].start();
  mesh.heal();
  for (const std::size_t node : {1, 2}) mesh.propose(node, new_mark_key);
  mesh.advance(20s);
  mesh[0].start();
  mesh.advance(10s);
  BOOST_TEST(mesh.warns(0, "ALARM: lender3 has a roster that conflicts"));
  BOOST_TEST(mesh.warns(2, "ALARM: lender1 has a roster that conflicts"));
  BOOST_TEST(mesh.status(0).links == 0U);
}

BOOST_AUTO_TEST_CASE(a_majority_that_was_all_restored_passes_nothing_until_it_hears_what_it_forgot) {
  Mesh mesh{3};
  for (const std::size_t node : {0, 1}) mesh.propose(node, new_data_key);
  mesh.advance(5s);
  mesh.suffer(partition, {2});
  mesh.suffer(restore, {0, 1});
  for (const std::size_t node : {0, 1}) mesh.propose(node, new_mark_key);
  mesh.advance(20s);
  BOOST_TEST(mesh.status(0).roster_version == 0U);
  mesh.heal();
  mesh.advance(20s);
  BOOST_TEST(mesh.converge());
  BOOST_TEST(mesh.status(2).roster_version == 2U);
}

BOOST_AUTO_TEST_CASE(a_newcomer_refuses_a_chain_that_misses_the_version_on_its_card) {
  Mesh mesh{3};
  mesh.suffer(join);
  mesh[3].stop();
  mesh[3].setup.settings.cards.front().pin->hash[0] ^= 1;
  mesh[3].start();
  mesh.advance(20s);
  BOOST_TEST(mesh.status(0).lenders.size() == 4U);
  BOOST_TEST(mesh.status(3).lenders.empty());
  BOOST_TEST(mesh.says(3, 1, unknown));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
