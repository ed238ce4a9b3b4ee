// What guarded lists cost, beside the libsodium calls that they cannot do without.

#include <algorithm>
#include <future>
#include <thread>

#include <fmt/format.h>

#include "simulations/bench/answers.hpp"
#include "simulations/bench/curve_cost.hpp"
#include "simulations/bench/load.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace soden::bench {

namespace {

constexpr unsigned guarded_lenders = 4;
constexpr std::size_t elements_per_ask = 256;

/// lender1 asks, and its own list stays open. The other four guard theirs.
class GuardedRun {
 public:
  explicit GuardedRun(std::uint64_t rows) : rows_{rows}, small_{std::min<std::uint64_t>(rows, 20'000)} {
    net_.start();
    for (unsigned lender = 2; lender <= 5; ++lender) import(lender, {lender, small_, 20});
    converge();
  }

  void measure_checks() {
    const People asked{0, 500, 1};
    const double open = median(time_checks(asked, 8));
    print_heading(fmt::format("A check of two identifiers against {} guarded lists", guarded_lenders));
    guard_all();
    std::vector<double> times;
    std::vector<double> floors;
    for (std::uint64_t first = 0; first < asked.count; first += 20) {
      floors.push_back(CurveCost{3}.asking(2, guarded_lenders));
      std::ranges::copy(time_checks({first, 20, 1}, 1), std::back_inserter(times));
    }
    const double fresh = median(times);
    const double cached = median(time_checks(asked, 8));
    const double floor = median(floors);
    print_figure("One libsodium multiplication", CurveCost{}.multiplication() * 1e6, "us");
    print_figure("Its libsodium calls, end to end", floor * 1e3, "ms");
    print_figure("New applicant, p50", fresh * 1e3, "ms", against_target(fresh * 1e3, 10));
    print_figure("  over those calls", fresh / floor, "x", against_target(fresh / floor, 1.3));
    print_figure("Open lists, p50", open * 1e6, "us");
    print_figure("Cached, p50", cached * 1e6, "us");
    print_figure("  over open lists", cached / open, "x", against_target(cached / open, 2));
  }

  void measure_screening() {
    print_heading(fmt::format("Screening {} new people", small_));
    const People people{1000, small_, 1};
    const std::string file = write_phones(net_.file("screened.csv"), people);
    const auto batches = static_cast<double>(small_) / elements_per_ask;
    beside_live_checks(
        [&](const CurveCost& cost) { return batches * cost.asking(elements_per_ask, guarded_lenders); },
        [&] {
          const test::Outcome outcome = net_[1].run({"screen", file}, {}, long_patience);
          if (outcome.exit_code != 0 || outcome.err.find(" 0 unknown") == std::string::npos)
            throw Wrong{"screen said " + outcome.err};
        });
    expect_answers(net_[1], truth_, people);
  }

  void measure_imports() {
    print_heading(fmt::format("A first import of {} rows", rows_));
    const People people{1'000'000, rows_, 3};
    const std::string file = write_phones(net_.file("list.csv"), people);
    beside_live_checks([&](const CurveCost& cost) { return static_cast<double>(rows_) * cost.own_mark(); },
                       [&] { timed_import(net_[2], file, rows_); });
    truth_.list(2, people);
    timed_import(net_[1], file, rows_);
    truth_.list(1, people);
    converge();
    expect_answers(net_[1], truth_, {people.first, 2000, 1});

    print_heading("The same file again, unchanged");
    std::array<std::vector<double>, 2> seconds;
    for (unsigned round = 0; round < 6; ++round) {
      const Stopwatch watch;
      const test::Json summary =
          net_[1 + round % 2].must({"import", "--replace", "--yes", file}, long_patience);
      seconds.at(round % 2).push_back(watch.seconds());
      expect_count("the number of rows unchanged", summary.at("unchanged"), rows_);
    }
    const double ratio = median(seconds[1]) / median(seconds[0]);
    print_figure("Open", median(seconds[0]), "s");
    print_figure("Guarded", median(seconds[1]), "s");
    print_figure("  over open", ratio, "x", against_target(ratio, 1.5));
  }

 private:
  void converge() const {
    if (!net_.converges(long_patience)) throw Wrong{"the nodes do not converge"};
  }

  void import(unsigned lender, People people) {
    timed_import(net_[lender], write_phones(net_.file("small.csv"), people), people.count);
    truth_.list(lender, people);
  }

  void guard_all() {
    const std::string vote = net_[2].must({"guard", "on"}).at("proposal").at("proposal");
    for (const unsigned lender : {3, 4}) net_[lender].must({"member", "approve", vote, "--yes"});
    for (unsigned lender = 2; lender <= 5; ++lender) {
      if (!test::eventually([&] { return net_[lender].must({"guard", "status"}).at("allowed") == true; }))
        throw Wrong{"the vote does not pass"};
      net_[lender].must({"guard", "on"}, long_patience);
      net_[lender].must({"guard", "quota", "lender1", "10000000"});
    }
    converge();
  }

  double time_check(BareClient& client, std::uint64_t person) const {
    const std::string body =
        fmt::format(R"({{"phone":"{}","email":"p{}@example.com"}})", phone_of(person), person);
    const std::string request = fmt::format(
        "POST /v1/check HTTP/1.1\r\nHost: soden\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
    const Stopwatch watch;
    const std::string_view reply = client.ask(request, "}\n");
    const double seconds = watch.seconds();
    expect_answer(reply.substr(reply.find('{')), truth_, person);
    return seconds;
  }

  std::vector<double> time_checks(People people, unsigned rounds) {
    BareClient client{net_[1].socket()};
    std::vector<double> times;
    times.reserve(rounds * people.count);
    for (std::uint64_t index = 0; index < rounds * people.count; ++index)
      times.push_back(time_check(client, people[index % people.count]));
    return times;
  }

  /// Times `job` while new applicants come ten times a second. The floor has their arithmetic too. A
  /// machine's speed wanders, so the floor is the mean of samples taken throughout.
  void beside_live_checks(const std::function<double(const CurveCost&)>& work_of,
                          const std::function<void()>& job) {
    std::vector<CurveCost> costs;
    BareClient client{net_[1].socket()};
    auto running = std::async(std::launch::async, [&] {
      const Stopwatch watch;
      job();
      return watch.seconds();
    });
    std::vector<double> times;
    do {
      times.push_back(time_check(client, next_applicant_++));
      if (times.size() % 20 == 1) costs.emplace_back(3);
    } while (running.wait_for(std::chrono::milliseconds{100}) != std::future_status::ready);
    const double seconds = running.get();
    double work = 0;
    for (const CurveCost& cost : costs)
      work += work_of(cost) + static_cast<double>(times.size()) * cost.asking(2, guarded_lenders);
    const double floor = work / static_cast<double>(costs.size()) / std::thread::hardware_concurrency();
    const double p99 = percentile(times, 99) * 1e3;
    print_figure("Its libsodium calls, on all cores", floor, "s");
    print_figure("soden", seconds, "s");
    print_figure("  over those calls", seconds / floor, "x", against_target(seconds / floor, 1.3));
    print_figure(fmt::format("Live checks meanwhile, p99 of {}", times.size()), p99, "ms",
                 against_target(p99, 50));
  }

  std::uint64_t rows_;
  std::uint64_t small_;
  test::Testnet net_{1 + guarded_lenders};
  Truth truth_;
  std::uint64_t next_applicant_ = 400'000'000;
};

/// One open list at a lone node of each program, in turns.
void race_open_lists(const std::string& baseline, std::uint64_t rows) {
  print_heading("With no guarded list, beside " + baseline);
  const test::TempDir folder;
  const People people{0, std::min<std::uint64_t>(rows, 1'000'000), 20};
  const std::string file = write_phones(folder / "list.csv", people);
  std::array nodes{test::Lender{folder / "this"}, test::Lender{folder / "baseline"}};
  nodes[1].program = baseline;
  for (test::Lender& node : nodes) {
    node.must({"init", "--name", "lender1", "--found", "race", "--region", "VN"});
    node.start();
    timed_import(node, file, people.count);
  }
  std::vector<Query> queries(50'000);
  for (std::uint64_t person = 0; person < queries.size(); ++person)
    queries[person] = {phone_of(person), people.contains(person)};
  const auto race = [&](std::string_view name, const std::function<double(const test::Lender&)>& speed_of) {
    std::vector<double> ratios(11);
    std::ranges::generate(ratios, [&] { return speed_of(nodes[0]) / speed_of(nodes[1]); });
    print_figure(name, median(ratios), "x", "this program's speed over the baseline's");
  };
  const auto pipelined = make_volleys(Dialect::set, queries, 1000);
  const auto single = make_volleys(Dialect::http, {queries.begin(), queries.begin() + 10'000}, 1);
  race("Pipelined checks", [&](const test::Lender& node) {
    return checks_per_second(node.dir() / "resp.sock", Dialect::set, pipelined, 4);
  });
  race("HTTP checks",
       [&](const test::Lender& node) { return checks_per_second(node.socket(), Dialect::http, single, 50); });
  race("An unchanged nightly file", [&](const test::Lender& node) {
    const Stopwatch watch;
    expect_count("the number of rows unchanged",
                 node.must({"import", "--replace", file}, long_patience).at("unchanged"), people.count);
    return 1 / watch.seconds();
  });
}

}  // namespace

void run_guarded(std::uint64_t rows, const std::string& baseline) {
  if (!baseline.empty()) race_open_lists(baseline, rows);
  GuardedRun run{rows};
  run.measure_checks();
  run.measure_screening();
  run.measure_imports();
}

}  // namespace soden::bench
