#include "simulations/sim/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "daemon/config/config.hpp"
#include "daemon/guard/quota.hpp"
#include "keys/error.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

using Text = std::string_view;

struct Quantity {
  /// NaN if there is none, which is outside every range.
  double number = std::numeric_limits<double>::quiet_NaN();
  std::string unit;
};

Quantity quantity_in(Text text) {
  Quantity quantity;
  const char* end = text.data() + text.size();
  quantity.unit.assign(std::from_chars(text.data(), end, quantity.number).ptr, end);
  boost::trim(quantity.unit);
  return quantity;
}

double read_rate(Text text) {
  const auto [number, unit] = quantity_in(text);
  if (unit.empty() && number >= 0 && number <= 10'000) return number;
  refuse_scenario(quoted_text(text) + " is not allowed", "use a number from 0 to 10000");
}

double read_share(Text text, double most) {
  const auto [number, unit] = quantity_in(text);
  const double share = unit == "%" ? number / 100 : number;
  if ((unit.empty() || unit == "%") && share >= 0 && share <= most) return share;
  refuse_scenario(quoted_text(text) + " is not allowed",
                  fmt::format(R"(use a share from 0 to {:g}, or from "0%" to "{:g}%")", most, most * 100));
}

double read_bandwidth(Text text) {
  const auto [number, unit] = quantity_in(text);
  const double bits = number * (unit == "kbit/s" ? 1e3 : unit == "Mbit/s" ? 1e6 : unit == "Gbit/s" ? 1e9 : 0);
  if (bits >= 1e3 && bits <= 1e12) return bits / 8;
  refuse_scenario(quoted_text(text) + " is not a bandwidth from 1 kbit/s to 1000 Gbit/s",
                  R"(write it like "512 kbit/s", "100 Mbit/s" or "1 Gbit/s")");
}

/// Reports print these, so they must not be able to drive a terminal.
std::string read_prose(Text text, std::size_t most) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; };
  if (std::ranges::any_of(text, is_control)) refuse_scenario("it holds a control character", "delete that");
  if (text.size() > most) refuse_scenario(fmt::format("it is over {} bytes long", most), "shorten it");
  return boost::trim_copy(std::string{text});
}

template <typename Enum>
Enum read_enum(Text text, std::span<const Text> names) {
  return static_cast<Enum>(read_choice(text, names));
}

constexpr std::uint64_t any_number = std::numeric_limits<std::uint64_t>::max();

// clang-format off
constexpr auto settings_table = std::to_array<Setting>({
    {"name", [](Scenario& s, Text t) { s.name = read_prose(t, 100); }},
    {"description", [](Scenario& s, Text t) { s.description = read_prose(t, 4000); }},
    {"seed", [](Scenario& s, Text t) { s.seed = read_whole(t, 0, any_number); }},
    {"nodes", [](Scenario& s, Text t) { s.nodes = read_whole(t, 1, max_nodes); }},
    {"outbound_only", [](Scenario& s, Text t) { s.outbound_only = read_whole(t, 0, max_nodes - 1); }},
    {"guarded", [](Scenario& s, Text t) { s.guarded = read_whole(t, 0, max_nodes); }},
    {"signals", [](Scenario& s, Text t) { s.signals = read_whole(t, 0, max_nodes); }},
    {"categories", [](Scenario& s, Text t) { s.categories = read_whole(t, 3, 8); }},
    {"quota", [](Scenario& s, Text t) { s.quota = read_whole(t, 0, DailyQuotas::most); }},
    {"topology", [](Scenario& s, Text t) { s.topology = read_enum<Topology>(t, topology_names); }},
    {"protocol", [](Scenario& s, Text t) { s.protocol = read_enum<Protocol>(t, protocol_names); }},
    {"mode", [](Scenario& s, Text t) { s.freshness.mode = read_enum<Mode>(t, mode_names); }},
    {"epsilon", [](Scenario& s, Text t) { s.freshness.epsilon = read_duration(t, 1ms, 365 * 24h); }},
    {"warm_up", [](Scenario& s, Text t) { s.warm_up = read_duration(t, 0s, longest_run); }},
    {"duration", [](Scenario& s, Text t) { s.duration = read_duration(t, 1s, longest_run); }},
    {"patience", [](Scenario& s, Text t) { s.patience = read_duration(t, 0s, longest_run); }},

    {"link.latency", [](Scenario& s, Text t) { s.link.latency = read_duration(t, 0s, 1min); }},
    {"link.jitter", [](Scenario& s, Text t) { s.link.jitter = read_duration(t, 0s, 1min); }},
    {"link.bandwidth", [](Scenario& s, Text t) { s.link.bytes_per_second = read_bandwidth(t); }},
    {"link.loss", [](Scenario& s, Text t) { s.link.loss = read_share(t, 0.5); }},

    {"workload.writes_per_second", [](Scenario& s, Text t) { s.workload.writes_per_second = read_rate(t); }},
    {"workload.checks_per_second", [](Scenario& s, Text t) { s.workload.checks_per_second = read_rate(t); }},
    {"workload.signals_per_second", [](Scenario& s, Text t) { s.workload.signals_per_second = read_rate(t); }},
    {"workload.withdrawals", [](Scenario& s, Text t) { s.workload.withdrawals = read_share(t, 1); }},
    {"workload.mistakes", [](Scenario& s, Text t) { s.workload.mistakes = read_share(t, 1); }},
    {"workload.nightly", [](Scenario& s, Text t) { s.workload.nightly = read_share(t, 1); }},
    {"workload.short_lived", [](Scenario& s, Text t) { s.workload.short_lived = read_share(t, 1); }},
    {"workload.people", [](Scenario& s, Text t) { s.workload.people = read_whole(t, 1, 1'000'000); }},
    {"workload.people_per_check", [](Scenario& s, Text t) { s.workload.people_per_check = read_whole(t, 1, 1000); }},
    {"workload.listings", [](Scenario& s, Text t) { s.workload.listings = read_whole(t, 0, 10'000); }},
    {"workload.references", [](Scenario& s, Text t) { s.workload.references = read_share(t, 1); }},
    {"workload.writers", [](Scenario& s, Text t) { s.workload.writers = read_whole(t, 0, max_nodes); }},

    {"tuning.chords", [](Scenario& s, Text t) { s.tuning.chords = static_cast<unsigned>(read_whole(t, 0, 16)); }},
    {"tuning.graft_delay", [](Scenario& s, Text t) { s.tuning.graft_delay = read_duration(t, 1ms, 1min); }},
    {"tuning.max_push_bytes", [](Scenario& s, Text t) { s.tuning.max_push_bytes = read_whole(t, 0, 1 << 21); }},
});
// clang-format on

}  // namespace

std::span<const Setting> all_settings() { return settings_table; }

void refuse_scenario(const std::string& cause, const std::string& remedy) {
  throw Error{"bad_scenario", cause, remedy};
}

std::string quoted_text(std::string_view text) {
  constexpr std::size_t shown = 40;
  return dump(text.substr(0, shown)) + (text.size() > shown ? "..." : "");
}

std::uint64_t read_whole(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, failure] = std::from_chars(text.data(), end, number);
  if (failure == std::errc{} && rest == end && number >= least && number <= most) return number;
  refuse_scenario(quoted_text(text) + " is not allowed",
                  fmt::format("use a whole number from {} to {}", least, most));
}

Duration read_duration(std::string_view text, Duration least, Duration most) {
  const auto [number, unit] = quantity_in(text);
  const auto size = parse_duration(fmt::format("{}{}", std::abs(number), unit));
  if (!size || (unit.empty() && number != 0)) {
    refuse_scenario(quoted_text(text) + " is not a length of time",
                    R"(write it with its unit, like "50ms", "30s", "2m", "1h" or "1d")");
  }
  const Duration duration = number < 0 ? -*size : *size;
  if (duration >= least && duration <= most) return duration;
  refuse_scenario(quoted_text(text) + " is not allowed",
                  fmt::format("use a time from {} to {}", duration_text(least), duration_text(most)));
}

std::size_t read_choice(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  refuse_scenario(quoted_text(text) + " is not known", fmt::format("use one of {}", fmt::join(names, ", ")));
}

std::vector<std::string> comma_separated(std::string_view text) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, [](char c) { return c == ','; });
  for (std::string& piece : pieces) boost::trim(piece);
  return pieces;
}

}  // namespace soden::sim
