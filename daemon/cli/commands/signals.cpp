#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/guard_text.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden {
namespace {

std::string signal_quota;

int report_signals(const Arguments& arguments, const Json& status, const std::string& more = {}) {
  print_result(arguments, status,
               signals_in_words(status) + (status.contains("warnings") ? warnings_in(status) : "") + more);
  return 0;
}

int signals_status(const Arguments& arguments) {
  return report_signals(arguments, Remote{arguments}.get("/v1/signals"));
}

int signals_on(const Arguments& arguments) {
  Remote remote{arguments};
  confirm(arguments,
          "Each member that takes part will be able to learn, of the people whom it asks about within its "
          "quota, when they last "
          "applied here and whether they are borrowing here. It will also see how many do.",
          "Take part?");
  return report_signals(
      arguments, remote.post("/v1/signals/on", {{"yes", true}}),
      "Have your apps check applicants with `applied`, and give the policy a rule with `min_applied`.");
}

int signals_off(const Arguments& arguments) {
  Remote remote{arguments};
  confirm(
      arguments,
      "This lender's signals will be forgotten for good, and its answers will no longer have the others'.",
      "Stop taking part?");
  return report_signals(arguments, remote.post("/v1/signals/off", {{"yes", true}}));
}

int signals_quota(const Arguments& arguments) {
  return report_signals(arguments,
                        Remote{arguments}.post("/v1/signals/quota",
                                               {{"name", arguments.subject}, {"identifiers", signal_quota}}));
}

int change_borrowing(const Arguments& arguments, std::string_view route) {
  const Json person = person_of(arguments);
  const Json result = Remote{arguments}.post(route, person);
  print_result(arguments, result,
               flag_at(result, "by_book")
                   ? "This person is borrowing here for as long as they are in the watched book."
               : flag_at(result, "borrowing") ? "This person is borrowing here."
                                              : "This person is not borrowing here.");
  return 0;
}

int borrowing_set(const Arguments& arguments) { return change_borrowing(arguments, "/v1/borrowing"); }
int borrowing_clear(const Arguments& arguments) {
  return change_borrowing(arguments, "/v1/borrowing/remove");
}

int borrowing_follow(const Arguments& arguments) {
  Remote remote{arguments};
  confirm(
      arguments,
      "Everyone in the watched book will be published as borrowing here, so it should hold only open loans.",
      "Follow the book?");
  return report_signals(arguments, remote.post("/v1/borrowing/follow", Json::object()));
}

int borrowing_unfollow(const Arguments& arguments) {
  return report_signals(arguments, Remote{arguments}.post("/v1/borrowing/unfollow", Json::object()));
}

const Command signals_command{
    Heading::deciding, "signals", "Count an applicant's applications and loans at other lenders", nullptr,
    [](Syntax syntax) {
      syntax.command("status", "Show what each lender gives and takes", signals_status);
      syntax.command("on", "Take part", signals_on);
      syntax.command("off", "Stop taking part, and forget this lender's signals", signals_off);
      syntax
          .command("quota", "Set how many identifiers' signals a member may ask for in a UTC day",
                   signals_quota)
          .subject("NAME", "The member, or '*' for all that have no quota of their own")
          .option("N", "", signal_quota, "Identifiers a day; 0 is allowed")
          .required();
    }};

const Command borrowing_command{
    Heading::deciding, "borrowing", "Signal who has a loan open here", nullptr, [](Syntax syntax) {
      syntax.command("set", "Say that a person has one", borrowing_set).identifiers();
      syntax.command("clear", "Take that back", borrowing_clear).identifiers();
      syntax.command("follow", "Say it of everyone in the watched book, as that changes", borrowing_follow);
      syntax.command("unfollow", "Stop doing that", borrowing_unfollow);
    }};

}  // namespace
}  // namespace soden
