#include <thread>

#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/guard_text.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::command {

namespace {

std::string guard_amount;

bool is_moving(const Json& guard) {
  const std::string& state = text_at(guard, "state");
  return state != "open" && state != "guarded" && (state != "awaiting_vote" || flag_at(guard, "allowed"));
}

/// Shows the move until it is over. It goes on in the daemon if this is interrupted.
Json follow_move(Remote& remote, Json guard) {
  ProgressBar bar;
  while (is_moving(guard)) {
    if (!guard.at("failure").is_null())
      throw Error{"not_ready", "the listings cannot move for now: " + text_at(guard, "failure"),
                  "the node keeps trying; see `soden guard status`"};
    if (const Json& progress = guard.at("progress"); !progress.is_null()) {
      std::string phase = text_at(progress, "phase");
      phase.front() = static_cast<char>(std::toupper(phase.front()));
      bar.show(phase, count_at(progress, "done"), std::max<std::uint64_t>(count_at(progress, "total"), 1));
    }
    std::this_thread::sleep_for(Duration{100});
    guard = remote.get("/v1/guard");
  }
  return guard;
}

int guard_on(const Arguments& arguments) {
  Remote remote{arguments};
  const Json guard = follow_move(remote, remote.post("/v1/guard/on", Json::object()));
  if (guard.contains("proposal")) {
    const Json& vote = guard["proposal"];
    print_result(
        arguments, guard,
        fmt::format("The proposal to allow guarded lists has {} of the {} votes that it needs. Other members "
                    "vote with:\n"
                    "  soden member approve {}\nThis lender's list is then guarded with no further step.\n{}",
                    vote.at("approvers").size(), count_at(vote, "needed"), text_at(vote, "proposal"),
                    warnings_in(vote)));
    return 0;
  }
  print_result(
      arguments, guard,
      fmt::format("This lender's list is guarded. A member may ask about {} a day, unless `soden guard "
                  "quota` says otherwise.\n"
                  "What was open until now stays known to any member that kept it. Take a new backup.",
                  counted(count_at(guard, "default_quota"), "identifier")));
  return 0;
}

int change_list_key(const Arguments& arguments, const std::string& route, const std::string& warning,
                    std::string_view question, std::string_view result) {
  Remote remote{arguments};
  confirm(arguments, warning, question);
  print_result(arguments, follow_move(remote, remote.post(route, with_forwarded({{"yes", true}}, arguments))),
               result);
  return 0;
}

int guard_off(const Arguments& arguments) {
  return change_list_key(arguments, "/v1/guard/off",
                         "Every member will be able to read this lender's whole list, with no quota and "
                         "unseen, and to keep what it "
                         "reads. Guarding the list again does not take that back.",
                         "Open the list?", "This lender's list is open: every member can read it.");
}

int guard_rotate(const Arguments& arguments) {
  return change_list_key(arguments, "/v1/guard/rotate",
                         "Every member will have to spend quota again on all that it has asked or watches, "
                         "and open disputes will lapse.",
                         "Move to a new key?", "This lender's list is under a new key. Take a new backup.");
}

int change_quota(const Arguments& arguments, const std::string& route) {
  const Json guard =
      Remote{arguments}.post(route, {{"name", arguments.subject}, {"identifiers", guard_amount}});
  print_result(arguments, guard, guard_in_words(guard));
  return 0;
}

int guard_quota(const Arguments& arguments) { return change_quota(arguments, "/v1/guard/quota"); }
int guard_grant(const Arguments& arguments) { return change_quota(arguments, "/v1/guard/grant"); }

int guard_status(const Arguments& arguments) {
  const Json guard = Remote{arguments}.get("/v1/guard");
  print_result(arguments, guard, guard_in_words(guard) + warnings_in(guard));
  return 0;
}

const Command guard_command{
    Heading::access, "guard", "Let members ask this lender's list within quotas, and not read it", nullptr,
    [](Syntax syntax) {
      const std::string drop_help = "Take off the list what the private index lacks, as after a lost store";
      syntax.command("status", "Show who has asked how much, and what is left with each lender",
                     guard_status);
      syntax.command("on", "Guard the list while the node serves", guard_on);
      syntax.command("off", "Let every member read the list", guard_off)
          .forward_flag("drop_lacking", drop_help);
      syntax.command("rotate", "Move the list to a new key", guard_rotate)
          .forward_flag("drop_lacking", drop_help);
      syntax.command("quota", "Set how many identifiers a member may ask about in a UTC day", guard_quota)
          .subject("NAME", "The member, or '*' for all that have no quota of their own")
          .option("N", "", guard_amount, "Identifiers a day; 0 is allowed")
          .required();
      syntax.command("grant", "Give a member a one-time amount beyond its quota", guard_grant)
          .subject("NAME", "The member")
          .option("N", "", guard_amount, "Identifiers")
          .required();
    }};

}  // namespace

}  // namespace soden::command
