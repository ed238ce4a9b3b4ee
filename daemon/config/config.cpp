#include "daemon/config/config.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <arpa/inet.h>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "daemon/config/config_reader.hpp"
#include "net/transport/address.hpp"

namespace soden {
namespace {

constexpr std::string_view config_template =
    R"(# Settings of a soden node. After a change to [policy], [guards], [audit], [retention] or [notice],
# run `soden policy reload`. After any other, restart the node.
# Those that belong to no [section] must stay above the first one.

name = "{name}"

# Where to accept links from other members. Without it the node only dials out.
{listen}

# The address that other members dial, if that is not `listen`.
{advertise}

# The card of this lender's own node, if this one is a read-only follower of it.
{follow}

# A lender is stale once its latest heartbeat is older than `epsilon`. In "async" mode answers
# name the stale lenders. In "sync" mode `clear` also becomes `unknown` while any is stale.
# mode = "async"
# epsilon = "5m"

# Whether this lender's list is guarded from its first listing: members can then ask about one identifier
# at a time, within a quota, and cannot read it. `soden guard on` and `off` change a list that exists.
{guarded}

# How many guarded lists may be out of reach or out of quota before `clear` becomes `unknown`.
# max_unasked = 0

# How many threads answer checks, on each socket.
# threads = 1

# Only the node's user can use its sockets, unless a group is named here.
# The group's scope is "check", "write", "admin", or finer ones such as "check,events".
# socket_group = "soden"
# socket_group_scope = "write"

# Apps on other machines, each with a token from `soden token create`.
# An address beyond loopback needs the certificate and its key.
# [tcp]
# http = "127.0.0.1:7480"
# redis = "127.0.0.1:7479"
# certificate = "/etc/soden/chain.pem"
# key = "/etc/soden/key.pem"

# Keys that apps already use in Redis, and the kind of identifier that each holds.
# [redis.aliases]
# "blacklist:phones" = "phone"

# What any one member may make this node hold or do.
[limits]
# listings = {listings}
# updates_per_second = {updates_per_second}

# With this section, an import that has no saved source stops where one that has would. With `surge`,
# the listings of a lender whose list grows by more in a day give at most `review` until `soden accept`.
# [guards]
# max_growth = "20%"
# max_removal = "10%"
# max_rejected = "1%"
# surge = "20%"

# Whether every check is recorded in the audit chain, as changes always are.
# [audit]
# checks = false

# How long recorded checks, events and the audit chain are kept. One that is not set is kept for good.
# [retention]
# checks = "730d"
# events = "365d"
# audit = "1825d"

# How matches become decisions. This is the default.
# {policy}
# Cards trusted as the way into the consortium. `soden join` adds to them.
)";

std::string checked_name(const std::string& name) {
  if (!is_member_name(name)) {
    refuse_setting("the name is not allowed",
                   "use 1 to 40 ASCII letters, digits, `.`, `_` or `-`, starting with a letter or digit");
  }
  return name;
}

std::string checked_listen(const std::string& address) {
  (void)parse_address(address);
  return address;
}

std::string checked_advertise(const std::string& address) {
  const bool is_wildcard = parse_address(address).host.find_first_not_of("0.:") == std::string::npos;
  if (is_wildcard || !is_address_text(address)) {
    refuse_setting(
        fmt::format("other members cannot dial {}", address),
        "give the HOST:PORT that reaches this node, as `advertise` in soden.toml or `init --advertise`");
  }
  return address;
}

bool is_loopback(const Address& address) {
  in_addr numeric{};
  return address.host == "localhost" || address.host == "::1" ||
         (::inet_pton(AF_INET, address.host.c_str(), &numeric) == 1 && address.host.starts_with("127."));
}

Card followed_card(const std::string& text) {
  Card card = Card::read(text);
  if (!card.pin || card.holder.address.empty()) {
    refuse_setting(fmt::format("{} is not yet a member, or only dials out", card.holder.name),
                   "follow a member's node that has `listen` set, by the card that it prints now");
  }
  return card;
}

std::string one_line(std::string card) {
  std::erase_if(card, [](unsigned char c) { return c <= ' '; });
  return card;
}

Duration epsilon_in(const toml::node& value) {
  const auto duration = parse_duration(value.is_number() ? fmt::format("{}", value.value_or(-1.0))
                                                         : value.value_or(std::string{}));
  if (!duration || *duration == Duration::zero()) {
    refuse_setting("epsilon must be a time above zero",
                   R"(write it like "30s", "5m" or "2h", or in seconds)");
  }
  return *duration;
}

double percent_in(const toml::node& value) {
  // A bare 0.2 could mean either a fifth or a five-hundredth.
  const auto percent = risk::parse_percent(value.is_integer() ? std::to_string(value.value_or(std::int64_t{}))
                                                              : value.value_or(std::string{}));
  if (!percent) refuse_setting("the value must be a percentage", R"(write it like "20%", in double quotes)");
  return *percent;
}

[[noreturn]] void refuse_unreachable_guard() {
  refuse_setting("a guarded list is asked directly, so its node must listen and publish its address",
                 "set `listen` in soden.toml, or give `init --listen HOST:PORT`");
}

class ConfigReader {
 public:
  Settings read(const toml::table& file) {
    for (const auto& [key, value] : file) read_top(visit(key), value);
    if (const auto listen = file.find("listen"); listen != file.end() && !file.contains("advertise")) {
      visit(listen->first);
      settings_.advertise = checked_advertise(*settings_.listen);
    }
    for (const char* key : {"listen", "advertise", "guarded", "policy", "guards", "way_in"}) {
      if (!settings_.follow || !file.contains(key)) continue;
      visit(file.find(key)->first);
      refuse_setting(fmt::format("a follower has no `{}` of its own", key),
                     "delete it; a follower takes all that from the node that it follows");
    }
    if (settings_.guarded && (!settings_.listen || settings_.advertise.empty())) {
      visit(file.find("guarded")->first);
      refuse_unreachable_guard();
    }
    if (!file.contains("policy")) settings_.policy = read_policy({}, place_);
    if (!file.contains("notice")) settings_.notice = read_notice({}, place_);
    place_ = {};
    if (settings_.name.empty()) refuse_setting("the node has no name", R"(add a line like name = "my-bank")");
    return std::move(settings_);
  }

  /// The line last looked at.
  [[nodiscard]] unsigned line() const { return place_.line; }

 private:
  std::string_view visit(const toml::key& key) { return place_.visit(key); }

  void read_top(std::string_view key, const toml::node& value) {
    if (key == "name") {
      settings_.name = checked_name(text_in(value));
    } else if (key == "listen") {
      settings_.listen = checked_listen(text_in(value));
    } else if (key == "advertise") {
      const std::string address = text_in(value);
      settings_.advertise = address.empty() ? address : checked_advertise(address);
    } else if (key == "mode") {
      const auto mode = parse_mode(text_in(value));
      if (!mode) refuse_setting("there is no such mode", R"(use "async" or "sync")");
      settings_.freshness.mode = *mode;
    } else if (key == "epsilon") {
      settings_.freshness.epsilon = epsilon_in(value);
    } else if (key == "guarded") {
      settings_.guarded = flag_in(value);
    } else if (key == "max_unasked") {
      settings_.freshness.max_unasked =
          value.value_exact<std::int64_t>() == 0 ? 0 : limit_in(value, max_members);
    } else if (key == "threads") {
      settings_.threads = limit_in(value, 64);
    } else if (key == "follow") {
      settings_.follow = followed_card(text_in(value));
    } else if (key == "socket_group") {
      settings_.socket_group = text_in(value);
    } else if (key == "socket_group_scope") {
      settings_.socket_group_scope = Scopes::named(text_in(value));
    } else if (key == "tcp" && value.is_table()) {
      read_tcp(*value.as_table());
    } else if (key == "redis" && value.is_table()) {
      read_redis(*value.as_table());
    } else if (key == "limits" && value.is_table()) {
      read_limits(*value.as_table());
    } else if (key == "policy" && value.is_table()) {
      settings_.policy = read_policy(*value.as_table(), place_);
    } else if (key == "guards" && value.is_table()) {
      read_guards(*value.as_table());
    } else if (key == "audit" && value.is_table()) {
      read_audit(*value.as_table());
    } else if (key == "retention" && value.is_table()) {
      read_retention(*value.as_table());
    } else if (key == "notice" && value.is_table()) {
      settings_.notice = read_notice(*value.as_table(), place_);
    } else if (key == "way_in" && value.is_array_of_tables()) {
      for (const toml::node& entry : *value.as_array()) read_way_in(*entry.as_table());
    } else {
      refuse_setting(
          fmt::format("`{}` is not a setting", key),
          "use name, listen, advertise, follow, guarded, mode, epsilon, max_unasked, threads, socket_group, "
          "socket_group_scope, [tcp], [redis.aliases], [limits], [policy], "
          "[guards], [audit], [retention], [notice] or [[way_in]]");
    }
  }

  void read_limits(const toml::table& limits) {
    for (const auto& [key, value] : limits) {
      if (visit(key) == "listings") {
        settings_.limits.listings = limit_in(value);
      } else if (key == "updates_per_second") {
        settings_.limits.updates_per_second = limit_in(value);
      } else {
        refuse_in_section(key, "[limits]", "listings or updates_per_second");
      }
    }
  }

  void read_tcp(const toml::table& section) {
    Settings::Tcp& tcp = settings_.tcp;
    for (const auto& [key, value] : section) {
      if (visit(key) == "http" || key == "redis") {
        (key == "http" ? tcp.http : tcp.redis) = checked_listen(text_in(value));
      } else if (key == "certificate" || key == "key") {
        (key == "key" ? tcp.key : tcp.certificate) = text_in(value);
      } else {
        refuse_in_section(key, "[tcp]", "http, redis, certificate or key");
      }
    }
    place_.visit(section);
    if (tcp.certificate.empty() != tcp.key.empty())
      refuse_setting("`certificate` and `key` go together", "give both");
    for (const auto& [key, value] : section) {
      if ((visit(key) != "http" && key != "redis") || !tcp.certificate.empty() ||
          is_loopback(parse_address(text_in(value))))
        continue;
      refuse_setting("an address beyond loopback needs TLS",
                     "set `certificate` and `key` under [tcp], or listen on 127.0.0.1");
    }
  }

  void read_guards(const toml::table& section) {
    risk::Guards& guards = settings_.guards.emplace();
    for (const auto& [key, value] : section) {
      if (visit(key) == "max_growth") {
        guards.max_growth = percent_in(value);
      } else if (key == "max_removal") {
        guards.max_removal = percent_in(value);
      } else if (key == "max_rejected") {
        guards.max_rejected = percent_in(value);
      } else if (key == "surge") {
        settings_.surge = percent_in(value);
      } else {
        refuse_in_section(key, "[guards]", "max_growth, max_removal, max_rejected or surge");
      }
    }
  }

  void read_audit(const toml::table& audit) {
    for (const auto& [key, value] : audit) {
      if (visit(key) != "checks") refuse_in_section(key, "[audit]", "checks");
      settings_.audit_checks = flag_in(value);
    }
  }

  void read_retention(const toml::table& section) {
    risk::Retention& retention = settings_.retention;
    for (const auto& [key, value] : section) {
      if (visit(key) != "checks" && key != "events" && key != "audit")
        refuse_in_section(key, "[retention]", "checks, events or audit");
      auto& age = key == "checks" ? retention.checks : key == "events" ? retention.events : retention.audit;
      age = parse_age(value.value_or(std::string{}));
      if (!age) refuse_setting("that is not a time of up to 3650 days", R"(write it in days, like "730d")");
    }
  }

  void read_redis(const toml::table& redis) {
    for (const auto& [key, aliases] : redis) {
      if (visit(key) != "aliases" || !aliases.is_table())
        refuse_in_section(key, "[redis]", "[redis.aliases]");
      for (const auto& [alias, name] : *aliases.as_table()) {
        if (kind_named(visit(alias)))
          refuse_setting("a kind's own name cannot be an alias", "delete that line");
        const auto kind = kind_named(name.value_or(std::string{}));
        if (!kind) {
          refuse_setting("an alias must name a kind",
                         R"(write it like "my.key" = "phone", with )" + kinds_in_words());
        }
        settings_.redis_aliases.emplace(alias.str(), *kind);
      }
    }
  }

  void read_way_in(const toml::table& entry) {
    for (const auto& [key, value] : entry) {
      if (visit(key) != "card") refuse_in_section(key, "[[way_in]]", "card");
      Card card = Card::read(text_in(value));
      if (!card.pin) refuse_setting("the card names no consortium", "use the card of a member");
      if (!settings_.cards.empty() && card.pin->consortium != settings_.cards.front().pin->consortium) {
        refuse_setting("the cards are of different consortiums", "delete the [[way_in]] that is wrong");
      }
      settings_.cards.push_back(std::move(card));
    }
  }

  Settings settings_;
  Place place_;
};

/// All but the first line.
std::string commented_out(std::string_view lines) {
  lines.remove_suffix(1);
  std::string text = boost::replace_all_copy(std::string{lines}, "\n", "\n# ");
  return boost::replace_all_copy(text, "# \n", "#\n") + '\n';
}

std::string setting_line(std::string_view key, const std::string& value, std::string_view example) {
  return value.empty() ? fmt::format("# {} = \"{}\"", key, example) : fmt::format("{} = \"{}\"", key, value);
}

}  // namespace

Settings parse_config(std::string_view text, const std::filesystem::path& origin) {
  ConfigReader reader;
  try {
    return reader.read(toml::parse(text));
  } catch (const toml::parse_error& problem) {
    refuse_setting(
        fmt::format("{} line {}: {}", origin.string(), problem.source().begin.line, problem.description()),
        "correct that line");
  } catch (const Error& problem) {
    throw problem.within("bad_config", fmt::format("{} line {}", origin.string(), reader.line()));
  }
}

risk::Policy parse_policy(const std::string& text) {
  return parse_config("name = 'any'\n" + text, "the policy").policy;
}

std::string new_config(const std::string& name, const std::string& listen, const std::string& advertise,
                       const std::string& follow, bool guarded) {
  if (guarded && listen.empty()) refuse_unreachable_guard();
  if (!follow.empty() && !listen.empty()) refuse_setting("a follower only dials out", "leave out --listen");
  const std::string followed = follow.empty() ? "" : one_line(follow);
  if (!follow.empty()) followed_card(followed);
  if (!listen.empty()) checked_listen(listen);
  if (listen.empty() && !advertise.empty()) {
    refuse_setting("a node that does not listen has no address to advertise", "add --listen HOST:PORT");
  }
  if (!listen.empty()) checked_advertise(advertise.empty() ? listen : advertise);
  const Limits limits;
  return fmt::format(config_template, fmt::arg("name", checked_name(name)),
                     fmt::arg("listen", setting_line("listen", listen, "0.0.0.0:7400")),
                     fmt::arg("advertise", setting_line("advertise", advertise, "soden.example.com:7400")),
                     fmt::arg("follow", setting_line("follow", followed, "soden:...")),
                     fmt::arg("guarded", guarded ? "guarded = true" : "# guarded = false"),
                     fmt::arg("policy", commented_out(default_policy)), fmt::arg("listings", limits.listings),
                     fmt::arg("updates_per_second", limits.updates_per_second));
}

std::string way_in_entry(const std::string& card) {
  return fmt::format("\n[[way_in]]\ncard = \"{}\"\n", one_line(card));
}

std::optional<Duration> parse_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array<Unit, 6> units{
      {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}}};
  double number = 0;
  const auto [rest, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto* unit = std::ranges::find(units, text.substr(rest - text.data()), &Unit::first);
  if (failure != std::errc{} || unit == units.end()) return std::nullopt;
  const double milliseconds = number * unit->second;
  if (!(milliseconds >= 0 && milliseconds <= 3650 * 86400e3)) return std::nullopt;
  return Duration{std::llround(milliseconds)};
}

std::optional<Duration> parse_age(std::string_view text) {
  const auto age = text.find_last_of("dhs") == text.size() - 1 ? parse_duration(text) : std::nullopt;
  return age >= Duration{1000} ? age : std::nullopt;
}

std::optional<Mode> parse_mode(std::string_view text) {
  if (text == "async") return Mode::async;
  if (text == "sync") return Mode::sync;
  return std::nullopt;
}

}  // namespace soden
