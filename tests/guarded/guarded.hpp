#pragma once

// The verbs of stories about guarded lists.

#include <numeric>

#include "tests/risk/helpers.hpp"

namespace soden::test {

inline Json guard_of(const Lender& lender) { return Json::parse(lender.client().get("/v1/guard").body); }

/// The line about `name` among the `askers` or the `lists` in a lender's guard status, or an empty one.
inline Json guard_line(const Lender& lender, const std::string& table, const std::string& name) {
  const Json guard = guard_of(lender);
  for (const Json& line : guard.at(table)) {
    if (line.at("name") == name) return line;
  }
  return Json::object();
}

/// What `asker` has heard that it has left with a lister, or -1.
inline int left_with(const Lender& asker, const std::string& lister) {
  const Json left = guard_line(asker, "lists", lister).value("left", Json{});
  return left.is_null() ? -1 : left.get<int>();
}

inline int asked_of(const Lender& lister, const std::string& asker) {
  return guard_line(lister, "askers", asker).at("asked");
}

/// As "lender2 quota, lender3 unreachable".
inline std::string unasked_of(const Json& reply) {
  Words lists;
  for (const Json& one : reply.at("unasked"))
    lists.push_back(one.at("lender").get<std::string>() + ' ' + one.at("why").get<std::string>());
  return fmt::format("{}", fmt::join(lists, ", "));
}

/// As "unknown (lender2 quota)", or "clear ()".
inline std::string outcome_of(const Json& reply) {
  return fmt::format("{} ({})", reply.at("verdict").get<std::string>(), unasked_of(reply));
}

inline void sit_out_midnight() {
  const WallTime now = SystemTime{}.wall();
  const auto rest_of_day = day_of(now) + std::chrono::days{1} - now;
  if (rest_of_day < patience) std::this_thread::sleep_for(rest_of_day + 1s);
}

/// A running `testnet --guarded`, in which lender1 mostly asks and lender2 lists. Quotas refill at midnight,
/// so it does not start just before.
struct Guarded : Consortium {
  explicit Guarded(std::size_t size = 2, const Words& options = {"--guarded"})
      : Consortium{(sit_out_midnight(), size), options}, members(size) {
    std::iota(members.begin(), members.end(), 1);
    if (!options.empty()) settle();
  }

  /// Waits until the members agree, no list is moving, and every lister answers.
  void settle() {
    const auto is_settled = [&](std::size_t number) {
      const Json guard = guard_of((*this)[number]);
      return (guard.at("state") == "guarded" || guard.at("state") == "open") &&
             std::ranges::all_of(guard.at("lists"), [](const Json& list) {
               return list.at("reachable") == true && !list.at("quota").is_null();
             });
    };
    AWAIT(std::ranges::all_of(members, is_settled) && agree(members) &&
          std::ranges::all_of(members, is_settled));
  }

  /// Runs `soden guard VERB` at a lender, has the others approve if that takes a vote, and settles.
  void guard(std::size_t number, const std::string& verb) {
    const Json reply = (*this)[number].must({"guard", verb, "--yes"});
    if (reply.contains("proposal")) {
      const std::string id = reply["proposal"].at("proposal");
      for (std::size_t votes = 1; votes < reply["proposal"].at("needed"); ++votes) {
        const Lender& voter = (*this)[votes < number ? votes : votes + 1];
        AWAIT(open_proposals(voter) == 1);
        voter.must({"member", "approve", id, "--yes"});
      }
    }
    settle();
  }

  /// Sets lender1's daily quota with lender2, and waits until it has heard.
  void set_quota(int identifiers) {
    (*this)[2].must({"guard", "quota", "lender1", std::to_string(identifiers)});
    AWAIT(guard_line((*this)[1], "lists", "lender2").value("quota", Json{}) == identifiers);
  }

  Lender& follower_of(std::size_t number) {
    Lender& follower = vacancy("follower");
    follower.must({"init", "--name", "follower", "--follow", (*this)[number].card()});
    (*this)[number].must({"follower", "add", follower.card(), "--yes"});
    follower.start();
    AWAIT(follower.is_ready());
    return follower;
  }

  Numbers members;
};

/// The same verbs for a consortium whose lists are all open, and which has not voted to allow any other.
struct Unguarded : Guarded {
  explicit Unguarded(std::size_t size = 2) : Guarded{size, {}} {}
};

}  // namespace soden::test
