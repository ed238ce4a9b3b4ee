#include "simulations/chaos/faults.hpp"

#include <csignal>

#include "simulations/chaos/model.hpp"
#include "tests/support/rude_clients.hpp"

namespace soden::chaos {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_gap = 5s;
/// Long enough for links to time out, and well within a client's patience.
constexpr Duration longest_silence = 30s;
constexpr Duration longest_outage = 10s;

std::string drop_from(std::size_t host) { return fmt::format("ip saddr {} drop", Hosts::address(host)); }

struct Rudeness {
  std::string what;
  const char* socket;
  std::size_t connections;
  std::string bytes;
};

/// Each spends one of the budgets for clients, and completes no change.
Rudeness draw_rudeness(Random& random) {
  constexpr std::size_t megabyte = 1 << 20;
  switch (random.below(4)) {
    case 0:
      return {"half-sent checks", "soden.sock", 1100, test::post_of("/v1/check", "{", 1)};
    case 1:
      return {"half-sent batches", "soden.sock", 100,
              test::post_of("/v1/check/batch", std::string(4 * megabyte, ' '), megabyte)};
    case 2:
      return {"stalled files", "soden.sock", 6,
              test::post_of(random.below(2) == 0 ? "/v1/import" : "/v1/listings/remove/file",
                            "phone\n" + test::repeated("0900000000\n", 150'000), 1)};
    default:
      return {"unread Redis replies", "resp.sock", 30,
              test::repeated("ECHO " + std::string(60'000, 'x') + "\r\n", 250)};
  }
}

}  // namespace

void Faults::step() {
  for (std::size_t lender = 0; lender < lender_count; ++lender) {
    if (out_of_action_.contains(lender)) continue;
    if (const auto code = cluster_[lender].daemon().wait({})) {
      return record_.violation(fmt::format("{} exited by itself, with {}", lender_name(lender), *code));
    }
  }
  const auto now = std::chrono::floor<Duration>(record_.elapsed());
  end_until(std::min(now, next_at_));
  if (now < next_at_) return;
  start_one();
  next_at_ += Duration{random_.below(longest_gap.count())};
}

void Faults::end_all() { end_until(Duration::max()); }

void Faults::end_until(Duration time) {
  while (!ends_.empty() && ends_.begin()->first <= time) {
    const Fault fault = std::move(ends_.extract(ends_.begin()).mapped());
    fault.end();
    record_.tell(fmt::format("  over: {} {}", fault.kind, fault.target));
  }
}

void Faults::began(Fault fault, Duration longest) {
  record_.tell(fault.kind + ' ' + fault.target);
  record_.count("faults: " + fault.kind);
  // Short faults are the more common.
  const Duration length{random_.below(longest.count() >> random_.below(3))};
  if (fault.end) ends_.emplace(next_at_ + length, std::move(fault));
}

void Faults::start_one() {
  const std::size_t one = random_.below(lender_count);
  const std::size_t other = (one + 1 + random_.below(lender_count - 1)) % lender_count;
  switch (random_.below(14)) {
    case 0:
      return split(one, one);
    case 1:
      return split(one, other);
    case 2:
      return cut_one_way(one, other);
    case 3:
      return disturb_packets("packet loss", one,
                             fmt::format("numgen random mod 100 < {} drop", 5 + random_.below(45)));
    case 4:
      return disturb_packets("resets", one,
                             "meta l4proto tcp numgen random mod 100 < 5 reject with tcp reset");
    case 5:
      return pause(one);
    case 6:
      return fill_disk();
    case 7:
    case 8:
      return checkpoint(one);
    case 9:
      return take_down(one, /*cleanly=*/true);
    case 10:
    case 11:
      return crowd(one);
    default:
      return take_down(one, /*cleanly=*/false);
  }
}

void Faults::split(std::size_t first, std::size_t second) {
  Rules rules;
  std::vector<std::string> names;
  for (const std::size_t inside : std::set{first, second}) {
    names.push_back(lender_name(inside));
    for (std::size_t outside = 0; outside < lender_count; ++outside) {
      if (outside == first || outside == second) continue;
      rules.insert({{inside, drop_from(outside)}, {outside, drop_from(inside)}});
    }
  }
  add_rules({"partition", fmt::format("of {} from the rest", fmt::join(names, " and "))}, rules);
}

void Faults::cut_one_way(std::size_t from, std::size_t to) {
  add_rules({"one-way cut", fmt::format("from {} to {}", lender_name(from), lender_name(to))},
            {{to, drop_from(from)}});
}

void Faults::disturb_packets(const std::string& kind, std::size_t host, const std::string& rule) {
  add_rules({kind, "at " + lender_name(host)}, {{host, rule}});
}

void Faults::add_rules(Fault fault, const Rules& rules) {
  fault.end = [this, entry = rules_.insert(rules)] {
    rules_.erase(entry);
    apply_rules();
  };
  apply_rules();
  began(std::move(fault), longest_silence);
}

void Faults::apply_rules() const {
  for (std::size_t host = 0; host < lender_count; ++host) {
    std::vector<std::string> lines;
    for (const Rules& rules : rules_) {
      for (auto [rule, end] = rules.equal_range(host); rule != end; ++rule) lines.push_back(rule->second);
    }
    cluster_.hosts().filter(host, lines);
  }
}

void Faults::take_down(std::size_t lender, bool cleanly) {
  if (!out_of_action_.insert(lender).second) return;
  if (!cleanly) {
    cluster_[lender].kill();
  } else if (const int code = cluster_[lender].stop(); code != 0) {
    record_.violation(fmt::format("{} exited with {} on SIGTERM", lender_name(lender), code));
  }
  const auto restart = [this, lender] {
    cluster_.start(lender);
    out_of_action_.erase(lender);
  };
  began({cleanly ? "SIGTERM" : "SIGKILL", "to " + lender_name(lender), restart}, longest_outage);
}

void Faults::pause(std::size_t lender) {
  if (!out_of_action_.insert(lender).second) return;
  cluster_[lender].daemon().signal(SIGSTOP);
  const auto resume = [this, lender] {
    cluster_[lender].daemon().signal(SIGCONT);
    out_of_action_.erase(lender);
  };
  began({"SIGSTOP", "to " + lender_name(lender), resume}, longest_silence);
}

void Faults::fill_disk() {
  const auto& disks = cluster_.small_disks();
  const auto chosen = std::next(disks.begin(), static_cast<std::ptrdiff_t>(random_.below(disks.size())));
  if (!full_.insert(chosen->first).second) return;
  chosen->second.fill();
  const auto free = [this, chosen] {
    chosen->second.free();
    full_.erase(chosen->first);
  };
  began({"full disk", "at " + lender_name(chosen->first), free}, longest_silence);
}

// The lender's own apps go on meanwhile, and take any refusal for a violation.
void Faults::crowd(std::size_t lender) {
  const Rudeness rudeness = draw_rudeness(random_);
  if (out_of_action_.contains(lender) || !crowded_.insert(lender).second) return;
  const test::Lender& node = cluster_[lender];
  auto crowd =
      std::make_shared<test::Crowd>(node.dir() / rudeness.socket, rudeness.connections, rudeness.bytes);
  // This throws, and so ends the run, if a newcomer is kept waiting.
  const Reply reply = HttpClient{node.socket(), 3s}.post("/v1/check", R"({"phone": "0900000000"})");
  if (reply.status != 200) record_.violation(lender_name(lender) + " refused a check: " + reply.body);
  const auto disperse = [this, lender, crowd] { crowded_.erase(lender); };
  began({"rude clients", fmt::format("at {}, with {}", lender_name(lender), rudeness.what), disperse},
        longest_silence);
}

// No fault in itself, but it makes the nodes that are behind catch up by a jump.
void Faults::checkpoint(std::size_t lender) {
  if (out_of_action_.contains(lender) || full_.contains(lender)) return;
  const Reply reply = cluster_[lender].client().post("/v1/checkpoint", "{}");
  if (reply.status != 200) record_.count("checkpoints refused");
  began({"checkpoint", "by " + lender_name(lender)}, longest_gap);
}

}  // namespace soden::chaos
