#include "tests/protocol/mesh.hpp"

namespace soden::test {
namespace {

using enum Verdict;

struct Copies {
  double updates = 0;
  double duplicates = 0;
};

Copies copies_in(const sim::Result& result) {
  Copies copies;
  for (const auto& node : result.nodes) {
    copies.updates += static_cast<double>(node.updates_received - node.duplicates);
    copies.duplicates += static_cast<double>(node.duplicates);
  }
  return copies;
}

/// The one-second heartbeats of a small consortium make a lender stale within a short `epsilon`.
sim::Scenario impatient(Mode mode) { return {.nodes = 3, .freshness = {mode, 4s}, .warm_up = 3s}; }

}  // namespace

BOOST_AUTO_TEST_SUITE(gossip)

BOOST_AUTO_TEST_CASE(a_listing_reaches_five_lenders_in_one_hop_and_one_copy) {
  Mesh mesh{5};
  mesh.add(0, 1);
  mesh.advance(60ms);
  BOOST_TEST(mesh.all_say(1, listed));
  mesh.advance(5s);
  BOOST_TEST(copies_in(mesh.result()).updates == 4);
  BOOST_TEST(copies_in(mesh.result()).duplicates == 0);
}

BOOST_AUTO_TEST_CASE(forty_nodes_keep_few_links_and_settle_on_a_tree) {
  Mesh mesh{sim::Scenario{.nodes = 40, .outbound_only = 15}};
  for (sim::PersonId person = 0; person < 60; ++person) {
    mesh.add(person % 40, person);
    mesh.advance(700ms);
  }
  BOOST_TEST(mesh.converge());
  const sim::Result result = mesh.result();
  for (const auto& node : result.nodes) BOOST_TEST(node.links <= 20U);
  BOOST_TEST(copies_in(result).updates == 60 * 39);
  BOOST_TEST(copies_in(result).duplicates < 0.5 * 60 * 39);
}

BOOST_AUTO_TEST_CASE(the_tree_is_rebuilt_when_its_root_dies) {
  Mesh mesh{sim::Scenario{.nodes = 40}};
  mesh[0].stop();
  mesh.advance(10s);
  for (sim::PersonId person = 1; person < 20; ++person) mesh.add(person, person);
  mesh.advance(400ms);
  BOOST_TEST(copies_in(mesh.result()).updates == 19 * 38);
  BOOST_TEST(copies_in(mesh.result()).duplicates < 0.5 * 19 * 38);
}

BOOST_AUTO_TEST_CASE(a_catch_up_over_slow_links_fetches_each_byte_once_and_drops_no_link) {
  // One update takes longer to arrive than a silent link is given.
  Mesh mesh{sim::Scenario{.nodes = 4, .link = {.bytes_per_second = 20'000}, .warm_up = 8s}};
  const LinkId first_link = mesh[3].core().gossip().links().all().begin()->first;
  mesh.import(0, 50'000);
  BOOST_TEST(mesh.converge());
  BOOST_TEST(mesh.now().count() > 10'000);
  BOOST_TEST(copies_in(mesh.result()).duplicates == 0);
  BOOST_TEST(mesh[3].core().gossip().links().all().contains(first_link));
}

BOOST_AUTO_TEST_CASE(two_nodes_that_dial_each_other_at_once_keep_one_link) {
  Mesh mesh{2};
  for (int round = 0; round < 100; ++round) {
    for (const std::size_t node : {0, 1}) mesh[node].stop();
    for (const std::size_t node : {0, 1}) mesh[node].start();
    mesh.advance(1s);
    const auto& ours = mesh[0].core().gossip().links().all();
    const auto& theirs = mesh[1].core().gossip().links().all();
    BOOST_TEST_REQUIRE((ours.size() == 1 && theirs.size() == 1));
    BOOST_TEST(
        (ours.begin()->second.is_ready() && ours.begin()->second.dialled && !theirs.begin()->second.dialled));
  }
}

BOOST_AUTO_TEST_CASE(a_large_consortium_that_was_cut_in_two_grows_together_again) {
  Mesh mesh{sim::Scenario{.nodes = 24}};
  mesh.suffer(Mesh::Fault::partition, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  mesh.advance(90s);
  mesh.add(0, 1);
  mesh.add(23, 2);
  mesh.advance(5s);
  BOOST_TEST((mesh.says(11, 1, listed) && mesh.says(11, 2, clear) && mesh.says(12, 2, listed)));
  BOOST_TEST(mesh.converge());
}

BOOST_AUTO_TEST_CASE(a_member_that_forges_replays_or_withholds_harms_no_feed) {
  for (const auto lie : {Mesh::Fault::forge, Mesh::Fault::replay, Mesh::Fault::withhold}) {
    // Node 2 hears of node 0 through the liar, node 1, and through node 3.
    Mesh mesh{sim::Scenario{.nodes = 4, .topology = sim::Topology::ring, .warm_up = 3s}};
    mesh.suffer(lie, {1});
    for (sim::PersonId person = 0; person < 20; ++person) {
      mesh.add(0, person);
      if (person % 2 == 1) mesh.remove(0, person);
      mesh.advance(300ms);
    }
    mesh.advance(6s);
    for (sim::PersonId person = 0; person < 20; ++person)
      BOOST_TEST(mesh.all_say(person, person % 2 == 0 ? listed : clear));
  }
}

BOOST_AUTO_TEST_CASE(a_lender_that_equivocates_is_named) {
  Mesh mesh{5};
  mesh.suffer(Mesh::Fault::equivocate, {0});
  for (sim::PersonId person = 0; person < 10; ++person) {
    mesh.add(0, person);
    mesh.advance(1s);
  }
  BOOST_TEST(mesh.warns(1, "the feed of lender1 has forked"));
  BOOST_TEST(mesh.converge());
  BOOST_TEST(!mesh.warns(1, "forked"));
}

BOOST_AUTO_TEST_CASE(a_lender_that_writes_too_fast_is_slowed_and_loses_nothing) {
  Mesh mesh{2};
  mesh[1].stop();
  mesh[1].setup.settings.limits.updates_per_second = 1;
  mesh[1].start();
  mesh.advance(2s);
  for (sim::PersonId person = 0; person < 120; ++person) mesh.add(0, person);
  mesh.advance(100ms);
  BOOST_TEST(mesh.lender_state(1, 0).feed.head.seq < 100U);
  BOOST_TEST(mesh.converge());
}

BOOST_AUTO_TEST_CASE(a_late_lender_is_named_in_async_mode_and_stops_clear_in_sync_mode) {
  for (const Mode mode : {Mode::async, Mode::sync}) {
    Mesh mesh{impatient(mode)};
    mesh.add(1, 1);
    mesh.advance(2s);
    BOOST_TEST(mesh.says(0, 2, clear));
    mesh.suffer(Mesh::Fault::partition, {2});
    mesh.advance(6s);
    BOOST_TEST(mesh.ask(0, {}).stale == std::vector<std::string>{"lender3"});
    BOOST_TEST(mesh.says(0, 1, listed));
    BOOST_TEST(mesh.says(0, 2, mode == Mode::sync ? unknown : clear));
    mesh.heal();
    mesh.advance(8s);
    BOOST_TEST(mesh.all_say(2, clear));
  }
}

BOOST_AUTO_TEST_CASE(a_day_of_silence_makes_clear_unknown_even_across_a_restart) {
  Mesh mesh{3};
  mesh.suffer(Mesh::Fault::partition, {0});
  mesh.advance(20s);
  mesh.leap(23h);
  BOOST_TEST(mesh.says(0, 1, clear));
  mesh.leap(1h);
  mesh[0].stop();
  mesh[0].start();
  BOOST_TEST(mesh.says(0, 1, unknown));
  mesh.heal();
  mesh.advance(8s);
  BOOST_TEST(mesh.says(0, 1, clear));
}

BOOST_AUTO_TEST_CASE(a_clock_a_day_ahead_and_then_a_day_behind_stops_nothing_and_is_reported) {
  Mesh mesh{impatient(Mode::async)};
  sim::PersonId person = 0;
  for (const Duration offset : {24h, -24h}) {
    mesh.inflict({.kind = Mesh::Fault::skew, .nodes = {2}, .lasts = 10s, .offset = offset});
    mesh.advance(6s);
    mesh.add(2, ++person);
    mesh.add(0, ++person);
    mesh.advance(1s);
    BOOST_TEST((mesh.all_say(person - 1, listed) && mesh.all_say(person, listed)));
    BOOST_TEST(mesh.warns(0, "the clock of lender3"));
    BOOST_TEST(mesh.ask(0, {}).stale == std::vector<std::string>{"lender3"});
    mesh.advance(7s);
    BOOST_TEST(mesh.ask(0, {}).stale.empty());
    BOOST_TEST(mesh.status(0).warnings.empty());
  }
}

BOOST_AUTO_TEST_CASE(receipts_come_from_members_that_are_not_neighbours) {
  Mesh mesh{sim::Scenario{.nodes = 4, .topology = sim::Topology::line, .warm_up = 3s}};
  mesh.suffer(Mesh::Fault::partition, {3});
  mesh.add(0, 1);
  mesh[0].run([](Core& core) { core.request_receipts(); });
  mesh.advance(600ms);
  BOOST_TEST(mesh[0].core().sync_state()->lacking(1) == std::vector<std::string>{"lender4"});
  mesh.heal();
  mesh.advance(3s);
  BOOST_TEST(mesh[0].core().sync_state()->lacking(1).empty());
}

BOOST_AUTO_TEST_CASE(idle_heartbeats_go_as_repeats_and_lists_stay_fresh_round_a_root_that_withholds) {
  Mesh mesh{sim::Scenario{.nodes = 12, .warm_up = 10s}};
  std::size_t whole = 0;
  std::size_t repeats = 0;
  mesh[5].tamper = [&](LinkId, const Frame& frame) {
    const Message message = decode_message(*frame);
    whole +=
        std::holds_alternative<message::Notes>(message) || std::holds_alternative<message::NoteOffer>(message)
            ? 1
            : 0;
    repeats += std::holds_alternative<message::Repeat>(message) ? 1 : 0;
    return frame;
  };
  const auto oldest_over = [&](Duration time) {
    Duration oldest{};
    for (; time > 0s; time -= 100ms) {
      mesh.advance(100ms);
      for (std::size_t node = 0; node < mesh.size(); ++node) {
        for (const LenderStatus& lender : mesh.status(node).lenders)
          oldest = std::max(oldest, lender.age.value_or(0s));
      }
    }
    return oldest.count();
  };
  BOOST_TEST(oldest_over(20s) < 1400);
  BOOST_TEST(repeats >= 20U);
  BOOST_TEST(whole < repeats / 5);

  mesh.suffer(Mesh::Fault::withhold, {0});
  BOOST_TEST(oldest_over(30s) < 4000);
  mesh[5].tamper = nullptr;
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
