#include <ctime>

#include "tests/clients/capped_node.hpp"

namespace soden::test {
namespace {

/// All that comes back until the server hangs up.
std::string exchange(const FileDescriptor& line, std::string_view bytes) {
  const timeval limit{patience.count(), 0};
  ::setsockopt(line.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  ::send(line.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  ::shutdown(line.get(), SHUT_WR);
  std::string replies;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = ::read(line.get(), buffer.data(), buffer.size())) > 0;)
    replies.append(buffer.data(), count);
  return replies;
}

/// As "100 200".
std::string statuses_in(const std::string& replies) {
  Words statuses;
  for (std::size_t at = 0; (at = replies.find("HTTP/1.1 ", at)) != std::string::npos; ++at)
    statuses.push_back(replies.substr(at + 9, 3));
  return fmt::format("{}", fmt::join(statuses, " "));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(conformance, CappedNode)

BOOST_AUTO_TEST_CASE(only_http_1_1_gets_interim_replies) {
  const auto import_by = [&](const char* version, int first) {
    const std::string list = phone_list(first, first + 200'000);
    return statuses_in(exchange(
        connect_to_socket(node.socket()),
        fmt::format(
            "POST /v1/import?progress=true HTTP/{}\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n{}",
            version, list.size(), list)));
  };
  BOOST_TEST(import_by("1.0", 0) == "200");
  BOOST_TEST(import_by("1.1", 200'000).starts_with("100 102 "));
}

BOOST_AUTO_TEST_CASE(a_target_may_be_absolute_and_follow_empty_lines) {
  const std::string replies =
      exchange(connect_to_socket(node.socket()),
               "\r\n" + post_of("http://soden:80/v1/check", R"({"phone": "0910000001"})") + "\r\n\r\n" +
                   post_of("HTTPS://soden/v1/import?dry_run=true", phone_list(0, 1)) +
                   "GET http://soden?x=/healthz HTTP/1.1\r\n\r\n\r\n");
  BOOST_TEST(statuses_in(replies) == "200 200 404");
  BOOST_TEST(has(replies, R"("dry_run":true)"));
}

BOOST_AUTO_TEST_CASE(several_spaces_may_follow_bearer) {
  const auto status_with = [&](const std::string& credentials) {
    return statuses_in(
        exchange(tcp(0)(), "GET /v1/status HTTP/1.1\r\nAuthorization: " + credentials + "\r\n\r\n"));
  };
  BOOST_TEST(status_with("bearer    " + token) == "200");
  BOOST_TEST(status_with("Bearer" + token) == "401");
  BOOST_TEST(status_with("Bearer   ") == "401");
}

BOOST_AUTO_TEST_CASE(answers_refusals_and_streams_have_the_date) {
  for (const char* request : {"GET /healthz HTTP/1.1\r\n\r\n", "nonsense\r\n\r\n",
                              "GET /v1/events HTTP/1.1\r\nAccept: text/event-stream\r\n\r\n"}) {
    const std::time_t before = std::time(nullptr);
    const Crowd client{node.socket(), 1, request};
    BOOST_REQUIRE(eventually([&] { return client.told("\r\n\r\n") == 1; }));
    std::size_t dated = 0;
    for (std::time_t second = before; second <= std::time(nullptr); ++second) {
      std::array<char, 64> line{};
      std::strftime(line.data(), line.size(), "\r\nDate: %a, %d %b %Y %T GMT\r\n", std::gmtime(&second));
      dated += client.told(line.data());
    }
    BOOST_TEST(dated == 1U, request);
  }
}

BOOST_AUTO_TEST_CASE(tls_ends_with_close_notify) {
  const Outcome made =
      run_program({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=soden", "-keyout",
                   node.dir() / "key.pem", "-out", node.dir() / "chain.pem"});
  BOOST_TEST_REQUIRE(made.exit_code == 0, made.err);
  configure("certificate = 'chain.pem'\nkey = 'key.pem'\n");
  const auto client_of = [&](std::size_t port) {
    return Words{"openssl", "s_client", "-quiet", "-msg", "-connect", ports.address(port)};
  };
  const auto is_notified = [](const std::string& trace) {
    return has(trace, "<<< TLS 1.3, Alert [length 0002], warning close_notify");
  };
  BOOST_TEST(is_notified(run_program(client_of(0), "GET /healthz HTTP/1.0\r\n\r\n").out));
  BOOST_TEST(is_notified(run_program(client_of(0), post_of("/v1/check", "{", 1)).out));
  BOOST_TEST(is_notified(run_program(client_of(1), "QUIT\r\n").out));

  Child idle{
      client_of(0),
      {write_file(net.file("request"), "GET /healthz HTTP/1.1\r\n\r\n"), write_file(net.file("trace"), "")}};
  BOOST_REQUIRE(eventually([&] { return has(read_file(net.file("trace")), "alive"); }));
  BOOST_TEST(node.stop() == 0);
  BOOST_TEST(idle.wait(patience).value_or(-1) == 0);
  BOOST_TEST(is_notified(read_file(net.file("trace"))));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
