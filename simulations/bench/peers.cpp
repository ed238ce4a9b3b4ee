// soden beside Redis and RedisBloom. Rivals take turns, and each figure is the median of its rounds.

#include <future>
#include <map>
#include <span>

#include <fmt/format.h>

#include "simulations/bench/answers.hpp"
#include "simulations/bench/load.hpp"
#include "simulations/bench/modes.hpp"
#include "simulations/bench/redis.hpp"

namespace soden::bench {
namespace {

constexpr unsigned list_count = 5;
constexpr int slow_rounds = 3;
constexpr int quick_rounds = 7;

class Contest {
 public:
  Contest(std::uint64_t rows, std::string bloom_module)
      : rows_{rows}, bloom_module_{std::move(bloom_module)} {}

  void run() {
    for (unsigned lender = 1; lender <= list_count; ++lender) write_phones(file_of(lender), list_of(lender));
    race_imports();
    prepare_newcomer();
    fill();
    catch_up();
    restart();
    fill_peers();
    race_pipelines();
    race_round_trips();
    race_http();
    race_on_two_threads();
  }

 private:
  struct Rival {
    std::string name;
    std::filesystem::path socket;
    Dialect dialect;
    /// In place of the race's number.
    std::optional<std::size_t> connections;
  };

  [[nodiscard]] People list_of(unsigned lender) const { return {(lender - 1) * rows_, rows_}; }
  [[nodiscard]] std::uint64_t listings() const { return list_count * rows_; }
  [[nodiscard]] std::uint64_t borrowers() const { return std::max<std::uint64_t>(rows_ / 5, 1); }
  [[nodiscard]] std::string file_of(unsigned lender) const { return files_ / fmt::format("{}.csv", lender); }
  test::Lender& server() { return net_[1]; }
  std::filesystem::path our_socket() { return server().dir() / "resp.sock"; }

  /// One in twenty is among the first `listed` people. No call repeats an earlier one's, so no cache helps.
  std::vector<Query> queries(std::size_t count, std::uint64_t listed) {
    std::vector<Query> made(std::min<std::size_t>(count, rows_));
    for (Query& query : made) {
      query.listed = ++asked_ % 20 == 0;
      query.phone = phone_of(query.listed ? asked_ / 20 * 7919 % listed : population - asked_);
    }
    return made;
  }

  void await_agreement_with(const test::Lender& other) {
    if (!test::eventually([&] { return test::agree({&server(), &other}); }, long_patience)) {
      throw Wrong{"the nodes do not converge"};
    }
  }

  void race_imports() {
    print_heading(fmt::format("Importing {} rows", rows_));
    std::vector<double> ours;
    std::vector<double> theirs;
    for (int round = 0; round < slow_rounds; ++round) {
      test::Testnet alone{1};
      alone.start();
      ours.push_back(timed_import(alone[1], file_of(1), rows_));
      theirs.push_back(Redis{}.add_by_pipe(list_of(1)));
    }
    print_figure("Redis, SADD by pipe, not durable", median(theirs), "s");
    print_figure("soden, durable and signed", median(ours), "s",
                 against_least(median(theirs) / median(ours), 1.5));
  }

  /// Only the server and the lender whose turn it is are up, as if each had a core of its own.
  void fill() {
    print_heading(fmt::format("Checks on the Redis socket while a peer imports {} rows", rows_));
    server().start();
    timed_import(server(), file_of(1), rows_);
    std::vector<double> times;
    for (unsigned lender = 2; lender <= list_count; ++lender) {
      net_[lender].start();
      await_agreement_with(net_[lender]);
      const auto volleys = make_volleys(Dialect::set, queries(200'000, rows_), 1);
      std::atomic<bool> importing = true;
      auto checks = std::async(std::launch::async, [&] {
        // About 5,000 a second, which leaves the cores to the nodes.
        const auto go_on = [&](std::size_t) {
          std::this_thread::sleep_for(std::chrono::microseconds{100});
          return importing.load();
        };
        time_round_trips(our_socket(), Dialect::set, volleys, go_on, times);
      });
      try {
        timed_import(net_[lender], file_of(lender), rows_);
        await_agreement_with(net_[lender]);
      } catch (...) {
        importing = false;
        throw;
      }
      importing = false;
      checks.get();
      net_[lender].stop();
    }
    print_figure("p50", percentile(times, 50), "us");
    print_figure("p99", percentile(times, 99), "us", against_target(percentile(times, 99), 500));

    print_heading(fmt::format("A node that holds {} listings", listings()));
    expect_count("the number of listings", server().status().at("listings"), listings());
    const double memory = anonymous_bytes(server().daemon().pid()) / static_cast<double>(listings());
    const double disk = disk_bytes(server().dir()) / static_cast<double>(listings());
    print_figure("anonymous memory, a listing", memory, "bytes", against_target(memory, 5));
    print_figure("disk, a listing", disk, "bytes", against_target(disk, 40));
  }

  test::Lender& newcomer() { return net_[list_count + 1]; }

  /// Keeps two copies of the newcomer's empty store: as it is, and watching a book of which one in twenty is
  /// listed.
  void prepare_newcomer() {
    std::filesystem::copy(newcomer().dir() / "store", files_ / "plain");
    const std::string book = write_rows(
        files_ / "book.csv", "reference,phone\n", {0, borrowers()}, [&](std::string& out, std::uint64_t n) {
          out += fmt::format("LOAN-{},{}\n", n,
                             phone_of(n % 20 == 0 ? n * (listings() / borrowers()) : listings() + n));
        });
    newcomer().start();
    expect_count("the number watched", newcomer().must({"watch", book}, long_patience).at("watched"),
                 borrowers());
    newcomer().stop();
    std::filesystem::copy(newcomer().dir() / "store", files_ / "watching");
  }

  void catch_up() {
    std::map<std::string, std::vector<double>> times;
    for (int round = 0; round < slow_rounds; ++round) {
      for (const std::string start : {"plain", "watching"}) {
        std::filesystem::remove_all(newcomer().dir() / "store");
        std::filesystem::copy(files_ / start, newcomer().dir() / "store");
        ::sync();
        const Stopwatch watch;
        newcomer().start();
        await_agreement_with(newcomer());
        times[start].push_back(watch.seconds());
        expect_count("the number of events", newcomer().must({"events"}).at("events").size(),
                     start == "plain" ? 0 : (borrowers() + 19) / 20);
        newcomer().stop();
      }
    }
    const double plain = median(times["plain"]);
    const double watching = median(times["watching"]);
    print_figure("a newcomer catches up", plain, "s", against_target(plain, 20));
    print_figure(fmt::format("the same, watching {} borrowers", borrowers()), watching, "s");
    print_figure("the second over the first", watching / plain, "x", against_target(watching / plain, 1.2));
  }

  void restart() {
    const auto volleys = make_volleys(Dialect::set, queries(20, listings()), 20);
    std::vector<double> times;
    for (int round = 0; round < slow_rounds; ++round) {
      server().stop();
      const Stopwatch watch;
      server().start();
      checks_per_second(our_socket(), Dialect::set, volleys, 1);
      times.push_back(watch.seconds());
    }
    print_figure("restart, to the first answer", median(times), "s", against_target(median(times), 3));
    await_loaded(server());
  }

  void fill_peers() {
    set_.emplace();
    set_->add_in_bulk({0, listings()});
    expect_count("the size of Redis's set", set_->size(), listings());
    print_figure("Redis set, anonymous memory, a member",
                 anonymous_bytes(set_->pid()) / static_cast<double>(listings()), "bytes");
    rivals_ = {{"Redis set", set_->socket(), Dialect::set}};
    if (!bloom_module_.empty()) {
      bloom_.emplace(bloom_module_);
      bloom_->fill_bloom_filter({0, listings()});
      rivals_.push_back({"RedisBloom", bloom_->socket(), Dialect::lossy_bloom});
    }
    rivals_.push_back({"soden", our_socket(), Dialect::bloom});
  }

  /// The median rate of each, by name.
  std::map<std::string, double> race(const std::vector<Rival>& rivals, std::size_t count, std::size_t depth,
                                     std::size_t connections) {
    std::map<std::string, std::vector<double>> rates;
    for (int round = 0; round < quick_rounds; ++round) {
      const std::vector<Query> asked = queries(count, listings());
      for (const Rival& rival : rivals) {
        rates[rival.name].push_back(checks_per_second(rival.socket, rival.dialect,
                                                      make_volleys(rival.dialect, asked, depth),
                                                      rival.connections.value_or(connections)));
      }
    }
    std::map<std::string, double> medians;
    for (const auto& [name, all] : rates) medians[name] = median(all);
    return medians;
  }

  void race_pipelines() {
    print_heading("Pipelined checks, one serving thread, 4 connections 1000 deep");
    auto rates = race(rivals_, 1'000'000, 1000, 4);
    print_figure("soden", rates["soden"], "/s");
    print_figure("Redis set", rates["Redis set"], "/s",
                 against_least(rates["soden"] / rates["Redis set"], 6));
    if (!bloom_) return;
    print_figure("RedisBloom", rates["RedisBloom"], "/s",
                 against_least(rates["soden"] / rates["RedisBloom"], 5));
  }

  void race_round_trips() {
    print_heading("One check at a time on the Redis socket");
    std::map<std::string, std::map<int, std::vector<double>>> figures;
    for (int round = 0; round < 3 * quick_rounds; ++round) {
      const std::vector<Query> asked = queries(5'000, listings());
      for (const Rival& rival : rivals_) {
        std::vector<double> times;
        time_round_trips(
            rival.socket, rival.dialect, make_volleys(rival.dialect, asked, 1),
            [&](std::size_t sent) { return sent < asked.size(); }, times);
        for (const int percent : {50, 99}) figures[rival.name][percent].push_back(percentile(times, percent));
      }
    }
    for (const int percent : {50, 99}) {
      const double ours = median(figures["soden"][percent]);
      for (const Rival& rival : rivals_) {
        const double time = median(figures[rival.name][percent]);
        print_figure(fmt::format("{}, p{}", rival.name, percent), time, "us",
                     rival.name == "soden" ? "" : against_least(time / ours, 1));
      }
    }
  }

  void race_http() {
    print_heading("HTTP");
    auto single = race({rivals_.front(), {"soden", server().socket(), Dialect::http}}, 100'000, 1, 50);
    print_figure("checks, 50 keep-alive connections", single["soden"], "/s");
    print_figure("Redis set, unpipelined, 50 connections", single["Redis set"], "/s",
                 against_least(single["soden"] / single["Redis set"], 0.5));
    std::vector<Rival> rivals{rivals_.back()};
    for (const std::size_t connections : {1, 4}) {
      for (const Dialect dialect : {Dialect::http_batch, Dialect::compact_batch}) {
        const std::string_view form = dialect == Dialect::http_batch ? "full" : "compact";
        rivals.push_back({fmt::format("people, in {} batches of 1000, connections: {}", form, connections),
                          server().socket(), dialect, connections});
      }
    }
    auto rates = race(rivals, 1'000'000, 1000, 4);
    print_figure("pipelined checks", rates["soden"], "/s");
    for (const Rival& rival : std::span{rivals}.subspan(1))
      print_figure(rival.name, rates[rival.name], "/s",
                   against_least(rates[rival.name] / rates["soden"], 0.6));
  }

  void race_on_two_threads() {
    print_heading("Pipelined checks, two serving threads");
    server().stop();
    const auto config = server().dir() / "soden.toml";
    test::write_file(config, "threads = 2\n" + test::read_file(config));
    server().start();
    await_loaded(server());
    auto rates = race({rivals_.front(), rivals_.back()}, 1'000'000, 1000, 4);
    print_figure("soden", rates["soden"], "/s");
    print_figure("over the Redis set", rates["soden"] / rates["Redis set"], "x");
  }

  std::uint64_t rows_;
  std::string bloom_module_;
  test::TempDir files_;
  test::Testnet net_{list_count + 1};
  std::optional<Redis> set_;
  std::optional<Redis> bloom_;
  std::vector<Rival> rivals_;
  std::uint64_t asked_ = 0;
};

}  // namespace

void run_peers(std::uint64_t rows, const std::string& bloom_module) {
  Contest{rows, bloom_module}.run();
  race_serf();
  race_filters(list_count * rows);
}

}  // namespace soden::bench
