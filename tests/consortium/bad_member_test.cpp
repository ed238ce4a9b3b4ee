#include "daemon/replica/change.hpp"
#include "net/wire.hpp"
#include "tests/consortium/consortium.hpp"
#include "tests/consortium/outsider.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(bad_member)

/// Cap'n Proto's packed form of one segment, without its shortcuts.
Bytes packed_segment(std::uint64_t declared_words, const std::vector<std::uint64_t>& words) {
  Bytes bytes;
  const auto pack = [&](std::uint64_t word) {
    bytes.push_back(0xff);
    for (int shift = 0; shift < 64; shift += 8) bytes.push_back(static_cast<std::uint8_t>(word >> shift));
    bytes.push_back(0);
  };
  pack(declared_words << 32);
  std::ranges::for_each(words, pack);
  return bytes;
}

/// Two honest nodes, and the key of a third in other hands.
struct Rogue {
  Rogue() { net.stop({3}); }

  [[nodiscard]] std::unique_ptr<Caller> call() const {
    return std::make_unique<Caller>(secrets.identity, net.address(1),
                                    secrets.roster.find_named("lender1")->key());
  }

  /// Its first update, listing the phones from 0 up to `end`.
  [[nodiscard]] Bytes listing_of(int end) const {
    Change change;
    const Day today = day_of(SystemTime{}.wall());
    for (const Mark mark : std::span{marks}.first(end)) {
      change.listed.push_back({mark, {.listed = today, .expires = today + std::chrono::days{9}}});
    }
    std::ranges::sort(change.listed, {}, &Entry::mark);
    return change.encode();
  }

  Consortium net{3};
  Secrets secrets{net[3]};
  std::vector<Mark> marks;
};

BOOST_AUTO_TEST_CASE(a_muted_lender_leaves_only_this_nodes_answers_and_is_still_relayed) {
  Consortium net{3};
  add(net[3], 0, {"--wait"});
  net.stop({2});
  net[1].must({"mute", "lender3"});
  net[1].start();
  add(net[3], 1);
  AWAIT(net.agree({1, 3}));
  BOOST_TEST(answers(net[1], 0, 2) == "0-1 clear");
  BOOST_TEST(warns(net[1], "lender3 is muted"));

  net.stop({3});
  net[2].start();
  AWAIT(answers(net[2], 0, 2) == "0-1 lender3");
  net[1].must({"unmute", "lender3"});
  BOOST_TEST(answers(net[1], 0, 2) == "0-1 lender3");
}

BOOST_AUTO_TEST_CASE(a_list_past_the_limit_stalls_alone_and_flows_once_the_limit_is_raised) {
  Consortium net{3};
  configure(net[1], "listings", "1000");
  net[1].start();
  BOOST_TEST(refusal_of(net[1].run({"import", net.list(0, 1001), "--json"})) == "limit_exceeded");
  net[3].must({"import", net.list(0, 1000), "--wait"});
  add(net[3], 1000);
  AWAIT(warns(net[1], "updates from lender3 are held up"));
  add(net[2], 1001, {"--wait"});
  BOOST_TEST(answers(net[1], 0, 1002) == "0-999 lender3, 1000 clear, 1001 lender2");
  AWAIT(answer(net[1], 1000, {{"mode", "sync"}, {"epsilon", "2s"}}) == "unknown: stale_lenders");

  configure(net[1], "listings", "");
  net[1].start();
  AWAIT(net.agree({1, 2, 3}));
  BOOST_TEST(answer(net[1], 1000) == "lender3");
}

BOOST_AUTO_TEST_CASE(a_lender_that_writes_too_fast_waits_and_holds_up_nobody_else) {
  Consortium net{3};
  configure(net[1], "updates_per_second", "1");
  net[1].start();
  AWAIT(net[1].status().at("links") == 2);
  int written = 0;
  const auto write_one = [&] { net[3].post("/v1/listings", {{"phone", nth_phone(written++)}}); };
  while (written < 300) write_one();
  AWAIT(write_one(), warns(net[1], "lender3 is writing faster than"));
  write_one();
  add(net[2], 9000, {"--wait"});
  BOOST_TEST(answer(net[1], 9000) == "lender2");
  BOOST_TEST(view(net[1], "lender3").at("listings").get<int>() < written);
}

BOOST_FIXTURE_TEST_CASE(huge_deep_and_inflating_frames_close_their_link_and_cost_no_memory, Rogue) {
  const std::uint64_t peak_before = memory_mb(net[1], "VmHWM");
  for (const std::uint32_t length : {std::uint32_t{max_frame_bytes + 1}, ~std::uint32_t{0}}) {
    const auto caller = call();
    caller->declare(length);
    BOOST_TEST(caller->receive_rest().size() <= 1U);  // Its hello.
  }

  constexpr std::uint64_t struct_of_one_pointer = std::uint64_t{1} << 48;
  const Bytes deep = packed_segment(100'000, std::vector(100'000, struct_of_one_pointer));
  // Each pair of bytes stands for 256 words of zeros: 2 GB in all.
  constexpr std::size_t pairs = 1'000'000;
  Bytes inflating = packed_segment(pairs * 256, {});
  for (std::size_t pair = 0; pair < pairs; ++pair) inflating.insert(inflating.end(), {0, 0xff});
  for (const Bytes& frame : {deep, inflating}) {
    const std::size_t refusals = times_logged(net[1], "closed the link to lender3");
    const auto caller = call();
    caller->send_frame(frame);
    BOOST_TEST(caller->receive_rest().size() <= 1U);
    BOOST_TEST(times_logged(net[1], "closed the link to lender3") == refusals + 1);
  }
  BOOST_TEST(memory_mb(net[1], "VmHWM") < peak_before + 32);
  add(net[2], 0);
  AWAIT(answer(net[1], 0) == "lender2");
}

BOOST_FIXTURE_TEST_CASE(an_update_just_over_the_size_limit_is_refused_and_one_just_under_is_shared, Rogue) {
  marks = secrets.marks(0, 200'000);
  int fitting = 170'000;
  // Entries are nearly of one size, so this closes in quickly.
  for (int attempt = 0; attempt < 3; ++attempt) {
    fitting = static_cast<int>(fitting * (max_payload_bytes - 200) / listing_of(fitting).size());
  }
  const auto push = [&](const Bytes& plain) {
    const MemberId self = secrets.roster.find_named("lender3")->id;
    const Update update =
        Update::seal({.lender = self, .seq = 1, .incarnation = 1}, plain, secrets.roster.consortium(),
                     *secrets.keyring.data_key(0), secrets.identity, system_random());
    auto caller = call();
    caller->greet(secrets.roster);
    caller->send(message::Push{{self, update.head()}, update.encoded(), {}});
    return caller;
  };

  const Bytes over = listing_of(fitting + 100);
  BOOST_TEST_REQUIRE(over.size() > max_payload_bytes);
  const auto refused = push(over);
  AWAIT(times_logged(net[1], "closed the link to lender3") == 1);
  EXPECT_JSON(view(net[1], "lender3").at("seq"), "0");

  const auto taken = push(listing_of(fitting));
  AWAIT(view(net[2], "lender3").at("listings") == fitting);
  BOOST_TEST(answer(net[2], fitting - 1) == "lender3");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
