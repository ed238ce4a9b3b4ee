#include <atomic>
#include <iterator>

#include <fmt/format.h>

#include "daemon/api/handlers.hpp"
#include "daemon/api/limits.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/node/config.hpp"

namespace soden {
namespace {

/// A batch up to this size takes the serving thread well under a millisecond.
constexpr std::size_t small_batch_bytes = 2 << 10;

std::array<std::atomic<std::uint64_t>, 3> verdict_counts;

struct Question {
  CheckOptions options;
  Duration timeout{};
  bool batch = false;
  /// As the request has them.
  Json::array_t people;
};

VectorClock read_clock(const Json& object) {
  const auto refuse = [] {
    refuse_request("that is not a clock", "pass on the `clock` of an earlier reply");
  };
  if (!object.is_object()) refuse();
  VectorClock::Entries entries;
  for (const auto& [lender, seq] : object.get_ref<const Json::object_t&>()) {
    if (!seq.is_number_unsigned()) refuse();
    entries[lender] = seq.get<std::uint64_t>();
  }
  return VectorClock{std::move(entries)};
}

std::shared_ptr<Question> take_question(const Node& node, Json& request) {
  auto question = std::make_shared<Question>();
  Freshness& freshness = question->options.freshness = node.settings().freshness;
  if (const auto text = take_text(request, "mode")) {
    const auto mode = parse_mode(*text);
    if (!mode) refuse_request("there is no such mode", "use async or sync");
    freshness.mode = *mode;
  }
  freshness.epsilon = take_duration(request, "epsilon").value_or(freshness.epsilon);
  if (const auto clock = take(request, "clock")) question->options.at_least = read_clock(*clock);
  question->timeout = take_timeout(request, usual_clock_wait, max_clock_wait);
  return question;
}

/// Writes answers straight into text, since most of each is the same for a whole batch.
class AnswerWriter {
 public:
  explicit AnswerWriter(const Answers& answers)
      : answers_{answers},
        shared_{fmt::format(R"("stale":{},"clock":{}}})", dump(answers.stale),
                            dump(json_of(answers.standing->clock())))} {
    if (answers.doubt) {
      reason_ = fmt::format(R"("reason":"{}","explanation":{},)", name_of(*answers.doubt),
                            dump(explain(*answers.doubt)));
    }
  }

  void append(std::string& out, std::size_t person) const {
    const Verdict verdict = answers_.verdict(person);
    verdict_counts.at(static_cast<std::size_t>(verdict)).fetch_add(1, std::memory_order_relaxed);
    fmt::format_to(std::back_inserter(out), R"({{"verdict":"{}","lenders":{},"matches":[)", name_of(verdict),
                   answers_.lenders(person));
    for (const Match& match : answers_.matches[person]) {
      if (out.back() != '[') out += ',';
      fmt::format_to(
          std::back_inserter(out),
          R"({{"kind":"{}","lender":{},"category":{},"listed":"{}","expires":"{}","disputed":{},"same_person":{}}})",
          name_of(match.kind), dump(match.lender), dump(match.category), format_day(match.listed),
          format_day(match.expires), match.disputed, match.same_person);
    }
    out += "],";
    if (verdict == Verdict::unknown) out += reason_;
    out += shared_;
  }

 private:
  const Answers& answers_;
  std::string shared_;
  std::string reason_;
};

Reply answer_question(const Node& node, const Question& question) {
  const auto standing = node.standing();
  std::optional<Canonicalizer> canonicalizer;
  if (!standing->region.empty()) canonicalizer.emplace(standing->region);

  std::vector<Person> people;
  std::vector<std::string> errors(question.people.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    try {
      people.push_back(read_person(question.people[i], canonicalizer));
    } catch (const Error& error) {
      if (!question.batch) throw;
      errors[i] = dump(json_of(error));
    }
  }
  // With no region nobody could be read, so the node must not be asked: it may have been admitted since.
  const Answers answers = canonicalizer ? node.check(people, question.options)
                                        : Answers{.standing = standing,
                                                  .doubt = standing->doubt.value_or(Doubt::not_admitted),
                                                  .matches = std::vector<Matches>(people.size())};
  const AnswerWriter writer{answers};
  Reply reply{.body = question.batch ? R"({"answers":[)" : ""};
  for (std::size_t i = 0, person = 0; i < errors.size(); ++i) {
    if (i > 0) reply.body += ',';
    if (errors[i].empty()) writer.append(reply.body, person++);
    reply.body += errors[i];
  }
  reply.body += question.batch ? "]}\n" : "\n";
  return reply;
}

void run_sized(const Call& call, Exchange::Step step) {
  if (call->body().size() <= small_batch_bytes) return step();
  call->on(Lane::batches, std::move(step));
}

void ask(const Node& node, const Call& call, const std::shared_ptr<const Question>& question) {
  const auto respond = [&node, call, question] { call->reply(answer_question(node, *question)); };
  if (!question->options.at_least) return respond();
  call->when([&node, question] { return node.standing()->has_reached(*question->options.at_least); },
             question->timeout, [call, respond] { run_sized(call, respond); });
}

}  // namespace

void check_one(Node& node, const Call& call) {
  Json request = parse_object(call->body());
  const auto question = take_question(node, request);
  question->people.push_back(std::move(request));
  ask(node, call, question);
}

void check_batch(Node& node, const Call& call) {
  run_sized(call, [&node, call] {
    Json request = parse_object(call->body());
    const auto question = take_question(node, request);
    auto people = take(request, "people");
    refuse_other_keys(request, "people, mode, epsilon, clock or timeout");
    if (!people || !people->is_array()) {
      refuse_request("the batch has no list of people", R"(send {"people": [{"phone": "..."}]})");
    }
    if (people->size() > max_batch_people) {
      throw Error{"too_large", fmt::format("the batch has more than {} people", max_batch_people),
                  "split it"};
    }
    question->batch = true;
    question->people = std::move(people->get_ref<Json::array_t&>());
    ask(node, call, question);
  });
}

void tell_readiness(Node& node, const Call& call) {
  const auto doubt = node.check({}, {.freshness = node.settings().freshness}).doubt;
  if (!doubt) return call->reply(reply_of({{"ready", true}}));
  call->reply(
      reply_of({{"ready", false}, {"reason", name_of(*doubt)}, {"explanation", explain(*doubt)}}, 503));
}

std::array<std::uint64_t, 3> answers_given() {
  return {verdict_counts[0], verdict_counts[1], verdict_counts[2]};
}

}  // namespace soden
