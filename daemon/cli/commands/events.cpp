#include <thread>

#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/records_text.hpp"

namespace soden::command {
namespace {

int events(const Arguments& arguments) {
  const bool follows = arguments.has("follow");
  std::string cursor = arguments.value_of("after").value_or("0");
  Remote remote{arguments};
  // Under --json they make one object, or a line each when there is no end to them.
  const bool as_one = arguments.json && !follows;
  std::uint64_t shown = 0;
  for (;;) {
    Query query{{"after", cursor}};
    if (const auto types = arguments.value_of("types")) query.emplace("types", *types);
    const Json page = remote.get("/v1/events" + encode_query(query));
    for (const Json& event : page.at("events")) {
      as_one ? print((shown == 0 ? R"({"events":[)" : ",") + dump(event))
             : print_result(arguments, event, event_in_words(event));
      ++shown;
    }
    cursor = dump(page.at("cursor"));
    if (flag_at(page, "more")) continue;
    if (!follows) break;
    std::this_thread::sleep_for(Duration{100});
  }
  if (as_one) print(fmt::format("{}],\"cursor\":{}}}\n", shown == 0 ? R"({"events":[)" : "", cursor));
  if (shown == 0) note(arguments, arguments.has("after") ? "No new events." : "No events.");
  return 0;
}

const Command events_command{
    Heading::deciding, "events", "Show what other lenders have done to watched borrowers, and alerts", events,
    [](Syntax syntax) {
      syntax.forward("after", "CURSOR", "Only the events after this one")
          .forward("types", "all|TYPE,...", "Which to show; alerts come only if asked for")
          .forward_flag("follow", "Go on printing them as they come");
    }};

}  // namespace
}  // namespace soden::command
