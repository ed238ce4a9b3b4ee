#include <set>

#include <fmt/format.h>
#include <sodium.h>

#include "daemon/http/upload.hpp"
#include "daemon/json/answers.hpp"
#include "daemon/json/files.hpp"
#include "daemon/services/asking.hpp"
#include "daemon/services/check.hpp"
#include "daemon/services/screening.hpp"

namespace soden {
namespace {

Json answer_of(const service::Screening::Outcome& outcome) {
  if (outcome.answers == nullptr) return screened_answer(outcome, {});
  return screened_answer(outcome, Json::parse(answer_text(*outcome.answers, outcome.person)));
}

std::string base64_text(std::string_view bytes) {
  std::string text(sodium_base64_ENCODED_LEN(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes_of(bytes).data(), bytes.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

Json screen(const Call& call, service::FileIntake& file, bool wants_xlsx) {
  Node& node = call->node();
  (void)node.decision_config()->vault();
  std::string csv;
  Json::array_t first_answers;
  std::map<std::string, std::uint64_t> spent;
  std::set<std::string> stale;
  std::map<std::string, std::uint64_t> unasked;
  std::optional<WorkbookWriter> workbook;
  if (wants_xlsx) workbook.emplace();
  const auto check = [&](std::span<const Person> people, std::vector<std::size_t> incomplete,
                         const service::References& references) {
    service::CheckOptions options{.freshness = node.settings().freshness,
                                  .incomplete = std::move(incomplete)};
    if (const auto wait = service::ask_listers(node, people, options)) service::block(node, *wait);
    Answers answers = service::check(node, people, options, call->actor());
    for (const auto& [lender, units] : answers.spent) spent[lender] += units;
    stale.insert(answers.stale.begin(), answers.stale.end());
    for (const Unasked& list : answers.unasked) ++unasked[list.lender];
    if (!references.empty())
      answers = service::recorded(node, std::move(answers), people, references, answer_text, call->actor());
    return [ready = std::move(answers)]() mutable { return std::move(ready); };
  };
  const auto write = [&](std::string_view more) {
    file.note_reply(more.size());
    if ((csv += more).size() <= max_screened_bytes) return;
    throw Error{"too_large", fmt::format("the result would be over {} bytes", max_screened_bytes),
                "use `soden screen`, which has no limit"};
  };
  const auto hear = [&](const service::Screening::Outcome& outcome) {
    if (first_answers.size() < service::rows_in_sample) first_answers.push_back(answer_of(outcome));
  };
  service::Screening screening{file.layout(),
                               node.sync_state()->ranked_categories(),
                               node.has_signals(),
                               {check, write, hear, workbook ? &*workbook : nullptr}};
  file.read([](const Row&) {}, [&](const Row& row) { screening.take(row); });
  Json report = with_report(file, {{"verdicts", screening.finish()}, {"stale", stale}});
  for (std::size_t row = 0; row < first_answers.size(); ++row)
    report["sample"][row].update(first_answers[row]);
  if (!spent.empty()) report["spent"] = spent;
  if (!unasked.empty()) report["unasked_rows"] = unasked;
  if (workbook) report["xlsx"] = base64_text(workbook->finish());
  report["csv"] = std::move(csv);
  return report;
}

void screen_file(const Call& call) {
  Upload upload{call, Content::people};
  if (upload.fields.flag("record")) upload.options.content = Content::borrowers;
  upload.options.skip_invalid = upload.options.keep_sample = true;
  // Any token may screen, and must not be able to hold up an import.
  upload.run([call, wants_xlsx = upload.fields.flag("xlsx")](
                 service::FileIntake& file) { call->reply(reply_of(screen(call, file, wants_xlsx))); },
             Lane::screenings);
}

const Routes screen_routes{
    {"POST", "/v1/screen", Scope::check, "Check every row of a file", screen_file, takes_file},
};

}  // namespace
}  // namespace soden
