// What signals cost: in time beside a guarded check, and in disk over months.

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include <fmt/format.h>

#include "simulations/bench/answers.hpp"
#include "simulations/bench/calendar.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace soden::bench {
namespace {

constexpr unsigned signalling_lenders = 5;

void await(std::string_view what, const std::function<bool()>& holds) {
  if (!test::eventually(
          [&] {
            stop_if_interrupted();
            return holds();
          },
          long_patience))
    throw Wrong{fmt::format("it never became true that {}", what)};
}

test::Json signals_at(const test::Lender& node) {
  return test::Json::parse(node.client().get("/v1/signals").body);
}

/// Calls `work` with each lender's number, all at once.
void at_every_lender(const std::function<void(unsigned)>& work) {
  std::vector<std::future<void>> running;
  for (unsigned lender = 1; lender <= signalling_lenders; ++lender)
    running.push_back(std::async(std::launch::async, work, lender));
  for (auto& one : running) one.get();
}

class SignalsRun {
 public:
  SignalsRun() {
    net_.start();
    for (unsigned lender = 1; lender <= signalling_lenders; ++lender)
      timed_import(net_[lender], write_phones(net_.file("list.csv"), {lender * 1000ULL, 1000, 1}), 1000);
    switch_signals(true);
  }

  void measure_spread() {
    print_heading("From an applied check's start until another node counts it");
    std::vector<double> times;
    BareClient applicant{net_[1].socket()};
    BareClient onlooker{net_[2].socket()};
    for (int round = 0; round < 300; ++round) {
      const std::uint64_t person = next_person_++;
      expect_count("the lenders that a stranger has applied to", lenders_in(check(onlooker, person, false)),
                   0);
      const Stopwatch watch;
      (void)check(applicant, person, true);
      while (lenders_in(check(onlooker, person, false)) == 0) {
        if (watch.seconds() > 10) throw Wrong{"an application is never counted"};
      }
      times.push_back(watch.seconds() * 1e3);
    }
    print_figure("p50", median(times), "ms");
    print_figure("p99", percentile(times, 99), "ms", against_target(percentile(times, 99), 100));
  }

  void measure_bursts() {
    print_heading("Bursts of 200 applications in a second, with open lists");
    std::vector<Sample> in_turn;
    const std::uint64_t first = next_person_.fetch_add(burst_size);
    for (unsigned lender = 1; lender <= signalling_lenders; ++lender) {
      for (const Sample& sample : burst(lender, first)) {
        if (sample.is_whole)
          expect_count("the lenders that a stacker has applied to", sample.lenders, lender - 1);
        in_turn.push_back(sample);
      }
    }
    report("Each lender in turn", in_turn);

    std::array<std::vector<Sample>, signalling_lenders> each;
    at_every_lender(
        [&](unsigned lender) { each.at(lender - 1) = burst(lender, next_person_.fetch_add(burst_size)); });
    std::vector<Sample> together;
    for (const auto& some : each) together.insert(together.end(), some.begin(), some.end());
    for (const Sample& sample : together)
      expect_count("the lenders that a stranger has applied to", sample.lenders, 0);
    report("All five at once", together);
  }

  void measure_cost() {
    print_heading("A new applicant of two identifiers, with every list guarded");
    const std::string vote = net_[1].must({"guard", "on"}).at("proposal").at("proposal");
    for (const unsigned lender : {2, 3}) net_[lender].must({"member", "approve", vote, "--yes"});
    at_every_lender([&](unsigned lender) {
      await("the vote passes", [&] { return net_[lender].must({"guard", "status"}).at("allowed") == true; });
      net_[lender].must({"guard", "on"}, long_patience);
    });
    std::array<std::vector<double>, 2> times;
    for (unsigned round = 0; round < 10; ++round) {
      const bool applied = round % 2 == 1;
      switch_signals(applied);
      BareClient client{net_[1].socket()};
      for (int person = 0; person < 100; ++person) {
        const Stopwatch watch;
        const test::Json answer = check(client, next_person_++, applied);
        times.at(round % 2).push_back(watch.seconds() * 1e3);
        if (applied) expect_count("the lenders that a stranger has applied to", lenders_in(answer), 0);
      }
    }
    const double ratio = median(times[1]) / median(times[0]);
    print_figure("Guarded check, p50", median(times[0]), "ms");
    print_figure("Applied check, p50", median(times[1]), "ms");
    print_figure("  over that", ratio, "x", against_target(ratio, 2));
  }

 private:
  static constexpr unsigned burst_size = 200;

  struct Sample {
    double milliseconds = 0;
    std::uint64_t lenders = 0;
    /// It was published, and no lender was named.
    bool is_whole = false;
  };

  void switch_signals(bool on) {
    for (unsigned lender = 1; lender <= signalling_lenders; ++lender)
      net_[lender].must({"signals", on ? "on" : "off", "--yes"});
    if (!net_.converges(long_patience)) throw Wrong{"the nodes do not converge"};
    for (unsigned lender = 1; on && lender <= signalling_lenders; ++lender) {
      await("every lender's signals are counted", [&] {
        const test::Json others = signals_at(net_[lender]).at("lenders");
        return std::ranges::all_of(others,
                                   [](const test::Json& other) { return other.at("trouble").is_null(); });
      });
    }
  }

  static test::Json check(BareClient& client, std::uint64_t person, bool applied) {
    const std::string body = fmt::format(R"({{"phone":"{}","email":"p{}@example.com","applied":{}}})",
                                         phone_of(person), person, applied);
    auto reply =
        client.ask(fmt::format("POST /v1/check HTTP/1.1\r\nHost: soden\r\nContent-Length: {}\r\n\r\n{}",
                               body.size(), body),
                   "}\n");
    test::Json answer = test::Json::parse(reply.substr(reply.find('{')));
    if (answer.value("verdict", "") != "clear") throw Wrong{"someone whom nobody lists got " + answer.dump()};
    return answer;
  }

  static std::uint64_t lenders_in(const test::Json& answer) {
    if (!answer.at("signals").at("unasked").empty()) throw Wrong{"a lender was not asked: " + answer.dump()};
    return answer["signals"].at("applied").at("lenders");
  }

  /// Each application is timed from when it was due, however busy the clients are.
  std::vector<Sample> burst(unsigned lender, std::uint64_t first) {
    std::vector<Sample> samples(burst_size);
    std::atomic<unsigned> next = 0;
    const auto start = std::chrono::steady_clock::now();
    const auto send = [&] {
      BareClient client{net_[lender].socket()};
      for (unsigned index = next++; index < burst_size; index = next++) {
        const auto due = start + index * std::chrono::microseconds{1'000'000 / burst_size};
        std::this_thread::sleep_until(due);
        const test::Json seen = check(client, first + index, true).at("signals");
        samples[index] = {
            std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - due}.count(),
            seen.at("applied").at("lenders"), seen.at("published") == true && seen.at("unasked").empty()};
      }
    };
    std::vector<std::future<void>> clients(32);
    std::ranges::generate(clients, [&] { return std::async(std::launch::async, send); });
    for (auto& client : clients) client.get();
    return samples;
  }

  static void report(std::string_view name, const std::vector<Sample>& samples) {
    std::vector<double> times(samples.size());
    std::ranges::transform(samples, times.begin(), &Sample::milliseconds);
    print_figure(fmt::format("{}, p50", name), median(times), "ms");
    print_figure("  p99", percentile(times, 99), "ms");
    print_figure("  unpublished, or with a lender named",
                 static_cast<double>(std::ranges::count(samples, false, &Sample::is_whole)),
                 fmt::format("of {}", samples.size()));
  }

  test::Testnet net_{signalling_lenders};
  std::atomic<std::uint64_t> next_person_ = 1'000'000;
};

/// The calendar moves half a day at a time. Quotas are 0, since asking takes no disk and most of the time.
class SignalMonths {
 public:
  explicit SignalMonths(std::uint64_t a_month) : per_step_{a_month / steps_a_month} {
    for (unsigned lender = 1; lender <= signalling_lenders; ++lender) calendar_.start(net_[lender]);
    if (!net_.converges(long_patience)) throw Wrong{"the nodes do not converge"};
    at_every_lender([&](unsigned lender) {
      net_[lender].must({"signals", "on", "--yes"});
      net_[lender].must({"signals", "quota", "*", "0"});
    });
  }

  void run() {
    print_heading(fmt::format("Five lenders, each with {} applications in every 30 days: the largest store",
                              per_step_ * steps_a_month));
    std::vector<double> sizes;
    for (unsigned step = 0; step < 3 * steps_a_month; ++step) {
      set_calendar(step);
      at_every_lender([&](unsigned lender) { apply(lender, step); });
      settle(step);
      if ((step + 1) % (steps_a_month / 2) != 0) continue;
      double& size = sizes.emplace_back();
      for (unsigned lender = 1; lender <= signalling_lenders; ++lender)
        size = std::max(size, disk_bytes(net_[lender].dir() / "store"));
      print_figure(fmt::format("Day {}", (step + 1) / 2), size / 1e6, "MB");
    }
    const double growth = sizes.back() / sizes.at(3);
    print_figure("Day 90 over day 60", growth, "x", against_target(growth, 1.05));
    print_figure("An application, at each node",
                 sizes.back() / static_cast<double>(signalling_lenders * per_step_ * steps_a_month), "bytes");
  }

 private:
  static constexpr unsigned steps_a_month = 60;
  static constexpr unsigned steps_a_key = 56;

  /// The extra minutes take each step's applications past 30 days together, though the calendar also runs by
  /// itself.
  void set_calendar(unsigned step) const { calendar_.set_ahead(step * std::chrono::minutes{12 * 60 + 2}); }

  void apply(unsigned lender, unsigned step) {
    constexpr std::uint64_t per_batch = 5000;
    const std::uint64_t first = (step * signalling_lenders + lender) * per_step_;
    for (std::uint64_t done = 0; done < per_step_; done += per_batch) {
      test::Json people = test::Json::array();
      for (std::uint64_t index = done; index < std::min(done + per_batch, per_step_); ++index)
        people.push_back({{"phone", phone_of(first + index)}, {"applied", true}});
      const test::Json reply = net_[lender].post("/v1/check/batch", {{"people", people}});
      if (reply.at("answers").back().at("signals").at("published") != true)
        throw Wrong{"an application was not published"};
    }
  }

  /// Waits until every node has the last 30 days and no more. Nothing is forgotten in the minutes after a
  /// change of key.
  void settle(unsigned step) {
    const bool changes_key = step > 0 && step % steps_a_key == 0;
    await("every node has the last 30 days", [&] {
      if (changes_key) {
        for (unsigned lender = 1; lender <= signalling_lenders; ++lender) {
          if (signals_at(net_[lender]).at("key") == keys_.at(lender - 1)) return false;
        }
      }
      return all_hold(per_step_ * std::min(step + 1, steps_a_month + (changes_key ? 1 : 0)));
    });
    for (unsigned lender = 1; lender <= signalling_lenders; ++lender)
      keys_.at(lender - 1) = signals_at(net_[lender]).at("key");
  }

  bool all_hold(std::uint64_t applied) {
    for (unsigned lender = 1; lender <= signalling_lenders; ++lender) {
      const test::Json status = signals_at(net_[lender]);
      const auto is_copied = [&](const test::Json& other) {
        return other.at("gives").at("applied") == applied;
      };
      if (status.at("applied") != applied || !std::ranges::all_of(status.at("lenders"), is_copied))
        return false;
    }
    return true;
  }

  std::uint64_t per_step_;
  Calendar calendar_;
  std::array<test::Json, signalling_lenders> keys_;
  test::Testnet net_{signalling_lenders};
};

}  // namespace

void run_signals(std::uint64_t /*rows*/) {
  SignalsRun run;
  run.measure_spread();
  run.measure_bursts();
  run.measure_cost();
}

void run_signal_months(std::uint64_t rows) { SignalMonths{std::min<std::uint64_t>(rows, 1'000'000)}.run(); }

}  // namespace soden::bench
