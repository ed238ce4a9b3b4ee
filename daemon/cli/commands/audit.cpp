#include "daemon/risk/audit.hpp"

#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/records_text.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/json/records.hpp"
#include "daemon/services/limits.hpp"

namespace soden::command {
namespace {

Json verify_export(const Arguments& arguments) {
  /// Above the longest record, in which older releases put a whole book of borrowers.
  constexpr std::size_t max_line_bytes = 256 << 20;
  risk::audit::Verifier verifier{arguments.value_of("hash")};
  InputFile file{arguments.file};
  std::string line;
  const auto finish_line = [&] {
    if (!trimmed(line).empty()) verifier.take_exported(line);
    line.clear();
  };
  std::vector<char> buffer(1 << 16);
  for (std::size_t size = 0; (size = file.read(buffer)) > 0;) {
    for (const char c : std::span{buffer}.first(size))
      c == '\n' || line.size() == max_line_bytes ? finish_line() : line.push_back(c);
  }
  finish_line();
  return json_of(verifier.finish());
}

std::string records_in_words(const Json& records) {
  Rows rows{{"RECORD", "TIME", "BY", "ACTION", "WHAT"}};
  for (const Json& record : records) {
    Json what = Json::array();
    for (const auto& group : record.at("about").items())
      what.push_back(joined(group.value()) + ' ' + group.key());
    rows.push_back({dump(record.at("seq")), text_at(record, "time").substr(0, 19) + 'Z',
                    text_at(record, "actor"), text_at(record, "action"), joined(what)});
  }
  return tabulated(rows);
}

int audit_export(const Arguments& arguments) {
  Remote remote{arguments};
  std::string after = arguments.value_of("after").value_or("0");
  for (;;) {
    const std::string page = remote.get_text("/v1/audit" + encode_query({{"after", after}}));
    print(escape_unprintable(page));
    if (page.size() < audit_page_bytes) return 0;
    const std::size_t last_line = page.rfind('\n', page.size() - 2) + 1;
    after = dump(Json::parse(std::string_view{page}.substr(last_line)).at("record").at("seq"));
  }
}

int audit_verify(const Arguments& arguments) {
  const Json head = arguments.file.empty() ? Remote{arguments}.post("/v1/audit/verify",
                                                                    with_forwarded(Json::object(), arguments))
                                           : verify_export(arguments);
  std::string text = fmt::format("The chain is whole: {}, ending in\n{}",
                                 counted(count_at(head, "records"), "record"), text_at(head, "hash"));
  if (head.contains("trimmed"))
    text +=
        fmt::format("\nRetention has dropped the first {}.", counted(count_at(head, "trimmed"), "record"));
  if (head.contains("erased"))
    text += fmt::format("\nAn erasure has rewritten {}.", counted(count_at(head, "erased"), "record"));
  print_result(arguments, head, text);
  return 0;
}

int audit_show(const Arguments& arguments) {
  const Json person = person_of(arguments);
  const Json dossier = Remote{arguments}.post("/v1/audit/show", person);
  std::string text;
  const auto section = [&](const char* key, std::string_view heading, const auto& in_words) {
    if (!dossier.at(key).empty())
      text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n", heading, in_words(dossier.at(key)));
  };
  section("listings", "Listings", matches_in_words);
  section("allowlist", "Allowlist", allowances_in_words);
  section("disputes", "Disputes", disputes_in_words);
  section("watched_as", "Watched as", [](const Json& references) { return joined(references) + '\n'; });
  section("events", "Events", [](const Json& events) {
    std::string lines;
    for (const Json& event : events) lines += event_in_words(event);
    return lines;
  });
  if (dossier.contains("checks")) {  // A daemon of an older release has none.
    section("checks", "Recorded checks", [](const Json& checks) {
      Rows rows{{"CHECK", "TIME", "REFERENCE", "VERDICT", "DECISION"}};
      for (const Json& check : checks) {
        rows.push_back({text_at(check, "check_id"), text_at(check, "time").substr(0, 19) + 'Z',
                        text_at(check, "reference"), text_at(check, "verdict"), text_at(check, "decision")});
      }
      return tabulated(rows);
    });
  }
  if (dossier.contains("signals")) {
    section("signals", "This lender's signals", [](const Json& own) {
      return (own.at("applied").is_null() ? ""
                                          : fmt::format("applied at {:.16}Z\n", text_at(own, "applied"))) +
             (flag_at(own, "borrowing") ? "borrowing\n" : "");
    });
  }
  section("records", "Audit records", records_in_words);
  print_result(arguments, dossier, text.empty() ? "Nothing is recorded about that person." : text);
  note_unasked(arguments, dossier);
  return 0;
}

const Command audit_command{
    Heading::deciding, "audit", "Export, verify and search the record of what was done, and by whom", nullptr,
    [](Syntax syntax) {
      syntax.command("export", "Print the chain as JSON Lines", audit_export)
          .forward("after", "N", "Only the records after this one");
      syntax.command("verify", "Check the node's chain, or an export", audit_verify)
          .optional_file("FILE", "An export, which needs no node; - is standard input")
          .forward("hash", "HASH", "A hash that an earlier verify gave, which the chain must still have");
      syntax.command("show", "Show everything recorded about a person", audit_show).identifiers();
    }};

}  // namespace
}  // namespace soden::command
