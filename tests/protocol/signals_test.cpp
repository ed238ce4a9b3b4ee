#include "daemon/services/signals.hpp"

#include "tests/protocol/mesh.hpp"

namespace soden::test {
namespace {

using Counts = std::vector<unsigned>;

/// The fourth node takes no part.
sim::Scenario three_of_four() { return {.nodes = 4, .signals = 3, .warm_up = 3s}; }

/// In the hour, the day, the week and 30 days, and then borrowing. No lender may be named.
Counts counts_at(Mesh& mesh, std::size_t node, sim::PersonId person) {
  const PersonSignals seen = mesh.signals_of(node, person);
  BOOST_TEST(seen.unasked.empty());
  const auto [hour, day, week, month] = seen.counts.applied;
  return {hour, day, week, month, seen.counts.borrowing};
}

std::string why_uncounted(Mesh& mesh, std::size_t node, sim::PersonId person) {
  const PersonSignals seen = mesh.signals_of(node, person);
  return seen.unasked.empty()
             ? ""
             : seen.unasked.front().lender + ' ' + std::string{name_of(seen.unasked.front().why)};
}

SignalStatus signal_status(Mesh& mesh, std::size_t node) {
  std::optional<SignalStatus> status;
  mesh[node].serve([&](Node& running) { status = running.status().signals; });
  return status.value();
}

/// In steps short enough that no node takes itself for cut off.
void pass_time(Mesh& mesh, Duration time) {
  for (; time > 0s; time -= 12h) {
    mesh.leap(std::min<Duration>(time, 12h));
    mesh.advance(3s);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(signals)

BOOST_AUTO_TEST_CASE(an_application_ages_through_each_window_and_two_keys_and_then_leaves_every_disk) {
  Mesh mesh{three_of_four()};
  pass_time(mesh, 10 * 24h);
  const std::string first_key = signal_status(mesh, 0).key;
  mesh.set_borrowing(0, 2, true);
  for (int retry = 0; retry < 2; ++retry) BOOST_TEST(mesh.signals_of(0, 1, true).is_published.value());
  mesh.advance(1s);
  BOOST_TEST(counts_at(mesh, 1, 1) == (Counts{1, 1, 1, 1, 0}));
  BOOST_TEST(counts_at(mesh, 0, 1) == (Counts{0, 0, 0, 0, 0}));
  pass_time(mesh, 1h);
  BOOST_TEST(counts_at(mesh, 1, 1) == (Counts{0, 1, 1, 1, 0}));
  pass_time(mesh, 23h);
  BOOST_TEST(counts_at(mesh, 1, 1) == (Counts{0, 0, 1, 1, 0}));
  pass_time(mesh, 28 * 24h);
  BOOST_TEST(signal_status(mesh, 0).key != first_key);
  BOOST_TEST(counts_at(mesh, 1, 1) == (Counts{0, 0, 0, 1, 0}));
  pass_time(mesh, 24h);
  BOOST_TEST(counts_at(mesh, 1, 1) == (Counts{0, 0, 0, 0, 0}));
  BOOST_TEST(counts_at(mesh, 1, 2) == (Counts{0, 0, 0, 0, 1}));
  for (std::size_t node = 0; node < 4; ++node) {
    std::size_t rows = 0;
    const auto disk = mesh[node].disk().read();
    for (const Table one : disk->tables()) {
      if (one == table::own_signals || one.kind == table::signals(0).kind)
        disk->scan(one, 0, last_key, [&](std::uint64_t, ByteView) { return ++rows > 0; });
    }
    BOOST_TEST(rows == (node == 0 ? 2 : node == 3 ? 0 : 1));
  }
}

BOOST_AUTO_TEST_CASE(a_new_key_leaves_no_gap_in_the_counts) {
  Mesh mesh{three_of_four()};
  pass_time(mesh, 28 * 24h - 3min);
  const std::string first_key = signal_status(mesh, 0).key;
  constexpr sim::PersonId people = 200;
  for (sim::PersonId person = 0; person < people; ++person) mesh.set_borrowing(0, person, true);
  // A step of the clock this small is no sign of a snapshot, so the links stay.
  for (sim::PersonId person = 0; person < people; ++person) {
    if (person % 20 == 10) mesh.leap(19s);
    mesh.count_signals(0, person, true);
    mesh.advance(150ms);
    BOOST_TEST_REQUIRE(counts_at(mesh, 1, person) == (Counts{1, 1, 1, 1, 1}));
  }
  BOOST_TEST(signal_status(mesh, 0).key != first_key);
}

BOOST_AUTO_TEST_CASE(a_lender_that_is_cut_off_or_cheats_is_named_though_its_marks_are_cached) {
  Mesh mesh{three_of_four()};
  mesh.signals_of(0, 1, true);
  mesh.advance(1s);
  BOOST_TEST(counts_at(mesh, 1, 1).front() == 1);
  mesh.suffer(Mesh::Fault::partition, {0});
  mesh.advance(6s);
  BOOST_TEST(why_uncounted(mesh, 1, 1) == "lender1 timeout");
  mesh.heal();
  mesh.advance(20s);
  BOOST_TEST(counts_at(mesh, 1, 1).front() == 1);
  mesh.suffer(Mesh::Fault::miskey, {0});
  BOOST_TEST(why_uncounted(mesh, 1, 2) == "lender1 bad_proof");
}

BOOST_AUTO_TEST_CASE(a_check_during_which_its_own_lender_stops_names_the_others) {
  Mesh mesh{three_of_four()};
  std::size_t named = 0;
  mesh.count_signals(1, 1, false, [&](const PersonSignals& seen) { named = seen.unasked.size(); });
  mesh.suffer(Mesh::Fault::signals_off, {1});
  mesh.advance(3s);
  BOOST_TEST(named == 2);
}

BOOST_AUTO_TEST_CASE(a_lender_that_has_lost_signals_says_so_for_as_long_as_they_would_count) {
  for (const auto disaster : {Mesh::Fault::restore, Mesh::Fault::lose_store, Mesh::Fault::replace_key}) {
    Mesh mesh{three_of_four()};
    mesh.signals_of(0, 1, true);
    mesh.suffer(disaster, {0});
    BOOST_TEST(mesh.converge());
    BOOST_TEST(why_uncounted(mesh, 1, 1) == "lender1 incomplete");
    BOOST_TEST(mesh.warns(0, "lost some or all of its signals"));
    mesh.signals_of(0, 2, true);
    mesh.advance(1s);
    BOOST_TEST(mesh.signals_of(1, 2).counts.applied.front() == 1);
    mesh.leap(30 * 24h);
    mesh.advance(20s);
    BOOST_TEST(why_uncounted(mesh, 1, 1) == "");
  }
}

BOOST_AUTO_TEST_CASE(a_member_that_takes_no_part_is_given_nothing_whatever_it_sends) {
  Mesh mesh{three_of_four()};
  mesh.signals_of(0, 1, true);
  const std::string key = signal_status(mesh, 0).key;
  std::vector<std::string> refusals;
  mesh[3].on_received = [&](const Frame& frame) {
    const Message message = decode_message(*frame);
    const auto* direct = std::get_if<message::Direct>(&message);
    if (direct == nullptr) return;
    const Word word = decode_word(direct->content).value();
    const auto* answer = std::get_if<Answer>(&word);
    const auto refusal = answer != nullptr
                             ? answer->refusal
                             : std::get<soden::signals::Delivery>(
                                   soden::signals::decode_step(std::get<SignalSync>(word)).value())
                                   .offer.refusal;
    refusals.emplace_back(name_of(refusal.value()));
  };
  SeededRandom random{1};
  const Ask ask{1,
                {std::stoull(key, nullptr, 16)},
                {voprf::blind(bytes_of("anyone"), voprf::random_scalar(random)).element},
                Matter::signals};
  const LinkId link = mesh[3].core().gossip().links().link_to(1)->id;
  for (const Word& word : {Word{ask}, Word{soden::signals::encode_step(soden::signals::Fetch{1})}})
    mesh[3].inject(link, Context::frame_of(message::Direct{encode_word(word)}));
  mesh.advance(1s);
  BOOST_TEST(refusals == (std::vector<std::string>{"not_sharing", "not_sharing"}));
}

BOOST_AUTO_TEST_CASE(one_that_opts_in_and_then_delivers_nothing_gets_no_answers) {
  Mesh mesh{three_of_four()};
  mesh[3].tamper = [](LinkId, const Frame& frame) -> Frame {
    const Message message = decode_message(*frame);
    const auto* direct = std::get_if<message::Direct>(&message);
    const auto word = direct != nullptr ? decode_word(direct->content) : std::nullopt;
    const auto* sync = word ? std::get_if<SignalSync>(&*word) : nullptr;
    return sync != nullptr && std::holds_alternative<soden::signals::Delivery>(
                                  soden::signals::decode_step(*sync).value())
               ? nullptr
               : frame;
  };
  mesh.suffer(Mesh::Fault::signals_on, {3});
  mesh.advance(10s);
  BOOST_TEST(why_uncounted(mesh, 3, 1) == "lender1 not_sharing");
  BOOST_TEST(why_uncounted(mesh, 0, 1) == "lender4 catching_up");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
