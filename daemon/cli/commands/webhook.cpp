#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/records_text.hpp"

namespace soden::command {
namespace {

std::string authority_file;

int webhook_add(const Arguments& arguments) {
  Json body = with_forwarded({{"url", arguments.subject}}, arguments);
  if (!authority_file.empty()) {
    std::string pem(48 << 10, '\0');
    pem.resize(InputFile{authority_file}.read(pem));
    if (pem.empty() || pem.size() == 48 << 10 || !std::ranges::all_of(pem, [](char c) { return c > 0; }))
      throw Error{"usage", "--ca names no small file of certificates in PEM",
                  "give the one that signed the receiver's"};
    body["ca"] = pem;
  }
  const Json webhook = Remote{arguments}.post("/v1/webhooks", body);
  print_result(arguments, webhook, text_at(webhook, "secret"));
  note(arguments,
       fmt::format(
           "This is the secret with which the receiver verifies the webhook {}. It is not shown again.",
           text_at(webhook, "id")));
  return 0;
}

int webhook_list(const Arguments& arguments) {
  const Json result = Remote{arguments}.get("/v1/webhooks");
  Rows rows{{"ID", "URL", "TYPES", "WAITING", "STATE"}};
  for (const Json& webhook : result.at("webhooks")) {
    rows.push_back({text_at(webhook, "id"), text_at(webhook, "url"), text_at(webhook, "types"),
                    grouped(count_at(webhook, "waiting")),
                    webhook.at("failure").is_null() ? "ok" : "failing: " + text_at(webhook, "failure")});
  }
  print_result(arguments, result, rows.size() > 1 ? tabulated(rows) : "There are no webhooks.");
  return 0;
}

int webhook_remove(const Arguments& arguments) {
  const Json result = Remote{arguments}.post("/v1/webhooks/remove", {{"id", arguments.subject}});
  print_result(arguments, result, fmt::format("The webhook {} gets no more events.", text_at(result, "id")));
  return 0;
}

int webhook_test(const Arguments& arguments) {
  const Json result = Remote{arguments}.post("/v1/webhooks/test", {{"id", arguments.subject}});
  print_result(arguments, result,
               fmt::format("The receiver took the test, with {}.", count_at(result, "status")));
  return 0;
}

const Command webhook_command{
    Heading::access, "webhook", "Have events and alerts posted to your own systems", nullptr,
    [](Syntax syntax) {
      constexpr const char* id = "Its id, or its URL";
      syntax.command("add", "Print the secret of a new webhook", webhook_add)
          .subject("URL", "The receiver: HTTPS, or HTTP on loopback")
          .forward("types", "all|TYPE,...", "Which events it gets (default: all)")
          .forward("after", "CURSOR", "Begin after this event, and not with the next")
          .option("--ca", "FILE", authority_file, "Trust these certificates, and not the system's");
      syntax.command("list", "Show the webhooks, and what each has waiting", webhook_list);
      syntax.command("remove", "Stop posting to one", webhook_remove).subject("ID", id);
      syntax.command("test", "Post a signed message of the type `test`", webhook_test).subject("ID", id);
    }};

}  // namespace

}  // namespace soden::command
