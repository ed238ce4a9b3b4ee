// The [policy] section of soden.toml.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "daemon/config/config.hpp"
#include "daemon/config/config_reader.hpp"

namespace soden {

constexpr std::string_view default_policy = R"([policy]
deny = { of = ["same_person", "national_id"] }
review = { of = ["listed"] }
on_unknown = "review"

[[policy.rule]]
name = "same_person"
reason = "this person is listed for default or fraud"
category = ["default", "fraud"]
same_person = true
disputed = false
points = 100

[[policy.rule]]
name = "national_id"
reason = "this national ID is listed for default or fraud"
category = ["default", "fraud"]
kind = "national_id"
same_person = false
disputed = false
points = 100

[[policy.rule]]
name = "listed"
reason = "an identifier is listed"
points = 10
)";

namespace {

using risk::Rule;

constexpr std::size_t max_rules = 100;
constexpr std::size_t max_policy_bytes = 100'000;

/// One text, or a list of at least one.
std::vector<std::string> texts_in(const toml::node& value) {
  if (!value.is_array()) return {text_in(value)};
  std::vector<std::string> texts;
  for (const toml::node& item : *value.as_array()) texts.push_back(text_in(item));
  if (texts.empty()) refuse_setting("the list is empty", "name at least one, or delete the line");
  return texts;
}

double number_in(const toml::node& value, double least, double most) {
  const double number = value.is_number() ? value.value_or(std::nan("")) : std::nan("");
  if (!(number >= least && number <= most)) {
    refuse_setting("the number is not allowed",
                   fmt::format("use one from {} to {}, without quotes", least, most));
  }
  // As the policy's text has it, which is what followers and auditors read.
  return std::stod(fmt::format("{:.6g}", number));
}

std::chrono::days age_in(const toml::node& value) {
  const std::string text = value.value_exact<std::string>().value_or("");
  const auto age = text.ends_with('d') ? parse_duration(text) : std::nullopt;
  if (!age) refuse_setting("an age is a number of days, up to 3650", R"(write it like "365d")");
  return std::chrono::floor<std::chrono::days>(*age);
}

/// False if `key` is none of the conditions on a listing.
bool read_listing_condition(std::string_view key, const toml::node& value, const risk::Policy& policy,
                            Rule& rule) {
  if (key == "category") {
    rule.categories = texts_in(value);
    for (const std::string& category : rule.categories) {
      if (std::ranges::find(default_categories, category) != default_categories.end() ||
          std::ranges::count(policy.added_categories, category) > 0)
        continue;
      refuse_setting(
          fmt::format("`{}` is not a category", category),
          fmt::format(
              "use {}; for one that the members have added, put added_categories = [\"NAME\"] under [policy]",
              fmt::join(default_categories, ", ")));
    }
  } else if (key == "kind") {
    for (const std::string& name : texts_in(value)) {
      const auto kind = kind_named(name);
      if (!kind) refuse_setting(fmt::format("`{}` is not a kind", name), "use " + kinds_in_words());
      rule.kinds.push_back(*kind);
    }
  } else if (key == "same_person" || key == "disputed" || key == "stale") {
    (key == "stale" ? rule.stale : key == "disputed" ? rule.disputed : rule.same_person) = flag_in(value);
  } else if (key == "min_age" || key == "max_age") {
    (key == "min_age" ? rule.min_age : rule.max_age) = age_in(value);
  } else if (key == "min_amount" || key == "max_amount") {
    (key == "min_amount" ? rule.min_amount : rule.max_amount) = limit_in(value);
  } else if (key == "min_days_past_due" || key == "max_days_past_due") {
    (key == "min_days_past_due" ? rule.min_days_past_due : rule.max_days_past_due) = limit_in(value, 3650);
  } else if (key == "settled") {
    rule.settled = flag_in(value);
  } else if (key == "settled_within") {
    rule.settled_within = age_in(value);
  } else if (key == "min_lenders") {
    rule.min_lenders = limit_in(value, max_members);
  } else {
    return false;
  }
  return true;
}

std::size_t window_in(const toml::node& value) {
  const auto& windows = risk::SignalCounts::windows;
  const auto* window = std::ranges::find(windows, parse_duration(text_in(value)).value_or(Duration{}));
  if (window == windows.end())
    refuse_setting("applications are not counted over that time", R"(use "1h", "1d", "7d" or "30d")");
  return window - windows.begin();
}

void require_some_band(const Rule& rule) {
  const auto takes_some = [](std::optional<std::uint64_t> least, std::optional<std::uint64_t> most,
                             const auto& band_of) {
    for (std::optional<Band> band = band_of(1); band;
         band = band->to ? band_of(*band->to + 1) : std::nullopt) {
      if (band->is_within(least, most)) return true;
    }
    return false;
  };
  if (!takes_some(rule.min_amount, rule.max_amount,
                  [](std::uint64_t amount) {
                    return Facts{static_cast<double>(amount), 0, {}}.amount();
                  }) ||
      !takes_some(rule.min_days_past_due, rule.max_days_past_due, [](std::uint64_t days) {
        return Facts{0, days, {}}.days_past_due();
      })) {
    refuse_setting("no whole band is within its bounds, so the rule can never hold",
                   "bands of amounts begin at 100, 300, 1000, 3000 and so on, and of days at 1, 10, 31, 91, "
                   "181 and 361");
  }
}

Rule read_rule(const toml::table& given, const risk::Policy& policy, Place& place) {
  static const std::map<std::string_view, Rule::Sort> counts{
      {"min_stale_lenders", Rule::Sort::stale_lenders},
      {"min_applied", Rule::Sort::applied},
      {"min_borrowing", Rule::Sort::borrowing},
      {"min_signals_unasked", Rule::Sort::signals_unasked}};
  Rule rule;
  std::set<Rule::Sort> sorts;
  for (const auto& [key, value] : given) {
    if (place.visit(key) == "name" || key == "reason") {
      (key == "name" ? rule.name : rule.reason) = text_in(value);
    } else if (key == "points") {
      rule.points = number_in(value, -1e6, 1e6);
    } else if (const auto count = counts.find(key.str()); count != counts.end()) {
      sorts.insert(count->second);
      rule.min_lenders = limit_in(value, max_members);
    } else if (key == "min_risk") {
      sorts.insert(Rule::Sort::risk);
      rule.min_risk = number_in(value, 0, 1);
    } else if (key == "within") {
      rule.window = window_in(value);
    } else if (read_listing_condition(key.str(), value, policy, rule)) {
      sorts.insert(Rule::Sort::listings);
    } else {
      refuse_in_section(key, "a rule",
                        "name, reason, points, category, kind, same_person, disputed, stale, min_age, "
                        "max_age, min_amount, max_amount, min_days_past_due, max_days_past_due, settled, "
                        "settled_within, min_lenders, min_stale_lenders, min_risk, min_applied, within, "
                        "min_borrowing or min_signals_unasked");
    }
  }
  place.visit(given);
  if (rule.name.empty()) refuse_setting("the rule has no name", R"(add a line like name = "recent_fraud")");
  if (sorts.size() > 1) {
    refuse_setting(
        "min_risk and min_stale_lenders each take a rule of their own, as does each count of signals",
        "split the rule, and join the parts with `any = 2`");
  }
  if (!sorts.empty()) rule.sort = *sorts.begin();
  if (given.contains("within") && rule.sort != Rule::Sort::applied)
    refuse_setting("`within` is about min_applied", "add that, or use max_age for listings");
  if (rule.settled == false && rule.settled_within)
    refuse_setting("settled_within is about what is settled, so the rule can never hold",
                   "delete one of the two");
  require_some_band(rule);
  if (rule.min_age && rule.max_age && rule.min_age > rule.max_age)
    refuse_setting("min_age is above max_age, so the rule can never hold", "swap them");
  if (rule.reason.empty()) rule.reason = rule.name;
  return rule;
}

std::vector<Rule> read_rules(const toml::node& given, const risk::Policy& policy, Place& place) {
  if (!given.is_array_of_tables())
    refuse_setting("rules are a list of tables", "start each with [[policy.rule]]");
  std::vector<Rule> rules;
  for (const toml::node& entry : *given.as_array()) {
    Rule rule = read_rule(*entry.as_table(), policy, place);
    if (std::ranges::find(rules, rule.name, &Rule::name) != rules.end())
      refuse_setting(fmt::format("two rules are named `{}`", rule.name), "rename one");
    if (rules.size() == max_rules)
      refuse_setting(fmt::format("a policy can have {} rules", max_rules), "merge some");
    rules.push_back(std::move(rule));
  }
  return rules;
}

risk::Threshold read_threshold(const toml::node& given, const std::vector<Rule>& rules, Place& place) {
  constexpr const char* examples = R"(write it like { any = 2, of = ["a", "b", "c"] } or { score = 100 })";
  if (!given.is_table() || !(given.as_table()->contains("of") || given.as_table()->contains("score"))) {
    refuse_setting("it says neither which rules nor what score", examples);
  }
  risk::Threshold threshold;
  for (const auto& [key, value] : *given.as_table()) {
    if (place.visit(key) == "any") {
      threshold.any = limit_in(value, max_rules);
    } else if (key == "score") {
      // At 0 it would be reached by everyone, listed or not.
      threshold.score = number_in(value, 0.001, 1e9);
    } else if (key == "of") {
      for (const std::string& name : texts_in(value)) {
        const std::size_t rule = std::ranges::find(rules, name, &Rule::name) - rules.begin();
        if (rule == rules.size())
          refuse_setting(fmt::format("no rule is named `{}`", name), "use the name of a [[policy.rule]]");
        if (std::ranges::find(threshold.of, rule) == threshold.of.end()) threshold.of.push_back(rule);
      }
    } else {
      refuse_in_section(key, "deny or review", "any, of or score");
    }
  }
  if (const auto any = given.as_table()->find("any");
      any != given.as_table()->end() && threshold.any > threshold.of.size()) {
    place.visit(any->first);
    refuse_setting("`any` asks for more rules than `of` names, so it can never be reached", examples);
  }
  return threshold;
}

void read_policy_entry(std::string_view key, const toml::node& value, risk::Policy& policy, Place& place) {
  if (key == "deny" || key == "review") {
    (key == "deny" ? policy.deny : policy.review) = read_threshold(value, policy.rules, place);
  } else if (key == "on_unknown") {
    const std::string name = text_in(value);
    if (name != "review" && name != "deny")
      refuse_setting("an unknown applicant cannot be allowed", R"(use "review" or "deny")");
    policy.on_unknown = name == "deny" ? risk::Decision::deny : risk::Decision::review;
  } else if (key == "weights" && value.is_table()) {
    for (const auto& [lender, weight] : *value.as_table()) {
      if (!is_member_name(place.visit(lender)))
        refuse_setting("that cannot be a lender's name", "see `soden member list`");
      policy.weights.emplace(lender.str(), number_in(weight, 0, 1000));
    }
  } else if (key != "rule" && key != "added_categories") {
    refuse_in_section(key, "[policy]",
                      "deny, review, on_unknown, added_categories, [policy.weights] or [[policy.rule]]");
  }
}

}  // namespace

risk::Policy read_policy(const toml::table& given, Place& place) {
  const bool has_rules = given.contains("rule");
  if (has_rules && !given.contains("deny") && !given.contains("review")) {
    place.visit(*given.get("rule"));
    refuse_setting("the rules decide nothing",
                   R"(add a line under [policy] like deny = { of = ["NAME"] }, or review = { score = 10 })");
  }
  toml::table whole = toml::parse(default_policy);
  toml::table& effective = *whole["policy"].as_table();
  if (has_rules) {
    for (const char* key : {"rule", "deny", "review"}) effective.erase(key);
  }

  // A copy of a node forgets its line, so the file's own are the ones that are read.
  risk::Policy policy;
  if (const auto added = given.find("added_categories"); added != given.end()) {
    place.visit(added->first);
    policy.added_categories = texts_in(added->second);
  }
  if (has_rules) place.visit(given.find("rule")->first);
  policy.rules = read_rules(*(has_rules ? given : effective).get("rule"), policy, place);
  for (const auto& [key, value] : effective) read_policy_entry(key.str(), value, policy, place);
  for (const auto& [key, value] : given) {
    read_policy_entry(place.visit(key), value, policy, place);
    value.visit([&, name = key.str()](const auto& node) { effective.insert_or_assign(name, node); });
  }
  std::ostringstream text;
  text << toml::toml_formatter{whole, toml::format_flags::allow_unicode_strings |
                                          toml::format_flags::relaxed_float_precision}
       << '\n';
  policy.text = text.str();
  if (policy.text.size() > max_policy_bytes)
    refuse_setting(fmt::format("the policy is over {} bytes", max_policy_bytes), "shorten its reasons");
  return policy;
}

}  // namespace soden
