// One node under fifty lenders' lists. Fifty such daemons do not fit one machine, so the lenders' signed
// updates are made here and given to the node's replica as its gossip would give them; the real daemon then
// runs on that store.

#include <algorithm>
#include <random>

#include <fcntl.h>
#include <fmt/format.h>

#include "daemon/replica/replica.hpp"
#include "daemon/runtime/folder.hpp"
#include "daemon/store/lmdb_store.hpp"
#include "simulations/bench/answers.hpp"
#include "simulations/bench/load.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"
#include "simulations/bench/population.hpp"
#include "tests/support/harness.hpp"

namespace soden::bench {
namespace {

constexpr MemberId crowd = 50;
constexpr std::size_t listings_per_update = 100'000;

Person canonical_person(std::uint64_t person) { return {{Kind::phone, "+84" + phone_of(person).substr(1)}}; }

std::vector<Bytes> feed_of(const Replica& replica, MemberId lender, const Identity& identity, People people) {
  Batch batch{replica.finder().view()->markers};
  for (std::uint64_t index = 0; index < people.count; ++index)
    batch.add(canonical_person(people[index]), {}, 0);
  batch.sort();
  const Day today = day_of(SystemTime{}.wall());
  const Listing listing{.category = 1, .listed = today, .expires = today + std::chrono::days{1826}};

  std::vector<Bytes> feed;
  UpdateHeader header{.lender = lender, .incarnation = 1};
  Change change;
  for (const auto& run : batch.runs()) {
    for (const Claim& claim : run) {
      if (change.listed.empty() || change.listed.back().mark != claim.mark)
        change.listed.push_back({claim.mark, listing});
    }
    if (change.size() < listings_per_update && &run != &batch.runs().back()) continue;
    ++header.seq;
    const Update update =
        Update::seal(header, std::exchange(change, {}).encode(), replica.roster().consortium(),
                     *replica.keyring().data_key(0), identity, system_random());
    header.previous = update.hash();
    feed.push_back(update.encoded());
  }
  return feed;
}

class Crowd {
 public:
  explicit Crowd(std::uint64_t rows) : rows_{rows} {}

  void grow_to(MemberId goal) {
    print_heading(fmt::format("{} listings from {} lenders", goal * rows_, goal));
    const auto store = open_lmdb_store(folder_.store_folder(), StoreAccess::read_write);
    const Identity identity = folder_.identity();
    const SystemTime time;
    Replica replica{*store, identity, time, {}};
    while (replica.load_some()) continue;
    double seconds = 0;
    const MemberId first = lenders_;
    for (; lenders_ < goal; ++lenders_) {
      stop_if_interrupted();
      const Member& member = *replica.roster().find(lenders_ + 1);
      const auto feed =
          feed_of(replica, member.id, Folder{net_[member.id].dir()}.identity(), {listings(), rows_});
      const Stopwatch watch;
      for (const Bytes& encoded : feed) {
        const Update update = Update::verify(encoded, member, replica.roster());
        replica.apply({&update, 1});
      }
      while (replica.maintain()) continue;
      seconds += watch.seconds();
    }
    print_figure("taking in a list, mean since the last step", seconds / (goal - first), "s");
    time_listed_checks(replica);
  }

  /// Returns the seconds from a restart to the first answer.
  double run_daemon() {
    std::vector<double> times(7);
    std::ranges::generate(times, [&] { return restart(); });
    print_figure("restart, to the first answer", median(times), "s");
    expect_count("the number of listings", node().status().at("listings"), listings());
    const Stopwatch watch;
    restart();
    print_figure("pipelined checks as it starts to load", pipelined_rate(20'000), "/s");
    await_loaded(node());
    print_figure("restart, until filters and digests are done", watch.seconds(), "s");
    print_figure("pipelined checks after that", pipelined_rate(4'000'000), "/s");
    const double memory = anonymous_bytes(node().daemon().pid()) / static_cast<double>(listings());
    print_figure("anonymous memory, a listing", memory, "bytes", against_target(memory, 5));
    print_figure("disk, a listing", disk_bytes(folder_.path()) / static_cast<double>(listings()), "bytes");
    node().stop();
    return median(times);
  }

  void restart_from_disk() {
    const FileDescriptor file{::open((folder_.store_folder() / "data.mdb").c_str(), O_RDONLY | O_CLOEXEC)};
    ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
    const Stopwatch watch;
    print_figure("restart, with the store out of the page cache", restart(), "s");
    await_loaded(node());
    print_figure("... until filters and digests are done", watch.seconds(), "s");
  }

 private:
  [[nodiscard]] std::uint64_t listings() const { return lenders_ * rows_; }
  test::Lender& node() { return net_[1]; }

  void time_listed_checks(const Replica& replica) {
    const Day today = day_of(SystemTime{}.wall());
    std::vector<double> times;
    for (int sample = 0; sample < 200'000; ++sample) {
      const std::uint64_t number = dice_() % listings();
      const Person person = canonical_person(number);
      const Stopwatch watch;
      const Matches matches = std::move(replica.finder().find({&person, 1}, today).matches[0]);
      times.push_back(watch.seconds() * 1e6);
      if (matches.size() != 1 || matches[0].lender != fmt::format("lender{}", number / rows_ + 1))
        throw Wrong{phone_of(number) + " is not listed by its one lender"};
    }
    print_figure("a listed check in process, p50", median(times), "us", against_target(median(times), 10));
  }

  /// One in twenty is listed, and every answer is checked.
  double pipelined_rate(std::size_t count) {
    std::vector<Query> queries(count);
    for (std::size_t index = 0; index < count; ++index) {
      const bool listed = index % 20 == 0;
      queries[index] = {phone_of(listed ? dice_() % listings() : listings() + dice_() % 200'000'000), listed};
    }
    return checks_per_second(folder_.redis_socket_file(), Dialect::set,
                             make_volleys(Dialect::set, queries, std::min<std::size_t>(count, 1000)), 4);
  }

  double restart() {
    node().kill();
    const Stopwatch watch;
    node().start();
    pipelined_rate(2);
    return watch.seconds();
  }

  std::uint64_t rows_;
  MemberId lenders_ = 0;
  test::Testnet net_{crowd};
  Folder folder_{net_[1].dir()};
  std::mt19937_64 dice_{1};
};

}  // namespace

void run_scale(std::uint64_t rows) {
  Crowd lists{rows};
  lists.grow_to(crowd / 10);
  const double at_a_tenth = lists.run_daemon();
  lists.grow_to(crowd);
  const double ratio = lists.run_daemon() / at_a_tenth;
  print_figure("restart, over that at a tenth of the size", ratio, "x", against_target(ratio, 3));
  lists.restart_from_disk();
}

}  // namespace soden::bench
