#include "tests/redis/aliased_node.hpp"
#include "tests/support/rude_clients.hpp"

namespace soden::test {
namespace {

std::string as_command(const Words& words) {
  std::string bytes = fmt::format("*{}\r\n", words.size());
  for (const std::string& word : words) bytes += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return bytes;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(commands, AliasedNode)

BOOST_AUTO_TEST_CASE(replies_have_the_types_of_redis_and_redisbloom_in_both_protocols) {
  const std::string work =
      "SADD phone 0913000001 0913000002 +84913000001\r\nBF.ADD black:list 0913000003\r\n"
      "bf.madd phone 0913000003 0913000004 0913000004\r\nSISMEMBER phone 84913000002\r\nBF.EXISTS phone "
      "0913000009\r\n"
      "SMISMEMBER phone 0913000009 0913000004\r\nBF.MEXISTS black:list 0913000001 0913000009\r\n"
      "SREM phone 0913000001 0913000002 0913000003 0913000004 0913000009\r\n";
  BOOST_TEST(converse(socket, work) ==
             ":2\r\n:1\r\n*3\r\n:0\r\n:1\r\n:0\r\n:1\r\n:0\r\n*2\r\n:0\r\n:1\r\n*2\r\n:1\r\n:0\r\n:4\r\n");
  const std::string replies = converse(socket, "HELLO 3\r\n" + work);
  BOOST_TEST(replies.starts_with("%7\r\n"));
  BOOST_TEST(replies.substr(replies.find("*0\r\n") + 4) ==
             ":2\r\n#t\r\n*3\r\n#f\r\n#t\r\n#f\r\n:1\r\n#f\r\n*2\r\n:0\r\n:1\r\n*2\r\n#t\r\n#f\r\n:4\r\n");
}

BOOST_AUTO_TEST_CASE(each_command_of_a_pipeline_sees_those_before_it_however_the_bytes_arrive) {
  std::string pipeline;
  for (const char* name : {"SISMEMBER", "SADD", "SADD", "SISMEMBER", "SREM", "SISMEMBER"}) {
    pipeline += as_command({name, "phone", "091 358 2746"});
  }
  pipeline += as_command({"ECHO", "a\r\nb"});
  for (const std::size_t piece : {1, 7, 1000}) {
    BOOST_TEST(converse(socket, pipeline, piece) == ":0\r\n:1\r\n:0\r\n:1\r\n:1\r\n:0\r\n$4\r\na\r\nb\r\n");
  }
}

BOOST_AUTO_TEST_CASE(a_run_of_like_checks_is_answered_as_each_would_be_alone) {
  BOOST_TEST(converse(socket, as_command({"SADD", "phone", "0913582746"})) == ":1\r\n");
  for (const std::string& greeting : {std::string{}, as_command({"HELLO", "3"})}) {
    const auto replies_to = [&](const std::string& commands) {
      const std::string all =
          converse(socket, std::string{greeting}.append(as_command({"PING"})).append(commands));
      return all.substr(all.find("+PONG\r\n") + 7);
    };
    for (const char* name : {"SISMEMBER", "BF.EXISTS", "SMISMEMBER", "BF.MEXISTS", "SODEN.CHECK"}) {
      std::string run;
      std::string alone;
      for (const char* phone : {"0913582745", "0913582746", "0913582747", "09135x2746", "0913582746",
                                "913582746.", "0913582748"}) {
        run += as_command({name, "phone", phone});
        alone += replies_to(as_command({name, "phone", phone}));
      }
      BOOST_TEST(replies_to(run) == alone);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_pipeline_of_writes_shares_commits) {
  std::string pipeline;
  for (int number = 0; number < 5000; ++number) pipeline += as_command({"SADD", "phone", nth_phone(number)});
  BOOST_TEST(converse(socket, pipeline) == repeated(":1\r\n", 5000));
  BOOST_TEST(node.status().value("listings", 0) == 5000);
  BOOST_TEST(node.status()["clock"].value("lender1", 0) < 500);
}

BOOST_AUTO_TEST_CASE(a_client_may_send_more_than_the_socket_holds_before_it_reads) {
  BOOST_TEST(
      (converse(socket, repeated("SISMEMBER phone 0913582746\r\n", 300'000)) == repeated(":0\r\n", 300'000)));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_answered_is_an_error_in_its_place_and_changes_nothing) {
  for (const char* bad : {"SISMEMBER phone 0913xxx746", "SISMEMBER other 0913582746", "SISMEMBER phone",
                          "GET phone", "SMISMEMBER phone 0913582746 8.49E+10", "SADD phone 0913582746 12",
                          "BF.MADD phone 0913582746 12", "SODEN.CHECK phone 0913582746 email"}) {
    const std::string replies = converse(
        socket, fmt::format("SISMEMBER phone 0913582746\r\n{}\r\nSISMEMBER phone 0913582746\r\n", bad));
    BOOST_TEST((replies.starts_with(":0\r\n-INVALID ") && replies.ends_with("\r\n:0\r\n")), replies);
    BOOST_TEST(std::ranges::count(replies, '\n') == 3);
    BOOST_TEST(replies.find("0913") == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(what_clients_try_as_they_connect_is_refused_as_redis_would) {
  BOOST_TEST(converse(socket, "readonly\r\n").starts_with("-ERR unknown command"));
  BOOST_TEST(converse(socket, "CLUSTER SLOTS\r\n").starts_with("-ERR unknown command"));
  BOOST_TEST(converse(socket, "CLIENT TRACKING ON\r\n").starts_with("-ERR unknown subcommand"));
  BOOST_TEST(converse(socket, "SELECT 1\r\nPING\r\n") == "-ERR DB index is out of range\r\n+PONG\r\n");
}

BOOST_AUTO_TEST_CASE(a_long_reply_to_a_short_pipeline_comes_whole_and_in_order) {
  const std::string name(50'000, 'x');
  const std::string asks = repeated("CLIENT GETNAME\r\n", 40);
  const std::string names = repeated("$50000\r\n" + name + "\r\n", 40);
  BOOST_TEST(
      (converse(socket, as_command({"CLIENT", "SETNAME", name}) + asks + "MULTI\r\n" + asks +
                            "SADD phone 0913582746\r\nEXEC\r\nPING\r\n") ==
       "+OK\r\n" + names + "+OK\r\n" + repeated("+QUEUED\r\n", 41) + "*41\r\n" + names + ":1\r\n+PONG\r\n"));
}

BOOST_AUTO_TEST_CASE(soden_check_gives_the_answer_that_http_gives) {
  const Json person{{"national_id", "079093582746"}, {"phone", "0913582746"}};
  node.post("/v1/listings", person);
  const std::string reply =
      converse(socket, "SODEN.CHECK national_id 079093582746 black:list 0913582746\r\n");
  const Json answer = Json::parse(reply.substr(reply.find('{')));
  BOOST_TEST(answer.dump() == node.post("/v1/check", person).dump());
  BOOST_TEST(answer["matches"][1].value("same_person", false));
}

BOOST_AUTO_TEST_CASE(multi_runs_its_commands_at_exec_and_none_after_a_refusal_or_discard) {
  const std::string add = "SADD phone 0913582746\r\n";
  const std::string check = "SISMEMBER phone 0913582746\r\n";
  BOOST_TEST(converse(socket, "MULTI\r\n" + add + "DISCARD\r\n" + check) ==
             "+OK\r\n+QUEUED\r\n+OK\r\n:0\r\n");
  const std::string refused = converse(socket, "MULTI\r\n" + add + "GET x\r\nEXEC\r\n" + check);
  BOOST_TEST((has(refused, "\r\n-EXECABORT ") && refused.ends_with(":0\r\n")));
  BOOST_TEST(converse(socket, "MULTI\r\n" + check + add + check + "EXEC\r\nPING\r\n") ==
             "+OK\r\n+QUEUED\r\n+QUEUED\r\n+QUEUED\r\n*3\r\n:0\r\n:1\r\n:1\r\n+PONG\r\n");
}

BOOST_AUTO_TEST_CASE(a_broken_or_huge_command_ends_the_connection_after_the_replies_before_it) {
  for (const char* bad :
       {"*1\r\n$4000000000\r\n", "*99999999\r\n", "*1\r\n*1\r\n", "*1\r\n$2\r\nPING\r\n", "*-1\r\n"}) {
    const std::string replies = converse(socket, fmt::format("SREM phone 0913582746\r\n{}PING\r\n", bad));
    BOOST_TEST(replies.starts_with(":0\r\n-INVALID Protocol error"), replies);
    BOOST_TEST(replies.find("PONG") == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(the_socket_is_private_and_goes_at_a_clean_stop_with_clients_connected) {
  BOOST_TEST(mode_of(socket) == "600");
  std::vector<FileDescriptor> idle;
  while (idle.size() < 300) idle.push_back(connect_to_socket(socket));
  BOOST_TEST(converse(socket, "PING\r\nQUIT\r\nPING\r\n") == "+PONG\r\n+OK\r\n");
  BOOST_TEST(node.stop() == 0);
  BOOST_TEST(!std::filesystem::exists(socket));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(unknown_is_an_error_and_never_a_zero) {
  const AliasedNode cautious{"mode = \"sync\"\n"};
  const std::string replies = converse(
      cautious.socket,
      "SADD phone 0913000001\r\nSISMEMBER phone 0913000001\r\nBF.MEXISTS phone 0913000001 0913000002\r\n");
  BOOST_TEST(replies.starts_with(":1\r\n:1\r\n-UNKNOWN stale_lenders"), replies);
}

}  // namespace soden::test
