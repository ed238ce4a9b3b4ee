#include "tests/clients/capped_node.hpp"

namespace soden::test {
namespace {

constexpr std::size_t megabyte = 1 << 20;

std::string batch_of(int people, std::size_t padding = 0) {
  Json list = Json::array();
  for (int n = 0; n < people; ++n) list.push_back({{"phone", nth_phone(n)}});
  return Json{{"people", list}}.dump() + std::string(padding, ' ');
}

std::string command_of(const Words& words) {
  std::string bytes = fmt::format("*{}\r\n", words.size());
  for (const std::string& word : words) bytes += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return bytes;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(budget, CappedNode)

BOOST_AUTO_TEST_CASE(half_sent_requests_make_way_and_are_told_why) {
  const Crowd crowd{node.socket(), 1030, post_of("/v1/check", R"({"phone": )", 13)};
  expect_service();
  BOOST_TEST(crowd.told("HTTP/1.1 503") >= 6U);
  BOOST_TEST(crowd.told("Retry-After: 1") == crowd.told(R"("code":"overloaded")"));
  BOOST_TEST(refusals("connections") >= 6);
  BOOST_TEST(has(node.log(), fmt::format("pid={}), since the node has too many connections", ::getpid())));
}

BOOST_AUTO_TEST_CASE(streams_and_waits_make_way_too_and_a_wait_ends_with_its_answer) {
  {
    const Crowd streams{node.socket(), 1100, "GET /v1/events HTTP/1.1\r\nAccept: text/event-stream\r\n\r\n"};
    expect_service();
  }
  const Crowd waits{
      node.socket(), 1100,
      post_of("/v1/check", R"({"phone": "0913582746", "clock": {"lender1": 999}, "timeout": 60})")};
  expect_service();
  BOOST_TEST(waits.told("clock_not_reached") > 0U);
}

BOOST_AUTO_TEST_CASE(a_crowd_on_tcp_loses_its_own_connections_and_not_an_idle_apps) {
  const Crowd app{tcp(1), 1, "AUTH " + token + "\r\n"};
  BOOST_REQUIRE(eventually([&] { return app.told("+OK") == 1; }));
  const Crowd strangers{tcp(1), 1500, "*2\r\n"};
  BOOST_REQUIRE(eventually([&] { return refusals("connections") >= 1500 + 1 - 1024; }));
  app.send("PING\r\n");
  BOOST_TEST(eventually([&] { return app.told("+PONG") == 1; }));
  BOOST_TEST(strangers.told("-OVERLOADED ") > 0U);
}

BOOST_AUTO_TEST_CASE(half_sent_batches_fit_the_budget_and_give_it_up_to_another_client) {
  const std::string half = post_of("/v1/check/batch", std::string(4 * megabyte, ' '), 4 * megabyte);
  {
    const Crowd local{node.socket(), 184, half};
    const Crowd remote{tcp(0), 60, with_token(half)};
    expect_service();
    BOOST_TEST(local.told("overloaded") + remote.told("overloaded") >= 244U - 256 / 4);
    BOOST_TEST(metric("client_memory_bytes") > 100 * megabyte);
    // Each connection that has been refused still has its own few KB.
    BOOST_TEST(metric("client_memory_bytes") <= metric("client_memory_limit_bytes") + megabyte);
    BOOST_TEST(has(node.log(), "no more memory for its clients"));

    const std::string batch = write_file(net.file("batch"), batch_of(10'000, 2 * megabyte));
    const Outcome curl = run_program({"curl", "--silent", "--unix-socket", node.socket(),
                                      "http://soden/v1/check/batch", "--data-binary", "@" + batch});
    BOOST_TEST(curl.json().at("answers").size() == 10'000U);
  }
  BOOST_TEST(eventually([&] { return metric("client_memory_bytes") < megabyte; }));
  BOOST_TEST(node.client().post("/v1/check/batch", batch_of(10'000, 7 * megabyte)).status == 200U);
}

BOOST_AUTO_TEST_CASE(whole_batches_count_while_they_wait_and_while_their_replies_are_unread) {
  std::string waiting = batch_of(1, 6 * megabyte);
  waiting.insert(1, R"("clock": {"lender1": 999}, "timeout": 60,)");
  const Crowd waits{node.socket(), 30, post_of("/v1/check/batch", waiting)};
  expect_service();
  const Crowd deaf{node.socket(), 500, post_of("/v1/check/batch", batch_of(10'000))};
  expect_service();
  BOOST_TEST(eventually([&] { return deaf.told("HTTP/1.1 ") == 500; }));
  BOOST_TEST(deaf.told("overloaded") > 0U);
  BOOST_TEST(node.stop() == 0);
}

BOOST_AUTO_TEST_CASE(redis_clients_that_never_read_are_dropped) {
  const Crowd crowd{redis_socket, 30, repeated(command_of({"ECHO", std::string(60'000, 'x')}), 900)};
  expect_service();
  BOOST_TEST(refusals("memory") >= 25);
  BOOST_TEST(node.stop() == 0);
}

BOOST_AUTO_TEST_CASE(a_few_bytes_of_redis_commands_cannot_ask_for_gigabytes) {
  const std::string name = command_of({"CLIENT", "SETNAME", std::string(60'000, 'x')});
  const Crowd crowd{redis_socket, 10,
                    name + "MULTI\r\n" + repeated("CLIENT GETNAME\r\n", 50'000) + "EXEC\r\n"};
  BOOST_TEST(eventually([&] { return refusals("memory") > 0; }));
  expect_service();
}

BOOST_AUTO_TEST_CASE(half_sent_redis_commands_are_refused_in_words) {
  const std::string word = "$60000\r\n" + std::string(60'000, '1') + "\r\n";
  const Crowd crowd{redis_socket, 100, "*200\r\n" + repeated(word, 120)};
  expect_service();
  BOOST_TEST(crowd.told("-OVERLOADED the node has no more memory") >= 60U);
}

BOOST_AUTO_TEST_CASE(checks_and_removals_pass_other_clients_pipelines_and_writes) {
  // An identifier that is given again takes a commit of its own.
  Words write(20'000, "0987654321");
  write.insert(write.begin(), {"BF.MADD", "phone"});
  const Crowd writers{redis_socket, 30, command_of(write)};
  const Crowd checkers{redis_socket, 500, repeated("SISMEMBER phone 0\r\n", 10'000)};
  expect_service();
}

BOOST_AUTO_TEST_CASE(checks_pass_a_flood_of_small_batches_that_are_slow_to_refuse) {
  const std::string batch = post_of("/v1/check/batch", R"({"people": [)" + repeated("0,", 1000) + "0]}");
  const Crowd crowd{node.socket(), 1000, repeated(batch, 3)};
  expect_service();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
