#include <csignal>

#include <sys/resource.h>

#include "tests/jobs/jobs.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(disks)

/// The first pages are the store's own, so with a limit there every commit fails. The log still fits.
void set_disk_full(const Lender& lender, bool is_full) {
  const rlimit limit{is_full ? 8192 : RLIM_INFINITY, RLIM_INFINITY};
  BOOST_TEST_REQUIRE(::prlimit(lender.daemon().pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
}

void restart_in_sync_mode(Lender& lender) {
  configure(lender, "mode", toml_text("sync"));
  lender.start();
  AWAIT(lender.is_ready());
}

BOOST_AUTO_TEST_CASE(a_member_or_follower_that_cannot_store_an_update_stops_saying_clear_at_once) {
  Consortium net{2};
  Lender& follower = net.vacancy("follower");
  follower.must({"init", "--name", "follower", "--follow", net[2].card()});
  net[2].must({"follower", "add", follower.card(), "--yes"});
  for (Lender* full : {&net[1], &follower}) {
    restart_in_sync_mode(*full);
    set_disk_full(*full, true);
    BOOST_TEST(answer(*full, 1) == "clear");
  }
  add(net[2], 1);
  for (const Lender* full : {&net[1], &follower}) {
    AWAIT(warns(*full, "updates from lender2 are held up"));
    BOOST_TEST(answer(*full, 1) == "unknown: stale_lenders");
    EXPECT_JSON(
        only(full->post("/v1/check", {{"phone", nth_phone(1)}, {"mode", "async"}}), {"verdict", "stale"}),
        R"({"verdict": "clear", "stale": ["lender2"]})");
    BOOST_TEST(!full->is_ready());
    set_disk_full(*full, false);
    AWAIT(answer(*full, 1) == "lender2" && answer(*full, 2) == "clear" && full->is_ready());
  }
}

BOOST_AUTO_TEST_CASE(so_does_one_that_cannot_store_a_roster_version) {
  Consortium net{3};
  restart_in_sync_mode(net[3]);
  set_disk_full(net[3], true);
  net.pass({"rotate-data-key"}, {1, 2});
  AWAIT(answer(net[3], 1) == "unknown: stale_lenders");
  set_disk_full(net[3], false);
  AWAIT(net.agree({1, 2, 3}) && answer(net[3], 1) == "clear");
}

/// Whether the process has mapped a store that is not the node's own.
bool reads_a_copy(const Child& command) {
  return has(read_file(fmt::format("/proc/{}/maps", command.pid())), "/store/#");
}

BOOST_AUTO_TEST_CASE(however_long_a_backup_or_a_verification_takes_the_store_does_not_grow) {
  Consortium net{1};
  net[1].must({"import", table_at(net.file("list"), "phone", 0, 1'000'000, quick_phone)});
  for (const Words& words : {Words{"verify"}, Words{"backup", net.file("backup")}}) {
    Child command{joined({soden_program(), "--dir", net[1].dir()}, words),
                  {.out = net.file("out"), .err = net.file("err")}};
    while (!reads_a_copy(command)) BOOST_TEST_REQUIRE(!command.wait({}).has_value());
    command.signal(SIGSTOP);
    const auto size = std::filesystem::file_size(store_file(net[1]));
    BusyApp app{net[1]};
    AWAIT(app.writes() > 300);
    (void)app.finish();
    BOOST_TEST(std::filesystem::file_size(store_file(net[1])) < size + (2 << 20));
    command.signal(SIGCONT);
    BOOST_TEST(command.wait(patience).value() == 0);
  }
  BOOST_TEST(names_in(net[1].dir() / "store") == "data.mdb lock.mdb");
  restore(net[1], net.file("backup"), {"--alone"});
  net[1].start();
  BOOST_TEST(answers(net[1], 999'990, 1'000'010) == "999990-999999 lender1, 1000000-1000009 clear");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
