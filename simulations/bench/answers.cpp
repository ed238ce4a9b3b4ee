#include "simulations/bench/answers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "simulations/bench/meters.hpp"

namespace soden::bench {
namespace {

constexpr std::uint64_t people_per_batch = 10'000;
constexpr std::string_view answer_start = R"({"verdict":")";
constexpr std::string_view lender_start = R"("lender":"lender)";

}  // namespace

// Building a JSON tree of each of ten million answers would take longer than the rest of the run.
void expect_answer(std::string_view answer, const Truth& truth, std::uint64_t person) {
  Lenders named = 0;
  for (auto at = answer.find(lender_start); at != answer.npos; at = answer.find(lender_start, at + 1)) {
    named |= 1U << (answer.at(at + lender_start.size()) - '0');
  }
  const Lenders listers = truth.listers_of(person);
  if (named == listers && answer.starts_with(answer_start) &&
      answer.substr(answer_start.size()).starts_with(listers != 0 ? "listed\"" : "clear\"")) {
    return;
  }
  std::string names;
  for (unsigned lender = 1; listers >> lender != 0; ++lender) {
    if ((listers >> lender & 1) != 0) names += fmt::format(" lender{}", lender);
  }
  throw Wrong{fmt::format("{} is listed by{}, but the answer is {}", phone_of(person),
                          names.empty() ? " nobody" : names, answer.substr(0, 1000))};
}

void await_loaded(const test::Lender& node) {
  while (node.client().get("/metrics").body.find("soden_loading 0") == std::string::npos) {
    stop_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
  }
}

void expect_answers(const test::Lender& node, const Truth& truth, People people) {
  HttpClient client = node.client();
  for (std::uint64_t first = 0; first < people.count; first += people_per_batch) {
    stop_if_interrupted();
    const std::uint64_t end = std::min(people.count, first + people_per_batch);
    std::string body = R"({"people":[)";
    for (std::uint64_t index = first; index < end; ++index) {
      body += fmt::format(R"({{"phone":"{}"}}{})", phone_of(people[index]), index + 1 < end ? "," : "]}");
    }
    const Reply reply = client.post("/v1/check/batch", body);
    const std::string_view text = reply.body;
    std::uint64_t index = first;
    for (auto at = text.find(answer_start); at != text.npos; ++index) {
      const auto next = text.find(answer_start, at + 1);
      expect_answer(text.substr(at, next - at), truth, people[index]);
      at = next;
    }
    expect_count("the number of answers to a batch", index - first, end - first);
  }
}

double timed_import(const test::Lender& node, const std::string& file, std::uint64_t rows) {
  const Stopwatch watch;
  const test::Json summary = node.must({"import", file}, long_patience);
  const double seconds = watch.seconds();
  expect_count("the number of rows added", summary.at("added"), rows);
  return seconds;
}

}  // namespace soden::bench
