#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::command {
namespace {

std::string exact_overlap_in_words(const Json& report) {
  if (report.at("lenders").empty() && report.contains("sample_spends")) return "";
  std::map<std::string, std::uint64_t> sizes;
  std::vector<std::vector<std::string>> lenders{
      {"LENDER", "LISTS", "THAT NO OTHER HAS", "GAINS FROM THE OTHERS"}};
  for (const Json& lender : report.at("lenders")) {
    const std::uint64_t size = sizes[text_at(lender, "name")] = count_at(lender, "listings");
    const std::uint64_t unique = count_at(lender, "unique");
    lenders.push_back({text_at(lender, "name"), grouped(size),
                       fmt::format("{} ({})", grouped(unique), percent(unique, size)),
                       grouped(count_at(lender, "gained"))});
  }
  std::vector<std::vector<std::string>> pairs{{"LENDERS", "", "SHARE", "OF THE FIRST", "OF THE SECOND"}};
  for (const Json& pair : report.at("pairs")) {
    const std::vector<std::string> names = pair.at("lenders");
    const std::uint64_t shared = count_at(pair, "shared");
    pairs.push_back({names[0], names[1], grouped(shared), percent(shared, sizes[names[0]]),
                     percent(shared, sizes[names[1]])});
  }
  return fmt::format("{} listed in {}.\n\n{}{}",
                     counted(count_at(report, "identifiers"), "different identifier"),
                     report.value("guarded", Json::array()).empty() ? "all" : "the open lists",
                     tabulated(lenders), pairs.size() > 1 ? '\n' + tabulated(pairs) : "");
}

std::string estimate_in_words(const Json& estimate) {
  const std::uint64_t listings = count_at(estimate, "listings");
  std::vector<std::vector<std::string>> rows{{"LENDER", "ALSO LISTS ABOUT", "95% INTERVAL"}};
  for (const Json& lender : estimate.at("lenders")) {
    rows.push_back(
        {text_at(lender, "name"),
         fmt::format("{} ({})", grouped(count_at(lender, "shared")),
                     percent(count_at(lender, "shared"), listings)),
         fmt::format("{} to {}", grouped(count_at(lender, "least")), grouped(count_at(lender, "most")))});
  }
  return fmt::format("From a sample of {} of this lender's {}:\n\n{}", grouped(count_at(estimate, "sample")),
                     counted(listings, "listing"), tabulated(rows));
}

int overlap(const Arguments& arguments) {
  Remote remote{arguments};
  Json report = remote.get("/v1/overlap" + encode_query(query_of(arguments)));
  std::string text = exact_overlap_in_words(report);
  if (report.contains("sample_spends")) {
    const Json spends = report["sample_spends"];
    const std::string cost =
        "Guarded lists are compared by a sample, which spends quota: " + counts_in_words(spends) + '.';
    if (!text.empty()) text += '\n';
    if (spends.empty() || arguments.yes || can_ask()) {
      if (!spends.empty()) arguments.yes ? note(arguments, cost) : confirm(arguments, cost, "Spend it?");
      text += estimate_in_words(
          report["estimate"] = remote.post("/v1/overlap/sample", with_forwarded(Json::object(), arguments)));
    } else {
      text += cost + " Pass --yes to spend it.\n";
    }
  }
  print_result(arguments, report, text + warnings_in(report));
  note(arguments, "Size is not worth: `soden policy evaluate --by-lender` shows whose listings come true.");
  return 0;
}

const Command overlap_command{
    Heading::operating, "overlap", "Show how much the lists share, and what each adds", overlap,
    [](Syntax syntax) {
      syntax.forward("sample", "N",
                     "How many of this lender's listings to ask guarded lists about (default 1000)");
    }};

}  // namespace
}  // namespace soden::command
