#include <future>
#include <thread>

#include "keys/error.hpp"
#include "tests/transport/loopback.hpp"

namespace soden::test {
namespace {

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

bool has_ipv6(boost::asio::io_context& io) {
  boost::system::error_code error;
  tcp::socket socket{io};
  socket.open(tcp::v6(), error);
  if (!error) socket.bind({boost::asio::ip::address_v6::loopback(), 0}, error);
  return !error;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(dials, Loopback)

BOOST_AUTO_TEST_CASE(each_end_learns_the_key_of_the_other) {
  Peer ada{io, patient(), std::nullopt};
  Peer ben{io};
  connect(ada, ben, "localhost:" + std::to_string(ben.transport.port()));
  BOOST_TEST((ada.opened[0].key == ben.key() && ada.opened[0].dialled));
  BOOST_TEST((ben.opened[0].key == ada.key() && !ben.opened[0].dialled));
  BOOST_TEST(ada.transport.port() == 0);
}

BOOST_AUTO_TEST_CASE(a_node_with_another_key_is_refused_and_learns_nothing) {
  Peer ada{io};
  Peer impostor{io};
  ada.transport.dial(Identity{system_random()}.public_key(), impostor.address());
  BOOST_REQUIRE(until([&] { return !ada.failures.empty(); }));
  io.run_for(20ms);
  BOOST_TEST(mentions(ada.failures[0], impostor.key().fingerprint()));
  BOOST_TEST((ada.opened.empty() && impostor.opened.empty()));
}

BOOST_AUTO_TEST_CASE(every_kind_of_failed_dial_is_reported_once_and_later) {
  const tcp::acceptor mute{io, local(0)};
  const tcp::socket not_listening{io, local(0)};
  Peer ada{io, {.tick = 10ms, .lookup = [](const std::string&) { return Resolution{.failure = "unknown"}; }}};
  const std::map<std::string, std::string> reasons{
      {"nonsense", "no port"},
      {"gone.test:1", "cannot resolve gone.test: unknown"},
      {address_of(not_listening.local_endpoint().port()), "refused"},
      {address_of(mute.local_endpoint().port()), "timed out"}};
  for (const auto& [address, reason] : reasons) {
    ada.transport.dial(ada.key(), address);
    BOOST_TEST(ada.failures.empty());
    BOOST_REQUIRE(until([&] { return !ada.failures.empty(); }));
    BOOST_TEST(ada.failures.size() == 1U);
    BOOST_TEST(mentions(ada.failures[0], reason), ada.failures[0]);
    ada.failures.clear();
  }
}

BOOST_AUTO_TEST_CASE(a_dial_gets_past_addresses_that_are_mute_closed_or_someone_else) {
  Peer ben{io};
  const std::string port = std::to_string(ben.transport.port());
  const tcp::acceptor mute{io, {boost::asio::ip::make_address("127.0.0.2"), ben.transport.port()}};
  Peer other{io, patient(), "127.0.0.4:" + port};
  Peer ada{
      io, {.tick = 20ms, .lookup = [](const std::string&) {
             Resolution resolution{std::vector<std::string>(25, "127.0.0.2")};
             resolution.addresses.insert(resolution.addresses.end(), {"127.0.0.3", "127.0.0.4", "127.0.0.1"});
             return resolution;
           }}};
  connect(ada, ben, "ben.test:" + port);
  BOOST_TEST((ada.failures.empty() && other.opened.empty()));
}

BOOST_AUTO_TEST_CASE(a_name_that_hangs_holds_up_neither_other_dials_nor_stopping) {
  std::promise<void> release;
  const auto lookup = [released = release.get_future().share()](const std::string& host) {
    if (host == "slow.test") released.wait();
    return Resolution{{"127.0.0.1"}};
  };
  Peer ada{io, {.tick = 10ms, .lookup = lookup}};
  Peer ben{io};
  const std::string port = std::to_string(ben.transport.port());
  ada.transport.dial(ben.key(), "slow.test:" + port);
  connect(ada, ben);
  connect(ada, ben, "quick.test:" + port);
  BOOST_REQUIRE(until([&] { return !ada.failures.empty(); }));
  BOOST_TEST(mentions(ada.failures[0], "DNS"));

  ada.transport.dial(ben.key(), "slow.test:" + port);
  ada.transport.stop();
  ben.transport.stop();
  io.run_for(30s);
  BOOST_TEST(io.stopped());
  BOOST_TEST((ada.failures.size() == 1 && ada.closed.empty() && ben.closed.empty()));
}

BOOST_AUTO_TEST_CASE(a_stall_of_the_event_loop_times_no_one_out) {
  Peer ada{io, {.tick = 5ms}};
  Peer ben{io, {.tick = 5ms}};
  ada.transport.dial(ben.key(), ben.address());
  BOOST_REQUIRE(until([&] { return ben.transport.bytes_received() > 0; }));
  std::this_thread::sleep_for(300ms);
  BOOST_REQUIRE(until([&] { return !ben.opened.empty() || !ada.failures.empty(); }));
  BOOST_TEST(ada.failures.empty());
}

BOOST_AUTO_TEST_CASE(a_port_in_use_is_an_error_and_is_free_again_right_after_a_stop) {
  Peer ada{io};
  Peer ben{io};
  connect(ada, ben);
  BOOST_CHECK_EXCEPTION((Peer{io, patient(), ben.address()}), Error, [&](const Error& error) {
    return error.code() == "cannot_listen" && mentions(error.what(), ben.address()) &&
           mentions(error.what(), "choose another");
  });
  ben.transport.stop();
  BOOST_REQUIRE(until([&] { return !ada.closed.empty(); }));
  Peer again{io, patient(), ben.address()};
  connect(ada, again);
}

BOOST_AUTO_TEST_CASE(the_ipv6_wildcard_takes_both_families,
                     *boost::unit_test::precondition([](boost::unit_test::test_unit_id) {
                       boost::asio::io_context probe;
                       return has_ipv6(probe);
                     })) {
  Peer ada{io};
  Peer ben{io, patient(), "[::]:0"};
  connect(ada, ben);
  connect(ada, ben, "[::1]:" + std::to_string(ben.transport.port()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
