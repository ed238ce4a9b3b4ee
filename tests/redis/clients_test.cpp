#include "tests/redis/aliased_node.hpp"

namespace soden::test {

BOOST_FIXTURE_TEST_SUITE(real_clients, AliasedNode)

BOOST_AUTO_TEST_CASE(redis_cli_in_both_protocols_and_by_pipe) {
  const auto cli = [&](Words words, std::string_view input = {}) {
    words.insert(words.begin(), {"redis-cli", "-s", socket, "--no-raw"});
    return run_program(words, input).out;
  };
  std::string commands;
  for (int number = 0; number < 2000; ++number)
    commands += fmt::format("SADD black:list {}\r\n", nth_phone(number));
  BOOST_TEST(has(cli({"--pipe"}, commands), "errors: 0, replies: 2000"));
  BOOST_TEST(cli({"BF.EXISTS", "phone", nth_phone(7)}) == "(integer) 1\n");
  BOOST_TEST(cli({"-3", "BF.EXISTS", "phone", nth_phone(7)}) == "(true)\n");
  BOOST_TEST(cli({"-3", "SISMEMBER", "phone", nth_phone(2000)}) == "(integer) 0\n");
  BOOST_TEST(cli({}, "SISMEMBER phone \"091 000 0007\"\n") == "(integer) 1\n");
}

// Each script asserts, and leaves one listing for each protocol that it spoke.

BOOST_AUTO_TEST_CASE(redis_py) {
  const Outcome outcome = run_program({"/usr/bin/python3", CLIENTS_FOLDER "/redis_py.py", socket});
  BOOST_TEST(outcome.exit_code == 0, outcome.err);
  BOOST_TEST(node.status().value("listings", 0) >= 1);
}

BOOST_AUTO_TEST_CASE(node_redis_and_ioredis) {
  const Outcome outcome = run_program({"node", CLIENTS_FOLDER "/node_clients.mjs", socket});
  BOOST_TEST(outcome.exit_code == 0, outcome.err);
  BOOST_TEST(node.status().value("listings", 0) == 4);
}

BOOST_AUTO_TEST_CASE(phpredis_throws_where_it_could_pass_an_error_off_as_not_listed) {
  const Outcome outcome = run_program({"php", CLIENTS_FOLDER "/phpredis.php", socket});
  BOOST_TEST(outcome.exit_code == 0, outcome.out << outcome.err);
  BOOST_TEST(node.status().value("listings", 0) == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
