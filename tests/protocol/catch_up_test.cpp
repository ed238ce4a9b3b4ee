#include "tests/protocol/mesh.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(catching_up)

using enum Verdict;
using enum sim::Fault::Kind;

BOOST_AUTO_TEST_CASE(
    a_founder_restored_to_when_it_was_alone_says_and_enacts_nothing_until_it_hears_a_member) {
  Mesh mesh{1};
  mesh.suffer(join);
  mesh.advance(5s);
  mesh.add(1, 1);
  mesh.advance(1s);
  mesh[1].stop();
  mesh.suffer(restore, {0});
  mesh.propose(0, {Motion::Kind::rotate_data_key});
  mesh.advance(60s);
  BOOST_TEST(mesh.says(0, 1, unknown));
  BOOST_TEST(mesh.status(0).roster_version == 0U);
  BOOST_TEST(mesh.warns(0, "soden restore --alone"));

  mesh[1].start();
  BOOST_TEST(mesh.goes_from_unknown_to_listed(0, 1));
  BOOST_TEST(mesh.converge());
}

BOOST_AUTO_TEST_CASE(a_node_that_was_off_for_a_month_says_no_clear_until_it_has_what_it_missed) {
  for (const bool all_were_off : {false, true}) {
    Mesh mesh{3};
    mesh[2].stop();
    mesh.add(0, 1);
    mesh.advance(1s);
    for (const std::size_t node : {0, 1}) {
      if (all_were_off) mesh[node].stop();
    }
    mesh.leap(30 * 24h);
    mesh.advance(30s);
    for (const std::size_t node : {0, 1, 2}) mesh[node].start();
    BOOST_TEST(mesh.goes_from_unknown_to_listed(2, 1));
    BOOST_TEST(mesh.converge());
  }
}

BOOST_AUTO_TEST_CASE(a_node_that_restarts_while_it_catches_up_has_not_thereby_caught_up) {
  Mesh mesh{sim::Scenario{.nodes = 3, .link = {.bytes_per_second = 1e5}, .warm_up = 3s}};
  mesh[1].stop();
  mesh.import(0, 20'000);
  mesh.add(0, 1);
  mesh.leap(48h);
  mesh.advance(30s);
  mesh[1].start();
  while (mesh[1].core().replica().progress().lacking.empty() && mesh.now() < 60s) mesh.advance(1ms);
  mesh.suffer(partition, {1});
  mesh[1].stop();
  mesh[1].start();
  BOOST_TEST(mesh.says(1, 1, unknown));
}

BOOST_AUTO_TEST_CASE(a_majority_that_was_off_together_goes_on_without_the_member_that_stays_off) {
  Mesh mesh{3};
  mesh.add(2, 1);
  mesh.advance(1s);
  mesh[2].stop();
  mesh.leap(48h);
  mesh.advance(5s);
  BOOST_TEST(mesh.says(0, 2, unknown));
  mesh.advance(20s);
  BOOST_TEST((mesh.says(0, 1, listed) && mesh.says(0, 2, clear) && mesh.says(1, 2, clear)));
}

BOOST_AUTO_TEST_CASE(a_list_that_no_member_has_whole_keeps_a_newcomer_unknown_only_until_it_is_muted) {
  Mesh mesh{sim::Scenario{.nodes = 3, .rows_per_part = 1, .warm_up = 3s}};
  mesh.add(0, 1);
  mesh.import(2, 500);
  mesh.advance(1s);
  mesh.suffer(backup, {2});
  mesh.suffer(restore, {2});
  mesh.add(2, 2);
  const auto is_partial = [&](std::size_t node) { return mesh.lender_state(node, 2).feed.partial; };
  for (int waited = 0; waited < 5000 && !is_partial(0) && !is_partial(1); ++waited) mesh.advance(1ms);
  mesh[2].stop();
  mesh.advance(1s);
  BOOST_TEST_REQUIRE((is_partial(0) && is_partial(1)));

  mesh.suffer(join);
  mesh.advance(30s);
  BOOST_TEST(mesh.says(3, 3, unknown));
  BOOST_TEST(mesh.warns(3, "soden mute lender3"));
  mesh[3].run([](Core& core) { core.mute("lender3", true); });
  BOOST_TEST(mesh.says(3, 3, clear));
  mesh[3].run([](Core& core) { core.mute("lender3", false); });
  BOOST_TEST(mesh.says(3, 3, unknown));
  mesh[2].start();
  BOOST_TEST(mesh.converge());
}

BOOST_AUTO_TEST_CASE(a_restored_node_whose_backup_has_a_lost_branch_of_another_lender_waits_for_the_repair) {
  Mesh mesh{3};
  mesh.suffer(partition, {2});
  mesh.advance(10s);
  mesh.add(0, 1);
  mesh.advance(1s);
  mesh.suffer(backup, {1});
  mesh[1].stop();
  mesh.suffer(restore, {0});
  mesh.heal();
  mesh.add(0, 2);
  mesh.advance(10s);
  mesh[0].stop();
  mesh.suffer(restore, {1});
  mesh.advance(30s);
  BOOST_TEST(mesh.says(1, 2, unknown));
  mesh[0].start();
  BOOST_TEST(mesh.goes_from_unknown_to_listed(1, 2));
}

BOOST_AUTO_TEST_CASE(a_list_that_is_over_its_limit_keeps_a_newcomer_unknown_only_until_it_is_muted) {
  Mesh mesh{2};
  mesh.import(1, 100);
  mesh.suffer(join);
  mesh[2].stop();
  mesh[2].setup.settings.limits.listings = 10;
  mesh[2].start();
  mesh.advance(30s);
  BOOST_TEST(mesh.says(2, 1, unknown));
  mesh[2].run([](Core& core) { core.mute("lender2", true); });
  BOOST_TEST(mesh.says(2, 1, clear));
}

BOOST_AUTO_TEST_CASE(a_clock_that_names_an_unknown_member_is_not_reached_and_one_that_names_a_former_is) {
  Mesh mesh{4};
  mesh.suffer(partition, {2});
  mesh.suffer(join);
  mesh.advance(10s);
  mesh.add(4, 1);
  const VectorClock clock = mesh.clock(4);
  BOOST_TEST(!mesh.has_reached(2, clock));
  BOOST_TEST(mesh.converge());
  BOOST_TEST(mesh.has_reached(2, clock));
  mesh.suffer(remove, {4});
  BOOST_TEST(mesh.converge());
  BOOST_TEST(mesh.has_reached(2, clock));
}

BOOST_AUTO_TEST_CASE(a_clock_from_one_branch_is_not_reached_on_the_other_until_they_are_merged) {
  Mesh mesh{2};
  for (const sim::PersonId person : {1, 2}) mesh.add(0, person);
  const VectorClock lost = mesh.clock(0);
  mesh.advance(1s);
  mesh.suffer(partition, {0});
  mesh.suffer(restore, {0});
  mesh.add(0, 3);
  const VectorClock restored = mesh.clock(0);
  for (const sim::PersonId person : {4, 5}) mesh.add(0, person);
  BOOST_TEST((!mesh.has_reached(0, lost) && !mesh.has_reached(1, restored)));
  BOOST_TEST(mesh.converge());
  for (const std::size_t node : {0, 1})
    BOOST_TEST((mesh.has_reached(node, lost) && mesh.has_reached(node, restored)));
}

BOOST_AUTO_TEST_CASE(a_clock_whose_update_died_with_its_disk_is_never_reached) {
  Mesh mesh{2};
  mesh.suffer(partition, {0});
  mesh.advance(10s);
  mesh.add(0, 1);
  const VectorClock lost = mesh.clock(0);
  mesh.suffer(lose_store, {0});
  BOOST_TEST(mesh.converge());
  mesh.add(0, 2);
  BOOST_TEST(mesh.converge());
  BOOST_TEST((!mesh.has_reached(0, lost) && !mesh.has_reached(1, lost)));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
