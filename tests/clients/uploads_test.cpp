#include "tests/clients/capped_node.hpp"

namespace soden::test {

BOOST_FIXTURE_TEST_SUITE(uploads, CappedNode)

/// More than a connection reads before it gives a file a thread.
constexpr int many_rows = 200'000;

BOOST_AUTO_TEST_CASE(small_files_that_stall_hold_up_nothing_and_may_go_on) {
  const std::string last_row = nth_phone(600) + '\n';
  const Crowd imports{node.socket(), 8, post_of("/v1/import", phone_list(500, 600), last_row.size())};
  const Crowd removals{node.socket(), 8, post_of("/v1/listings/remove/file", phone_list(99, 100), 1)};
  expect_service();
  imports.send(last_row);
  BOOST_TEST(eventually([&] { return imports.told("HTTP/1.1 200") == 8; }));
  BOOST_TEST(refusals("threads") == 0);
}

BOOST_AUTO_TEST_CASE(a_large_file_that_stalls_gives_up_its_thread_only_when_another_needs_it) {
  const std::string rows = phone_list(99, many_rows);
  const Crowd imports{node.socket(), 4, post_of("/v1/import", rows, 1)};
  const Crowd removals{node.socket(), 2, post_of("/v1/listings/remove/file", rows, 1)};
  expect_service();
  BOOST_TEST(removals.told("overloaded") == 1U);
  BOOST_TEST(imports.told("HTTP") == 0U);

  node.must({"import", write_file(net.file("more"), phone_list(100, 101))});
  BOOST_TEST(imports.told("overloaded") == 1U);
  BOOST_TEST(refusals("threads") == 2);
  BOOST_TEST(node.status().at("listings") == 100 - 2 + 1);
}

BOOST_AUTO_TEST_CASE(a_client_may_have_only_so_many_files_waiting) {
  const Crowd crowd{node.socket(), 40, post_of("/v1/screen", phone_list(0, many_rows), 1)};
  BOOST_TEST(
      eventually([&] { return crowd.told("too many batches or files") >= 40 - 2 - 16; }, Duration{3000}));
  expect_service();
}

BOOST_AUTO_TEST_CASE(a_file_whose_client_went_while_it_waited_changes_nothing) {
  const std::string stalling = post_of("/v1/listings/remove/file", phone_list(100, many_rows), 1);
  const std::string removal = post_of("/v1/listings/remove/file", phone_list(0, 1));
  {
    const Crowd stalled{node.socket(), 2, stalling};
    const Crowd local{node.socket(), 1, removal};
    const Crowd remote{tcp(0), 1, with_token(removal)};
    // Each socket's thread has read what came before these.
    const Crowd later{tcp(0), 1, with_token("GET /metrics HTTP/1.1\r\n\r\n")};
    BOOST_REQUIRE(eventually([&] { return later.told("HTTP/1.1 200") == 1; }));
    BOOST_REQUIRE(refusals("threads") == 0);
  }
  BOOST_TEST(eventually([&] { return metric("client_memory_bytes") < 100'000; }));
  BOOST_TEST(node.verdict(nth_phone(0)) == "listed");
}

BOOST_AUTO_TEST_CASE(a_removal_that_is_killed_behind_an_import_changes_nothing) {
  const Child import{{soden_program(), "--dir", node.dir(), "import",
                      write_file(net.file("large"), phone_list(100, 2'000'000))},
                     {}};
  const auto clock = [&] { return node.post("/v1/check", {{"phone", nth_phone(0)}}).at("clock"); };
  BOOST_REQUIRE(eventually([&, before = clock()] { return clock() != before; }));
  (void)Crowd{node.socket(), 1, post_of("/v1/listings/remove/file", phone_list(0, 1))};
  BOOST_TEST(eventually([&] { return metric("client_memory_bytes") < 40'000; }));
  BOOST_TEST(node.verdict(nth_phone(0)) == "listed");
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
BOOST_AUTO_TEST_CASE(files_that_are_held_whole_are_refused_before_they_take_the_last_of_the_memory) {
  const std::string workbook = "PK\3\4" + std::string(120 << 20, 'x');
  const Crowd imports{node.socket(), 4, post_of("/v1/import", workbook, 1)};
  const Crowd screenings{node.socket(), 2, post_of("/v1/screen", workbook, 1)};
  expect_service();
  // Jobs leave more memory alone than clients do, so it is their limit that a file meets.
  const std::string refusal = R"("too_large","message":"this needs more memory than the node can spare)";
  BOOST_TEST(imports.told(refusal) > 0U);
  BOOST_TEST(screenings.told(refusal) > 0U);
  BOOST_TEST(node.stop() == 0);
}
#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
