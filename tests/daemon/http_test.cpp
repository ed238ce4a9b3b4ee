#include <deque>

#include "tests/daemon/fixtures.hpp"

namespace soden::test {

struct RawClients : LoneNode {
  HttpClient& sending(std::string_view bytes) {
    HttpClient& client = clients.emplace_back(node.client());
    client.connect();
    client.send(bytes);
    return client;
  }
  static std::string chunk(std::string_view bytes) {
    return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
  }

  std::deque<HttpClient> clients;
  const std::string chunked_import = "POST /v1/import HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
};

BOOST_FIXTURE_TEST_SUITE(http, RawClients)

BOOST_AUTO_TEST_CASE(requests_can_be_chunked_and_pipelined) {
  HttpClient& client =
      sending("POST /v1/listings HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk(R"({"phone": "09)") +
              chunk(R"(13582746"})") + chunk("") + "GET /v1/status HTTP/1.1\r\n\r\n");
  BOOST_TEST(client.receive().status == 200U);
  BOOST_TEST(Json::parse(client.receive().body).value("listings", 0) == 1);
}

BOOST_AUTO_TEST_CASE(curl_is_told_to_continue) {
  const Outcome curl = run_program(
      {"curl", "--silent", "--verbose", "--unix-socket", node.socket(), "--header", "Expect: 100-continue",
       "--upload-file", "-", "--request", "POST", "http://soden/v1/import?column=phone%3DS%C4%90T+2"},
      "SĐT 2\n0913582746\n");
  BOOST_TEST(has(curl.err, "< HTTP/1.1 100 Continue"));
  BOOST_TEST(curl.json().value("added", 0) == 1);
}

BOOST_AUTO_TEST_CASE(too_much_is_refused_before_it_is_sent) {
  BOOST_TEST(
      refusal_of(sending("POST /v1/check/batch HTTP/1.1\r\nContent-Length: 4000000000\r\n\r\n").receive()) ==
      "413 too_large");
  BOOST_TEST(refusal_of(sending("POST /v1/check HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nfffffff\r\n" +
                                std::string(70'000, ' '))
                            .receive()) == "413 too_large");
  BOOST_TEST(refusal_of(sending("GET /healthz HTTP/1.1\r\nPadding: " + std::string(20'000, 'x')).receive()) ==
             "400 bad_request");
  BOOST_TEST(refusal_of(sending("BF.EXISTS phone 0913582746\r\n\r\n").receive()) == "400 bad_request");
}

BOOST_AUTO_TEST_CASE(a_refusal_reaches_a_client_that_sends_everything_first) {
  const std::string body = "name,address\n" + std::string(8 << 20, '\n');
  HttpClient& client = sending(
      fmt::format("POST /v1/import?encoding=none HTTP/1.1\r\nContent-Length: {}\r\n\r\n", body.size()));
  BOOST_TEST(client.send(body));
  BOOST_TEST(refusal_of(client.receive()) == "400 invalid_option");
}

BOOST_AUTO_TEST_CASE(an_upload_that_is_cut_short_publishes_nothing) {
  const std::string list =
      phone_list(0, 200'000);  // More than the socket and the pipe hold, so reading has begun.
  sending(chunked_import + chunk(list));
  sending(fmt::format("POST /v1/import HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", list.size() + 1, list));
  BOOST_TEST(refusal_of(sending(chunked_import + chunk(list) + "not a chunk\r\n").receive()) ==
             "400 bad_request");
  clients.clear();
  node.must({"import", file(phone_list(0, 1))});
  BOOST_TEST(node.stop() == 0);
  node.start();
  BOOST_TEST(listings() == 1);
}

BOOST_AUTO_TEST_CASE(stalled_uploads_hold_up_neither_apps_nor_shutdown) {
  for (int i = 0; i < 8; ++i) sending(chunked_import + chunk(phone_list(0, 10)));
  node.must({"add", "--phone", "0913582746"});
  BOOST_TEST(node.verdict("0913582746") == "listed");
  BOOST_TEST(listings() == 1);
  BOOST_TEST(node.stop() == 0);
  for (HttpClient& client : clients) BOOST_TEST(refusal_of(client.receive()) == "503 shutting_down");
}

BOOST_AUTO_TEST_CASE(shutdown_while_a_file_is_published_is_clean_and_the_rerun_completes_it) {
  const std::string list = phone_list(0, 600'000);
  sending(chunked_import + chunk(list) + chunk(""));
  BOOST_REQUIRE(eventually([&] {
    return node.post("/v1/check", {{"phone", nth_phone(0)}}).at("clock").at("lender1") > 0;
  }));
  BOOST_TEST(node.stop() == 0);
  node.start();
  node.must({"import", file(list)});
  BOOST_TEST(listings() == 600'000);
}

BOOST_AUTO_TEST_CASE(idle_connections_make_way_for_apps) {
  node.start({"prlimit", "--nofile=200"});
  for (int i = 0; i < 400; ++i) sending(i % 2 == 0 ? "" : "POST /v1/che");
  BOOST_TEST(node.verdict("0913582746") == "clear");
  node.must({"add", "--phone", "0913582746"});
}

BOOST_AUTO_TEST_CASE(clients_that_vanish_are_harmless) {
  const std::string body = R"({"phone": "0913582746", "wait": true})";
  for (int i = 0; i < 20; ++i) {
    sending(fmt::format("POST /v1/listings HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", body.size(), body));
    sending("GET /metrics HTTP/1.1\r\n\r\n");
    sending("POST /v1/check HTTP/1.1\r\nContent-Length: 10\r\n\r\n{");
    clients.clear();
  }
  BOOST_TEST(eventually([&] { return node.verdict("0913582746") == "listed"; }));
  BOOST_TEST(node.stop() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
