#include "simulations/sim/scenario_file.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "keys/descriptor.hpp"
#include "keys/error.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

constexpr std::size_t largest_scenario = 1 << 20;
constexpr std::array<std::string_view, 3> sections{"link", "workload", "tuning"};
constexpr std::array<std::string_view, 6> fault_keys{"at", "kind", "nodes", "lasts", "offset", "count"};

toml::table parse_scenario(const std::string& file) {
  std::ifstream stream{file, std::ios::binary};
  std::string text(largest_scenario + 1, '\0');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (stream) refuse_scenario(file + " is over 1 MiB", "check that it is a scenario");
  if (!stream.eof()) refuse_scenario(fmt::format("cannot read {}: {}", file, errno_text()), "check the path");
  text.resize(stream.gcount());
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& problem) {
    refuse_scenario(
        fmt::format("{} line {}: {}", file, problem.source().begin.line, problem.description()),
        R"(correct that line: a scenario is TOML in UTF-8, with words and times in quotes, like "50ms")");
  }
}

std::string scalar_text(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
  if (const auto* real = value.as_floating_point()) return fmt::format("{}", real->get());
  refuse_scenario("this kind of value is not allowed", "use a number, or text in quotes");
}

/// Reads `3`, `"1-3, 7"`, or a list of such.
std::vector<std::size_t> read_nodes(const toml::node& value) {
  std::set<std::size_t> nodes;
  const auto add = [&](const toml::node& item) {
    for (const std::string& range : comma_separated(scalar_text(item))) {
      const std::size_t dash = range.find('-', 1);
      const std::size_t first = read_whole(boost::trim_copy(range.substr(0, dash)), 1, max_nodes);
      const std::size_t last = dash == std::string::npos
                                   ? first
                                   : read_whole(boost::trim_copy(range.substr(dash + 1)), first, max_nodes);
      for (std::size_t number = first; number <= last; ++number) nodes.insert(number - 1);
    }
  };
  if (const auto* list = value.as_array()) {
    std::for_each(list->begin(), list->end(), add);
  } else {
    add(value);
  }
  if (nodes.empty()) refuse_scenario("the list is empty", R"(name nodes like 3, [1, 2] or "1-3, 7")");
  return {nodes.begin(), nodes.end()};
}

/// Says where `key` belongs if it is a setting elsewhere, and otherwise what `section` takes.
[[noreturn]] void refuse_key(std::string_view section, std::string_view key) {
  std::vector<std::string_view> known;
  for (const Setting& setting : all_settings()) {
    const std::size_t dot = setting.key.find('.');
    const std::string_view home = dot == std::string_view::npos ? "" : setting.key.substr(0, dot);
    const std::string_view name = setting.key.substr(dot + 1);
    if (home == section) known.push_back(name);
    if (name != key) continue;
    refuse_scenario(
        quoted_text(key) + " is in the wrong place",
        home.empty() ? "move it above the first [section]" : fmt::format("move it under [{}]", home));
  }
  if (section.empty()) known.insert(known.end(), {"[link]", "[workload]", "[tuning]", "[[fault]]"});
  refuse_scenario(quoted_text(key) + " is not a setting", fmt::format("use {}", fmt::join(known, ", ")));
}

const Setting* find_setting(std::string_view key) {
  const auto settings = all_settings();
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

class ScenarioReader {
 public:
  explicit ScenarioReader(std::string file) : file_{std::move(file)} {}

  Scenario read(const toml::table& document, std::span<const Override> overrides) {
    read_section("", document);
    for (const Override& given : overrides) {
      place_ = places_[given.key] = given.flag;
      find_setting(given.key)->set(scenario_, given.text);
    }
    check_fits("outbound_only", scenario_.outbound_only, scenario_.nodes - 1);
    check_fits("guarded", scenario_.guarded,
               scenario_.topology == Topology::star ? 1 : scenario_.nodes - scenario_.outbound_only);
    check_fits("signals", scenario_.signals, scenario_.nodes);
    check_fits("workload.writers", scenario_.workload.writers, scenario_.nodes);
    // Last, since a flag may have changed the nodes and the duration that faults must fit.
    if (const toml::node* faults = document.get("fault")) read_timeline(*faults);
    return std::move(scenario_);
  }

  /// What was last looked at: a line of the file, or a flag.
  [[nodiscard]] const std::string& place() const { return place_; }

 private:
  void visit(const toml::source_region& source, std::string_view key = {}) {
    place_ = fmt::format("{} line {}{}{}", file_, source.begin.line, key.empty() ? "" : ", ", key);
  }

  void read_section(std::string_view section, const toml::table& table) {
    for (const auto& [key, value] : table) {
      visit(key.source());
      if (section.empty() && key == "fault") continue;
      if (section.empty() && value.is_table() && std::ranges::count(sections, key.str()) != 0) {
        read_section(key, *value.as_table());
        continue;
      }
      const std::string path = fmt::format("{}{}{}", section, section.empty() ? "" : ".", key.str());
      const Setting* setting = find_setting(path);
      if (setting == nullptr) refuse_key(section, key);
      visit(key.source(), key);
      places_[path] = place_;
      setting->set(scenario_, scalar_text(value));
    }
  }

  void check_fits(const std::string& key, std::size_t value, std::size_t most) {
    if (value <= most) return;
    place_ = places_.at(key);
    refuse_scenario(fmt::format("{} is too many for {} nodes", value, scenario_.nodes),
                    fmt::format("use at most {}", most));
  }

  void read_timeline(const toml::node& faults) {
    visit(faults.source());
    if (!faults.is_array_of_tables())
      refuse_scenario("faults are a list", "start each with a line [[fault]]");
    using Entry = std::pair<Fault, const toml::table*>;
    std::vector<Entry> timeline;
    for (const toml::node& entry : *faults.as_array()) {
      timeline.emplace_back(read_fault(*entry.as_table()), entry.as_table());
    }
    std::ranges::stable_sort(timeline, {}, [](const Entry& entry) { return entry.first.at; });

    std::size_t nodes = scenario_.nodes;
    std::set<std::size_t> removed;
    for (auto& [fault, table] : timeline) {
      visit(table->source());
      if (fault.kind == Fault::Kind::join) nodes += fault.count;
      if (fault.kind == Fault::Kind::no_show) ++nodes;
      if (nodes > max_nodes) {
        refuse_scenario(fmt::format("this makes {} nodes", nodes), fmt::format("stay within {}", max_nodes));
      }
      if (!fault.nodes.empty() && fault.nodes.back() >= nodes) {
        visit(table->get("nodes")->source(), "nodes");
        refuse_scenario(
            fmt::format("there is no node {} at {}", fault.nodes.back() + 1, duration_text(fault.at)),
            fmt::format("use numbers from 1 to {}", nodes));
      }
      if (fault.kind == Fault::Kind::remove || fault.kind == Fault::Kind::die)
        removed.insert(fault.nodes.begin(), fault.nodes.end());
      if (removed.size() == nodes) refuse_scenario("this removes the last member", "leave at least one");
      scenario_.faults.push_back(std::move(fault));
    }
  }

  const toml::node& required(const toml::table& table, std::string_view key) {
    const toml::node* value = table.get(key);
    visit(table.source());
    if (value == nullptr) refuse_scenario(fmt::format("this fault has no `{}`", key), "add it");
    visit(value->source(), key);
    return *value;
  }

  Fault read_fault(const toml::table& table) {
    Fault fault;
    fault.kind = static_cast<Fault::Kind>(read_choice(scalar_text(required(table, "kind")), Fault::names));
    std::vector<std::string_view> taken{fault_keys.begin(), fault_keys.end()};
    std::erase_if(taken, [&](std::string_view key) { return !fault_takes(fault, key); });
    for (const auto& [key, value] : table) {
      if (fault_takes(fault, key)) continue;
      visit(key.source());
      refuse_scenario(fmt::format("`{}` takes no {}", fault.name(), quoted_text(key)),
                      fmt::format("use {}", fmt::join(taken, ", ")));
    }

    const auto text = [&](std::string_view key) { return scalar_text(required(table, key)); };
    fault.at = read_duration(text("at"), 0s, longest_run);
    if (fault.at >= scenario_.duration) {
      refuse_scenario(
          "the run is over by " + duration_text(fault.at),
          "start the fault earlier, or raise the duration of " + duration_text(scenario_.duration));
    }
    const bool joins = fault.kind == Fault::Kind::join;
    if (fault_takes(fault, "nodes")) fault.nodes = read_nodes(required(table, "nodes"));
    if (table.contains("lasts")) fault.lasts = read_duration(text("lasts"), 1ms, longest_run);
    if (table.contains("count"))
      fault.count = read_whole(text("count"), 1, joins ? max_nodes : largest_import);
    if (fault_takes(fault, "offset")) {
      constexpr Duration most = 3650 * 24h;
      fault.offset = read_duration(text("offset"), fault.kind == Fault::Kind::leap ? 1ms : -most, most);
    }
    return fault;
  }

  std::string file_;
  Scenario scenario_;
  std::string place_;
  /// Where each setting was last given.
  std::map<std::string, std::string> places_;
};

}  // namespace

Scenario load_scenario(const std::optional<std::string>& file, std::span<const Override> overrides) {
  const toml::table document = file ? parse_scenario(*file) : toml::table{};
  if (file && document.empty()) refuse_scenario(*file + " sets nothing", "leave it out to run the defaults");
  ScenarioReader reader{file.value_or("")};
  try {
    return reader.read(document, overrides);
  } catch (const Error& problem) {
    throw problem.within("bad_scenario", reader.place());
  }
}

}  // namespace soden::sim
