#include <random>
#include <thread>

#include <boost/asio/write.hpp>

#include "tests/transport/loopback.hpp"

namespace soden::test {

struct TwoPeers : Loopback {
  Peer ada{io};
  Peer ben{io};

  TwoPeers() { connect(ada, ben); }
};

BOOST_FIXTURE_TEST_SUITE(links, TwoPeers)

BOOST_AUTO_TEST_CASE(frames_of_every_size_arrive_whole_and_in_order_both_ways) {
  std::mt19937 random{1};
  std::vector<std::size_t> sizes{16378, 0, 1, 0, 16380, 16384, max_frame_bytes, max_frame_bytes};
  for (int i = 0; i < 300; ++i) sizes.push_back(random() % (1U << random() % 18));
  std::vector<std::string> sent;
  for (const std::size_t size : sizes) {
    std::ranges::generate(sent.emplace_back(size, '\0'), [&] { return static_cast<char>(random()); });
    ada.transport.send(ada.link(), frame_of(sent.back()));
    ben.transport.send(ben.link(), frame_of(sent.back()));
  }
  BOOST_REQUIRE(until([&] { return ada.frames.size() + ben.frames.size() == 2 * sent.size(); }));
  BOOST_TEST((ada.frames == sent && ben.frames == sent));
  BOOST_TEST(ben.progress > 0);
}

BOOST_AUTO_TEST_CASE(small_frames_sent_together_share_one_record) {
  const std::uint64_t before = ada.transport.bytes_sent();
  for (int i = 0; i < 100; ++i) ada.transport.send(ada.link(), frame_of("0123456789"));
  BOOST_REQUIRE(until([&] { return ben.frames.size() == 100; }));
  constexpr std::uint64_t record_overhead = 22;
  BOOST_TEST(ada.transport.bytes_sent() - before == 100 * (4 + 10) + record_overhead);
}

BOOST_AUTO_TEST_CASE(a_relay_sees_no_plaintext_and_no_key_and_as_many_bytes_as_were_counted) {
  Peer cy{io};
  Peer dee{io};
  tcp::acceptor relay{io, local(0)};
  cy.transport.dial(dee.key(), address_of(relay.local_endpoint().port()));
  tcp::socket near = relay.accept();
  near.non_blocking(true);
  tcp::socket far = knock(dee.transport.port());
  std::string there;
  std::string back;
  const auto pass_on = [](tcp::socket& from, tcp::socket& to, std::string& record) {
    const std::size_t seen = record.size();
    drain(from, record);
    boost::asio::write(to, boost::asio::buffer(record) + seen);
  };
  const auto relay_until = [&](const auto& events) {
    return until([&] {
      pass_on(near, far, there);
      pass_on(far, near, back);
      return !events.empty();
    });
  };
  const std::string secret = "a mark that no one on the path may see";
  BOOST_REQUIRE(relay_until(dee.opened));
  cy.transport.send(cy.link(), frame_of(secret));
  dee.transport.send(dee.link(), frame_of(secret));
  BOOST_REQUIRE(relay_until(cy.frames) && relay_until(dee.frames));

  const std::string capture = there + back;
  BOOST_TEST((cy.frames[0] == secret && dee.frames[0] == secret));
  BOOST_TEST(capture.find("soden/1") != std::string::npos);  // The hello is plain, so the search can succeed.
  for (const ByteView hidden : {bytes_of(secret), ByteView{cy.key().bytes}, ByteView{dee.key().bytes}}) {
    for (std::size_t at = 0; at + 8 <= hidden.size(); ++at) {
      BOOST_TEST(capture.find(text_of(hidden.subspan(at, 8))) == std::string::npos);
    }
  }
  BOOST_TEST((cy.transport.bytes_sent() == there.size() && dee.transport.bytes_received() == there.size()));
  BOOST_TEST((dee.transport.bytes_sent() == back.size() && cy.transport.bytes_received() == back.size()));
}

BOOST_AUTO_TEST_CASE(closing_delivers_what_is_queued_even_while_the_peer_is_sending) {
  const Frame large = frame_of(std::string(max_frame_bytes, 'x'));
  for (int i = 0; i < 5; ++i) {
    ada.transport.send(ada.link(), large);
    ben.transport.send(ben.link(), large);
  }
  ada.transport.close(ada.link());
  ada.transport.send(ada.link(), frame_of("too late"));
  BOOST_REQUIRE(until([&] { return !ben.closed.empty(); }));
  BOOST_TEST(ben.frames.size() == 5U);
  BOOST_TEST((ada.frames.empty() && ada.closed.empty() && ada.progress == 0));
}

BOOST_AUTO_TEST_CASE(no_event_follows_a_close_or_a_stop_from_within_a_handler) {
  ben.after_frame = [&](LinkId link) { ben.transport.close(link); };
  ada.after_frame = [&](LinkId) { ada.transport.stop(); };
  for (int i = 0; i < 3; ++i) {
    ada.transport.send(ada.link(), frame_of("to ben"));
    ben.transport.send(ben.link(), frame_of("to ada"));
  }
  BOOST_REQUIRE(until([&] { return !ada.frames.empty() && !ben.frames.empty(); }));
  io.run_for(20ms);
  BOOST_TEST((ada.frames.size() == 1 && ben.frames.size() == 1 && ada.closed.empty() && ben.closed.empty()));
}

BOOST_AUTO_TEST_CASE(last_words_arrive_though_a_write_to_their_sender_has_failed) {
  ada.transport.send(ada.link(), frame_of("goodbye"));
  ada.transport.stop();
  for (int i = 0; i < 3; ++i) ben.transport.send(ben.link(), frame_of(std::string(100'000, 'x')));
  BOOST_REQUIRE(until([&] { return !ben.closed.empty(); }));
  BOOST_TEST(ben.frames == std::vector<std::string>{"goodbye"});
}

BOOST_AUTO_TEST_CASE(a_queue_that_overflows_closes_its_link_however_small_the_frames) {
  for (const std::size_t size : {max_frame_bytes, std::size_t{0}}) {
    const Frame frame = frame_of(std::string(size, 'x'));
    for (std::size_t queued = 0; queued <= max_queued_bytes; queued += size + 100) {
      ada.transport.send(ada.link(), frame);
    }
    BOOST_TEST(ada.closed.empty());
    BOOST_REQUIRE(until([&] { return !ada.closed.empty(); }));
    BOOST_TEST(frame.use_count() == 1);
    BOOST_TEST(std::exchange(ada.closed, {}) == std::vector{ada.link()});
    connect(ada, ben);
  }
}

BOOST_AUTO_TEST_CASE(a_link_with_slow_frames_starves_neither_other_links_nor_writes) {
  Peer cy{io};
  connect(cy, ben);
  const LinkId to_cy = ben.link();
  ben.after_frame = [&](LinkId link) {
    if (link == to_cy) return ben.transport.send(link, frame_of(std::string(max_frame_bytes, 'x')));
    std::this_thread::sleep_for(5ms);
  };
  for (int i = 0; i < 200; ++i) ada.transport.send(ada.link(), frame_of("commit this"));
  BOOST_REQUIRE(until([&] { return !ben.frames.empty(); }));
  cy.transport.send(cy.link(), frame_of("pull"));
  BOOST_REQUIRE(until([&] { return !cy.frames.empty(); }));
  BOOST_TEST(ben.frames.size() < 50U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
