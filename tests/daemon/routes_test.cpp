#include <future>

#include "tests/daemon/fixtures.hpp"

namespace soden::test {
BOOST_FIXTURE_TEST_SUITE(routes, LoneNode)

BOOST_AUTO_TEST_CASE(a_listing_is_added_found_and_removed) {
  const std::string listed = days_from_now(-3);
  const std::string expires = days_from_now(3);
  EXPECT_JSON(
      node.post("/v1/listings",
                {{"phone", "0913582746"}, {"category", "fraud"}, {"listed", listed}, {"expires", expires}}),
      R"({"added": 1, "changed": 0, "unchanged": 0, "clock": {"lender1": 1}})");
  EXPECT_JSON(node.post("/v1/check", {{"phone", {"0987654321", "+84913582746", "0913582746"}}}),
              R"json({"verdict": "listed", "lenders": 1, "stale": [], "unasked": [], "clock": {"lender1": 1},
          "decision": "review", "score": 10, "reasons": ["an identifier is listed (lender1)"],
          "coded_reasons": [{"code": "rule", "arguments": [{"code": "identifier_listed", "arguments": []}, "lender1"]}],
          "matches": [{"kind": "phone",
                  "lender": "lender1", "category": "fraud", "disputed": false, "same_person": false, "listed": ")json" +
                  listed + R"(", "expires": ")" + expires + R"("}]})");
  EXPECT_JSON(node.post("/v1/listings/remove", {{"phone", "0913582746"}}),
              R"({"removed": 1, "not_listed": 0, "clock": {"lender1": 2}})");
  EXPECT_JSON(node.post("/v1/check", {{"phone", "0913582746"}}),
              R"({"verdict": "clear", "lenders": 0, "matches": [], "stale": [], "clock": {"lender1": 2},
                  "decision": "allow", "score": 0, "reasons": [], "unasked": []})");
}

BOOST_AUTO_TEST_CASE(what_cannot_be_read_is_an_error_and_never_clear) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "400 no_identifier"},
      {R"({"phone": []})", "400 no_identifier"},
      {R"({"mode": "sync"})", "400 no_identifier"},
      {R"({"phone": ""})", "400 invalid_identifier"},
      {R"({"phone": 913582746})", "400 invalid_identifier"},
      {R"({"phone": "0913582746", "email": null})", "400 invalid_identifier"},
      {R"({"phone": ["0913582746", "0913***746"]})", "400 invalid_identifier"},
      {R"({"phone": "0913582746", "mobile": "0987654321"})", "400 unknown_key"},
      {R"({"phone": "0913582746", "phone": "0987654321"})", "400 bad_request"},
      {R"({"phone": "0913582746", "mode": "quick"})", "400 bad_request"},
      {R"({"phone": "0913582746", "epsilon": -1})", "400 bad_request"},
      {R"({"phone": "0913582746", "clock": {"lender1": -1}})", "400 bad_request"},
      {R"({"phone": "0913582746", "timeout": "2h"})", "400 bad_request"},
      {R"(["0913582746"])", "400 bad_request"},
      {R"({"phone": "0913582746"} {"phone": "0987654321"})", "400 invalid_json"},
      {std::string{R"({"phone": "0913582746"})"} + '\0' + "{}", "400 invalid_json"},
      {"phone=0913582746", "400 invalid_json"},
      {"{\"phone\": \"\xff\"}", "400 invalid_json"},
      {std::string(50'000, '['), "400 bad_request"},
      {Json{{"phone", Words(101, "0913582746")}}.dump(), "413 too_large"}};
  HttpClient client = node.client();
  for (const auto& [body, refusal] : cases) {
    const Reply reply = client.post("/v1/check", body);
    BOOST_TEST(refusal_of(reply) == refusal, body.substr(0, 60) << " gave " << reply.body);
    BOOST_TEST(!has(reply.body, "582746"));
  }
  BOOST_TEST(!has(node.log(), "582746"));
}

BOOST_AUTO_TEST_CASE(a_batch_answers_in_order_with_errors_in_place) {
  node.must({"add", "--phone", "0913582746"});
  const Json answers = node.post("/v1/check/batch", Json::parse(R"({"mode": "sync", "people":
      [{"phone": "bad"}, {"phone": "0913582746"}, {}, 7, {"phone": "0987654321"}]})"))
                           .at("answers");
  Words kinds;
  for (const Json& answer : answers)
    kinds.push_back(answer.contains("error") ? answer["error"]["code"] : answer["verdict"]);
  EXPECT_JSON(kinds, R"(["invalid_identifier", "listed", "no_identifier", "bad_request", "clear"])");
}

BOOST_AUTO_TEST_CASE(a_compact_batch_gives_the_same_answers_with_the_usual_one_once) {
  node.must({"add", "--phone", "0913582746"});
  const auto nulls_in = [&](Json question) {
    question["people"] = Json::parse(R"([{"phone": "0987654321"}, {"phone": "0913582746"}, {"phone": "bad"},
        {"phone": "0987654322"}])");
    const Json full = node.post("/v1/check/batch", question);
    BOOST_TEST(!full.contains("usual"));
    question["compact"] = true;
    Json compact = node.post("/v1/check/batch", question);
    const auto nulls = std::ranges::count(compact.at("answers"), Json{});
    for (Json& answer : compact.at("answers")) answer = answer.is_null() ? compact.at("usual") : answer;
    BOOST_TEST(compact.at("answers") == full.at("answers"));
    return nulls;
  };
  BOOST_TEST(nulls_in(Json::object()) == 2);
  BOOST_TEST(nulls_in({{"clock", {{"lender1", 9}}}, {"timeout", 0}}) == 3);  // All `unknown`.
  BOOST_TEST(nulls_in({{"skip_invalid", true}}) == 0);

  const Json recorded = node.post("/v1/check/batch", Json::parse(R"({"compact": true, "people":
      [{"phone": "0987654321", "reference": "APP-1"}, {"phone": "0987654322"}]})"));
  BOOST_TEST(recorded.at("answers").at(0).contains("check_id"));
  BOOST_TEST(recorded.at("answers").at(1).is_null());
  BOOST_TEST(!recorded.at("usual").contains("check_id"));
}

BOOST_AUTO_TEST_CASE(a_batch_holds_ten_thousand_people) {
  node.must({"add", "--phone", nth_phone(9999)});
  Json people;
  for (int number = 0; number < 10'000; ++number) people.push_back({{"phone", nth_phone(number)}});
  const Json answers = node.post("/v1/check/batch", {{"people", people}}).at("answers");
  BOOST_TEST(answers.at(9998).value("verdict", "") == "clear");
  BOOST_TEST(answers.at(9999).value("verdict", "") == "listed");

  people.push_back(people.front());
  BOOST_TEST(refusal_of(node.client().post("/v1/check/batch", Json{{"people", people}}.dump())) ==
             "413 too_large");
  BOOST_TEST(refusal_of(node.client().post("/v1/check/batch", R"({"people": [], "phone": "1"})")) ==
             "400 unknown_key");
  BOOST_TEST(refusal_of(node.client().post("/v1/check/batch", "{}")) == "400 bad_request");
}

BOOST_AUTO_TEST_CASE(a_check_waits_for_its_clock_while_others_are_served) {
  const Json demanding{{"phone", "0913582746"}, {"clock", {{"lender1", 1}}}, {"timeout", 60}};
  HttpClient waiter = node.client();
  waiter.connect();
  waiter.send(fmt::format("POST /v1/check HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", demanding.dump().size(),
                          demanding.dump()));
  BOOST_TEST(node.verdict("0913582746") == "clear");
  node.must({"add", "--phone", "0913582746"});
  BOOST_TEST(Json::parse(waiter.receive().body).value("verdict", "") == "listed");

  const Json ahead =
      node.post("/v1/check", {{"phone", "0913582746"}, {"clock", {{"lender1", 2}}}, {"timeout", "50ms"}});
  EXPECT_JSON(only(ahead, {"verdict", "reason"}), R"({"verdict": "unknown", "reason": "clock_not_reached"})");
}

BOOST_AUTO_TEST_CASE(every_write_of_fifty_clients_is_kept) {
  std::vector<std::future<Json>> replies(50);
  for (int number = 0; number < 50; ++number) {
    replies[number] = std::async(std::launch::async, [&, number] {
      return node.post("/v1/listings", {{"phone", nth_phone(number)}});
    });
  }
  for (auto& reply : replies) BOOST_TEST(reply.get().value("added", 0) == 1);
  BOOST_TEST(listings() == 50);
}

BOOST_AUTO_TEST_CASE(status_and_metrics_count_what_happened) {
  node.must({"import", file(phone_list(0, 3))});
  BOOST_TEST(node.verdict(nth_phone(0)) == "listed");
  const Json status = node.status();
  EXPECT_JSON(
      only(status, {"name", "listings", "clock", "bytes_sent", "bytes_received", "warnings"}),
      R"({"name": "lender1", "listings": 3, "clock": {"lender1": 1}, "bytes_sent": 0, "bytes_received": 0, "warnings": []})");
  EXPECT_JSON(only(status.at("lenders").at(0), {"name", "listings", "connected", "stale"}),
              R"({"name": "lender1", "listings": 3, "connected": true, "stale": false})");
  const std::string metrics = node.client().get("/metrics").body;
  BOOST_TEST(has(metrics, "\nsoden_listings{lender=\"lender1\"} 3\n"));
  BOOST_TEST(has(metrics, "\nsoden_checks_total{verdict=\"listed\"} 1\n"));
}

BOOST_AUTO_TEST_CASE(a_wrong_route_method_or_query_is_refused) {
  HttpClient client = node.client();
  BOOST_TEST(refusal_of(client.get("/v2/check")) == "404 not_found");
  BOOST_TEST(refusal_of(client.get("/v1/check")) == "405 method_not_allowed");
  BOOST_TEST(refusal_of(client.post("/v1/check?mode=sync", R"({"phone": "0913582746"})")) ==
             "400 bad_request");
  BOOST_TEST(refusal_of(client.post("/v1/import?dryrun=true", phone_list(0, 1))) == "400 unknown_key");
  BOOST_TEST(refusal_of(client.post("/v1/import?dry_run=maybe", phone_list(0, 1))) == "400 bad_request");
  BOOST_TEST(refusal_of(client.post("/v1/listings/remove/file?replace", phone_list(0, 1))) ==
             "400 unknown_key");
  BOOST_TEST(refusal_of(client.post("/v1/listings/remove",
                                    R"({"phone": "0913582746", "category": "late"})")) == "400 unknown_key");
  BOOST_TEST(seq() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
