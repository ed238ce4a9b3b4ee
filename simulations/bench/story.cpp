#include <algorithm>
#include <future>
#include <optional>

#include <fmt/format.h>

#include "simulations/bench/answers.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"
#include "simulations/bench/redis.hpp"

namespace soden::bench {
namespace {

using Numbers = std::vector<unsigned>;

constexpr unsigned lender_count = 5;
const Numbers everyone{1, 2, 3, 4, 5};

class Story {
 public:
  explicit Story(std::uint64_t rows) : rows_{rows} {}

  void run() {
    for (const unsigned lender : everyone) write_phones(file_of(lender), list_of(lender));
    if (Redis::is_installed()) redis_.emplace();
    import_alone();
    import_together();
    weigh();
    check_everywhere();
    time_checks();
    redis_.reset();
    withdraw();
    lose_two_nodes();
    restart();
  }

 private:
  /// Each list shares its last fiftieth with the next.
  [[nodiscard]] std::uint64_t overlap() const { return rows_ / 50; }
  [[nodiscard]] People list_of(unsigned lender) const { return {(lender - 1) * (rows_ - overlap()), rows_}; }
  [[nodiscard]] std::uint64_t listed_people() const { return list_of(lender_count).first + rows_; }
  [[nodiscard]] std::string file_of(unsigned lender) const { return files_ / fmt::format("{}.csv", lender); }
  test::Lender& node(unsigned lender) { return (*net_)[lender]; }

  void start_afresh() {
    net_.emplace(lender_count);
    net_->start();
    listings_ = 0;
  }

  /// Returns the seconds until these nodes had one clock and hash, and as many listings as they should.
  double await_agreement(const Numbers& lenders) {
    std::vector<const test::Lender*> nodes;
    for (const unsigned lender : lenders) nodes.push_back(&node(lender));
    const Stopwatch watch;
    const auto agreed = [&] {
      stop_if_interrupted();
      return test::agree(nodes);
    };
    if (!test::eventually(agreed, long_patience)) throw Wrong{"the nodes do not converge"};
    const double seconds = watch.seconds();
    for (const auto* one : nodes)
      expect_count("the number of listings", one->status().at("listings"), listings_);
    return seconds;
  }

  void expect_at(const Numbers& lenders, People people) {
    std::vector<std::future<void>> askers;
    for (const unsigned lender : lenders) {
      askers.push_back(
          std::async(std::launch::async, [=, this] { expect_answers(node(lender), truth_, people); }));
    }
    for (auto& asker : askers) asker.get();
  }

  void import_alone() {
    print_heading(fmt::format("One lender imports {} rows, with four more nodes up", rows_));
    start_afresh();
    const double seconds = timed_import(node(1), file_of(1), rows_);
    listings_ = rows_;
    const double lag = await_agreement(everyone);
    print_figure("import, durable and signed", seconds, "s", against_target(seconds, 15));
    print_figure("then until all five agree", lag, "s");
    net_.reset();
    if (!redis_) return (void)std::puts("  redis-server is not installed, so there is no peer in this run");
    const double peer = redis_->add_by_pipe(list_of(1));
    expect_count("the size of Redis's set", redis_->size(), rows_);
    print_figure("Redis, SADD by pipe, not durable", peer, "s",
                 fmt::format("soden / Redis = {:.2f}", seconds / peer));
  }

  void import_together() {
    print_heading(fmt::format("Five lenders import {} rows each, at once", rows_));
    start_afresh();
    std::vector<pid_t> daemons;
    for (const unsigned lender : everyone) daemons.push_back(node(lender).daemon().pid());
    const PeakMemory peak{daemons};
    std::vector<std::future<double>> imports;
    for (const unsigned lender : everyone) {
      imports.push_back(std::async(std::launch::async,
                                   [=, this] { return timed_import(node(lender), file_of(lender), rows_); }));
      truth_.list(lender, list_of(lender));
      listings_ += rows_;
    }
    double slowest = 0;
    for (auto& one : imports) slowest = std::max(slowest, one.get());
    const double lag = await_agreement(everyone);
    print_figure("slowest import", slowest, "s");
    print_figure("then until all five agree", lag, "s");
    print_figure("anonymous memory of a node, peak", peak.bytes() / 1e6, "MB",
                 against_target(peak.bytes() / 1e6, 600));
  }

  void weigh() {
    if (redis_) {
      redis_->add_in_bulk({rows_, listed_people() - rows_});
      expect_count("the size of Redis's set", redis_->size(), listed_people());
    }
    double received = 0;
    double memory = 0;
    double disk = 0;
    for (const unsigned lender : everyone) {
      received += node(lender).status().at("bytes_received").get<double>();
      memory = std::max(memory, anonymous_bytes(node(lender).daemon().pid()));
      disk = std::max(disk, disk_bytes(node(lender).dir()));
    }
    const auto listings = static_cast<double>(listings_);
    print_figure("anonymous memory of a node, settled", memory / 1e6, "MB",
                 fmt::format("{:.1f} bytes a listing", memory / listings));
    if (redis_) {
      const double peer = anonymous_bytes(redis_->pid());
      print_figure("Redis, the same numbers in one set", peer / 1e6, "MB",
                   fmt::format("soden / Redis = {:.2f}", memory / peer));
    }
    const double wire = received / listings / (lender_count - 1);
    print_figure("on the wire, a listing to a node", wire, "bytes", against_target(wire, 8));
    print_figure("on disk, a listing", disk / listings, "bytes");
  }

  void check_everywhere() {
    const std::uint64_t count = rows_ / 5;
    print_heading(fmt::format("Every node is asked about {} listed numbers and as many others", count));
    const Stopwatch watch;
    // The step is rounded down, so the second sample reaches the end of the last list.
    const std::uint64_t step = listed_people() / count;
    expect_at(everyone, {0, count / 2, 2 * step});
    expect_at(everyone, {listed_people() - 1 - (count / 2 - 1) * 2 * step, count / 2, 2 * step});
    expect_at(everyone, {listed_people(), count});
    print_figure("all answers right, in", watch.seconds(), "s");
  }

  /// The two servers take turns, so that the machine's moods fall on both.
  void time_checks() {
    print_heading("One check at a time, 5% of them listed");
    const std::uint64_t per_turn = std::min<std::uint64_t>(rows_ / 50, 10'000);
    BareClient client{node(2).socket()};
    std::vector<double> ours;
    std::vector<double> theirs;
    for (std::uint64_t first = 0; first < 10 * per_turn; first += per_turn) {
      const auto person_at = [&](std::uint64_t index) {
        return index % 20 == 0 ? index * 7919 % listed_people() : population - 1 - index;
      };
      for (std::uint64_t index = first; index < first + per_turn; ++index) {
        const std::string body = fmt::format(R"({{"phone":"{}"}})", phone_of(person_at(index)));
        const std::string request = fmt::format(
            "POST /v1/check HTTP/1.1\r\nHost: soden\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
        const Stopwatch watch;
        const std::string_view reply = client.ask(request, "}\n");
        ours.push_back(watch.seconds() * 1e6);
        expect_answer(reply.substr(reply.find('{')), truth_, person_at(index));
      }
      for (std::uint64_t index = first; redis_ && index < first + per_turn; ++index) {
        const std::string phone = phone_of(person_at(index));
        const Stopwatch watch;
        const bool found = redis_->has(phone);
        theirs.push_back(watch.seconds() * 1e6);
        expect_count("Redis's answer", found, truth_.listers_of(person_at(index)) != 0);
      }
    }
    for (const int percent : {50, 99}) {
      const double time = percentile(ours, percent);
      print_figure(fmt::format("POST /v1/check, p{}", percent), time, "us",
                   percent == 99 ? against_target(time, 1000) : "");
      if (!redis_) continue;
      const double peer = percentile(theirs, percent);
      print_figure(fmt::format("Redis, SISMEMBER, p{}", percent), peer, "us",
                   fmt::format("soden / Redis = {:.2f}", time / peer));
    }
  }

  void withdraw() {
    const People gone{list_of(2).first - overlap() / 2, overlap()};
    print_heading(fmt::format("lender1 withdraws {} numbers, half of which lender2 lists too", gone.count));
    const std::string file = write_phones(files_ / "gone.csv", gone);
    const Stopwatch watch;
    expect_count("the number removed", node(1).must({"remove", "--file", file}, long_patience).at("removed"),
                 gone.count);
    truth_.withdraw(1, gone);
    listings_ -= gone.count;
    await_agreement(everyone);
    print_figure("until all five agree", watch.seconds(), "s");
    expect_at(everyone, {gone.first - gone.count, 3 * gone.count});
  }

  void lose_two_nodes() {
    const People fresh{listed_people(), overlap()};
    print_heading(
        fmt::format("Two nodes are killed; lender1 adds {} numbers, and is killed too", fresh.count));
    node(4).kill();
    node(5).kill();
    timed_import(node(1), write_phones(files_ / "fresh.csv", fresh), fresh.count);
    truth_.list(1, fresh);
    listings_ += fresh.count;
    await_agreement({1, 2, 3});
    expect_at({2, 3}, fresh);
    node(1).kill();

    const Stopwatch watch;
    node(4).start();
    node(5).start();
    await_agreement({2, 3, 4, 5});
    print_figure("the two restart in turn and catch up", watch.seconds(), "s");
    expect_at({4, 5}, {fresh.first - fresh.count, 3 * fresh.count});
  }

  void restart() {
    const Stopwatch watch;
    node(1).start();
    expect_answers(node(1), truth_, {listed_people() - 1, 1});
    print_figure("lender1, from start to first answer", watch.seconds(), "s");
    await_agreement(everyone);
  }

  std::uint64_t rows_;
  test::TempDir files_;
  std::optional<test::Testnet> net_;
  std::optional<Redis> redis_;
  Truth truth_;
  std::uint64_t listings_ = 0;
};

}  // namespace

void run_story(std::uint64_t rows) { Story{rows}.run(); }

}  // namespace soden::bench
