#include "tests/consortium/consortium.hpp"
#include "tests/consortium/outsider.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(addresses)

std::string with_host(const std::string& host, const std::string& address) {
  return host + address.substr(address.rfind(':'));
}

boost::test_tools::assertion_result has_ipv6(boost::unit_test::test_unit_id /*test*/) {
  boost::test_tools::assertion_result result{std::filesystem::exists("/proc/net/if_inet6") &&
                                             has(read_file("/proc/net/if_inet6"), " lo\n")};
  result.message() << "loopback has no IPv6 address";
  return result;
}

/// Runs a command in a mount namespace where names come from `hosts` alone, so DNS is never asked.
Words with_own_hosts(const std::string& hosts) {
  const std::string sources = write_file(hosts + ".nsswitch", "hosts: files\n");
  return {"unshare",
          "--map-root-user",
          "--mount",
          "sh",
          "-c",
          R"(mount --bind "$0" /etc/hosts && mount --bind "$1" /etc/nsswitch.conf && shift && exec "$@")",
          hosts,
          sources};
}

boost::test_tools::assertion_result can_have_own_hosts(boost::unit_test::test_unit_id /*test*/) {
  const TempDir folder;
  Words command = with_own_hosts(write_file(folder / "hosts", ""));
  command.emplace_back("true");
  const Outcome outcome = run_program(command);
  boost::test_tools::assertion_result result{outcome.exit_code == 0};
  result.message() << "this user cannot make a mount namespace: " << outcome.err;
  return result;
}

BOOST_AUTO_TEST_CASE(nodes_that_only_dial_out_share_vote_and_confirm_through_one_that_listens) {
  Consortium net{1};
  const Lender& ben = net.apply("ben", net[1]);
  net.admit(ben, {1});
  const Lender& cy = net.apply("cy", net[1]);
  net.admit(cy, {2, 1});
  add(ben, 0, {"--wait"});
  BOOST_TEST(answer(cy, 0) == "ben");
  net.pass({"rotate-data-key"}, {3, 2});
  withdraw(ben, 0, {"--wait"});
  AWAIT(answer(cy, 0, {{"mode", "sync"}}) == "clear");
  BOOST_TEST(!is_linked(cy, "ben"));
}

BOOST_AUTO_TEST_CASE(a_member_publishes_moves_and_withdraws_its_address_with_no_vote) {
  Consortium net{2};
  Lender& cy = net.apply("cy", net[1]);
  net.admit(cy, {1, 2});
  const Lender& dan = net.apply("dan", net[1]);
  net.admit(dan, {1, 2});
  for (const std::string& address : {net.new_address(), net.new_address(), std::string{}}) {
    configure(cy, "listen", address.empty() ? "" : toml_text(address));
    cy.start();
    AWAIT(view(dan, "cy").at("address") == address && is_linked(dan, "cy") == !address.empty());
  }
  add(cy, 0, {"--wait"});
  BOOST_TEST(answer(dan, 0) == "cy");
  EXPECT_JSON(dan.status().at("roster_version"), "2");
}

BOOST_AUTO_TEST_CASE(a_node_whose_addresses_are_all_out_of_date_finds_its_way_with_a_new_card) {
  Consortium net{1};
  Lender& ben = net.apply("ben", net[1]);
  net.admit(ben, {1});
  net.stop({2});
  configure(net[1], "listen", toml_text(net.new_address()));
  net.start({1, 2});
  add(net[1], 0);
  AWAIT(warns(ben, "no link to lender1 at " + net.address(1)));
  ben.must({"join", net[1].card()});
  ben.start();
  AWAIT(answer(ben, 0) == "lender1");
}

BOOST_AUTO_TEST_CASE(twenty_nodes_keep_few_links_and_stay_connected_when_most_die) {
  Consortium net{20};
  const auto link_ends = [&] {
    int ends = 0;
    for (int n = 1; n <= 20; ++n) ends += net[n].status().at("links").get<int>();
    return ends;
  };
  add(net[1], 0, {"--wait"});
  AWAIT(link_ends() <= 20 * 8);  // A full mesh has 20 * 19.
  for (int n = 4; n <= 20; ++n) net[n].kill();
  for (int n = 1; n <= 3; ++n) add(net[n], n);
  AWAIT(net.agree({1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(a_member_is_reached_by_host_name) {
  Consortium net;
  const Lender& ada = net.found("ada", {"--listen", with_host("localhost", net.new_address())});
  net.admit(net.apply("ben", ada), {1});
  add(ada, 0, {"--wait"});
  BOOST_TEST(answer(net[2], 0) == "ada");
}

BOOST_AUTO_TEST_CASE(a_member_is_reached_over_ipv6, *boost::unit_test::precondition(has_ipv6)) {
  Consortium net;
  const Lender& ada = net.found("ada", {"--listen", with_host("[::1]", net.new_address())});
  net.admit(net.apply("ben", ada), {1});
  add(ada, 0, {"--wait"});
  BOOST_TEST(answer(net[2], 0) == "ada");
}

BOOST_AUTO_TEST_CASE(a_name_that_resolves_late_and_then_changes_is_reached_both_times,
                     *boost::unit_test::precondition(can_have_own_hosts)) {
  Consortium net;
  const std::string port = net.new_address();
  Lender& ada = net.found("ada", {"--listen", port, "--advertise", with_host("ada.test", port)});
  Lender& ben = net.vacancy("ben");
  ben.must({"init", "--name", "ben"});
  ben.must({"join", ada.card()});
  net.pass({"add", ben.card()}, {1});
  const std::string hosts = write_file(net.file("hosts"), "");
  ben.start(with_own_hosts(hosts));
  AWAIT(warns(ben, "cannot resolve ada.test"));

  write_file(hosts, "127.0.0.1 ada.test\n");
  add(ada, 0, {"--wait"});
  configure(ada, "listen", toml_text(with_host("127.0.0.2", port)));
  ada.start();
  AWAIT(warns(ben, "no link to ada"));
  write_file(hosts, "127.0.0.2 ada.test\n");
  add(ada, 1, {"--wait"});
  BOOST_TEST(answers(ben, 0, 2) == "0-1 ada");
}

BOOST_AUTO_TEST_CASE(a_black_holed_link_is_replaced_whether_its_peer_stays_or_returns_from_elsewhere) {
  Consortium net;
  const Words addresses{net.new_address(), net.new_address(), net.new_address(), net.new_address()};
  Relay to_ada{addresses[1], addresses[0]};
  Relay to_ben{addresses[3], addresses[2]};
  const Lender& ada = net.found("ada", {"--listen", addresses[0], "--advertise", addresses[1]});
  Lender& ben = net.apply("ben", ada, {"--listen", addresses[2], "--advertise", addresses[3]});
  net.admit(ben, {1});

  to_ada.black_hole();
  to_ben.black_hole();
  add(ada, 0, {"--wait"});
  BOOST_TEST(answer(ben, 0) == "ada");

  to_ada.black_hole();
  to_ben.black_hole();
  const std::string elsewhere = net.new_address();
  configure(ben, "listen", toml_text(elsewhere));
  configure(ben, "advertise", "");
  ben.start();
  add(ada, 1, {"--wait"});
  BOOST_TEST(answer(ben, 1) == "ada");
  AWAIT(view(ada, "ben").at("address") == elsewhere && ada.status().at("links") == 1);
}

BOOST_AUTO_TEST_CASE(hundreds_of_idle_connections_keep_out_neither_members_nor_apps) {
  Consortium net{1};
  Lender& ben = net.apply("ben", net[1]);
  net.admit(ben, {1});
  net.stop({2});
  std::vector<FileDescriptor> callers;
  std::deque<HttpClient> apps;
  for (int count = 0; count < 400; ++count) {
    BOOST_TEST_REQUIRE(static_cast<bool>(callers.emplace_back(connect_to_port(net.address(1)))));
    apps.emplace_back(net[1].socket()).connect();
  }
  ben.start();
  add(ben, 0, {"--wait"});
  BOOST_TEST(answer(net[1], 0) == "ben");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
