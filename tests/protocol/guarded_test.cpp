#include "tests/protocol/mesh.hpp"

namespace soden::test {
namespace {

sim::Scenario guarded_first(std::optional<std::uint64_t> quota = {}) {
  return {.nodes = 3, .guarded = 1, .quota = quota, .workload = {.listings = 1}, .warm_up = 3s};
}

std::string why_unasked(Mesh& mesh, std::size_t node, sim::PersonId person) {
  const Answers answers = mesh.ask(node, {&person, 1});
  return answers.unasked.empty() ? "" : std::string{name_of(answers.unasked.front().why)};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(guarded_lists)

BOOST_AUTO_TEST_CASE(a_lister_that_answers_under_another_key_is_caught_and_causes_no_clear) {
  Mesh mesh{guarded_first()};
  mesh.add(0, 7);
  mesh.advance(1s);
  mesh.suffer(Mesh::Fault::miskey, {0});
  BOOST_TEST(why_unasked(mesh, 1, 7) == "bad_proof");
  BOOST_TEST(mesh.warns(1, "a proof that does not hold"));
  mesh.heal();
  mesh.advance(1s);
  BOOST_TEST(mesh.all_say(7, Verdict::listed));
}

BOOST_AUTO_TEST_CASE(a_sweep_gets_its_quota_and_no_more_from_a_crash) {
  Mesh mesh{guarded_first(30)};
  for (int round = 0; round < 3; ++round) {
    mesh.inflict({.kind = Mesh::Fault::sweep, .nodes = {1}, .count = 20});
    mesh.advance(1s);
    mesh.suffer(Mesh::Fault::crash, {0}, 2s);
    mesh.advance(10s);
  }
  BOOST_TEST(why_unasked(mesh, 1, 500) == "quota");
  BOOST_TEST(mesh.says(2, 500, Verdict::clear));
}

BOOST_AUTO_TEST_CASE(a_withdrawal_that_was_undone_stays_undone_when_a_fork_brings_its_list_key_back) {
  Mesh mesh{guarded_first()};
  mesh.add(0, 7);
  mesh.remove(0, 7);
  mesh.suffer(Mesh::Fault::guard_off, {0});
  mesh.advance(2s);
  mesh.add(0, 7);
  mesh.advance(2s);
  mesh.suffer(Mesh::Fault::partition, {0});
  mesh.suffer(Mesh::Fault::restore, {0});
  BOOST_TEST(mesh.add(0, 8));
  BOOST_TEST(mesh.converge());
  BOOST_TEST(mesh.all_say(7, Verdict::listed));
  BOOST_TEST(mesh.warns(0, "guard it differently"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
