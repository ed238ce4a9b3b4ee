#include <bit>

#include "tests/jobs/jobs.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(users_text)

/// A control sequence, an override, an isolate, both separators, a next line, a space of no width and a tag.
/// As JSON, since tools refuse a source that has them.
const std::string escaped_tricks = R"(\u009b\u202e\u2066\u2028\u2029\u0085\u200b\udb40\udc41)";
/// With a joiner, which Persian needs.
const std::string honest = "Nguyễn می\u200cخواهم";

std::string decoded(const std::string& json) { return Json::parse('"' + json + '"'); }
std::string tricky() { return "a" + decoded(escaped_tricks) + "z " + honest; }

void expect_inert(const std::string& text, const std::string& shown_as) {
  BOOST_TEST(has(text, "a" + shown_as + "z " + honest));
  const std::string tricks = decoded(escaped_tricks);
  for (std::size_t at = 0, size = 0; at < tricks.size(); at += size) {
    size = std::countl_one(static_cast<unsigned char>(tricks[at]));
    BOOST_TEST(!has(text, tricks.substr(at, size)));
  }
}

BOOST_AUTO_TEST_CASE(reasons_and_references_cannot_drive_a_terminal_here_or_at_another_lender) {
  Consortium net{2};
  net[1].must({"watch", "--reference", tricky(), "--phone", nth_phone(1)});
  add(net[2], 1, {"--wait"});
  net[1].must({"allow", "--phone", nth_phone(1), "--reason", tricky()});
  net[1].must({"dispute", "--phone", nth_phone(1), "--reason", tricky()});
  AWAIT(net[2].status().at("open_disputes") == 1);

  for (const auto& [number, command] :
       std::vector<std::pair<std::size_t, Words>>{{1, {"events"}},
                                                  {1, {"allow", "list"}},
                                                  {1, {"audit", "show", "--phone", nth_phone(1)}},
                                                  {2, {"dispute", "list"}}}) {
    BOOST_TEST_INFO_SCOPE(command.front());
    expect_inert(net[number].run(command).out, "????????");
    expect_inert(net[number].run(joined(command, {"--json"})).out, escaped_tricks);
  }
  expect_inert(net[1].client().get("/v1/events").body, escaped_tricks);
  BOOST_TEST(net[1].must({"events"}).at("events").at(0).at("reference").get<std::string>() == tricky());

  const std::string chain = net[2].run({"audit", "export"}).out;
  expect_inert(chain, escaped_tricks);
  BOOST_TEST(net[2].run({"audit", "verify", "-"}, chain).exit_code == 0);
}

BOOST_FIXTURE_TEST_CASE(nor_can_the_cells_of_a_file_and_they_hide_no_formula, LoneNode) {
  const std::string path =
      file(fmt::format("phone,note,more\n{},{},{}\n0913,{},\x1b[2J\n", decoded(R"(\u202a0913582746\u202c)"),
                       tricky(), decoded(R"(\u200b=1+1)"), tricky()));
  const std::string screened = node.run({"screen", path}).out;
  expect_inert(screened, "\uFFFD\uFFFD\uFFFD\uFFFD");
  BOOST_TEST(has(screened, "\n0913582746,"));
  BOOST_TEST(has(screened, ",'=1+1,clear"));

  node.must({"import", path, "--skip-invalid", "--rejects", net.file("rejects")});
  expect_inert(read_file(net.file("rejects")), "\uFFFD\uFFFD\uFFFD\uFFFD");
  BOOST_TEST(has(read_file(net.file("rejects")), ",\uFFFD[2J,"));
}

BOOST_AUTO_TEST_CASE(nor_can_what_the_log_quotes_or_bytes_that_are_not_text) {
  const TempDir folder;
  Lender node{folder / (tricky() + "\n\x9b")};
  node.must({"init", "--name", "ada", "--found", "Circle", "--region", "VN"});
  node.start();
  AWAIT(has(node.log(), "apps use"));
  expect_inert(node.log(), "????????");
  BOOST_TEST(has(node.log(), honest + "?" + "?/soden.sock"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
