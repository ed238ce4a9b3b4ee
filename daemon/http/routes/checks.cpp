#include <fmt/format.h>

#include "daemon/config/config.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/json/answers.hpp"
#include "daemon/services/check.hpp"
#include "daemon/services/evidence.hpp"

namespace soden {
namespace {

/// A batch up to this size takes the serving thread well under a millisecond.
constexpr std::size_t small_batch_bytes = 2 << 10;

/// How the answers are to be written.
enum class Form { single, batch, compact_batch };

struct Question {
  Fields fields;
  service::CheckOptions options;
  /// A batch's.
  std::optional<simdjson::dom::array> people;
  bool skips_invalid = false;
  /// A single check's.
  Application application;
  Form form = Form::single;
};

Question read_question(const Call& call) {
  Question question{Fields{call->body()}, {call->node().settings().freshness}};
  auto& [fields, options, people, skips_invalid, application, form] = question;
  skips_invalid = fields.flag("skip_invalid");
  if (const auto text = fields.text("mode")) {
    const auto mode = parse_mode(*text);
    if (!mode) refuse_request("there is no such mode", "use async or sync");
    options.freshness.mode = *mode;
  }
  options.freshness.epsilon = fields.duration("epsilon").value_or(options.freshness.epsilon);
  options.freshness.max_unasked = fields.count("max_unasked").value_or(options.freshness.max_unasked);
  options.at_least = fields.clock("clock");
  options.timeout = fields.timeout(usual_clock_wait, max_clock_wait);
  return question;
}

void run_sized(const Call& call, Exchange::Step step) {
  if (call->body().size() <= small_batch_bytes) return step();
  call->on(Lane::batches, std::move(step));
}

/// Whom a question is about. They are read again after a wait, so that one which waits holds only its body.
struct People {
  /// Until this thread reads the next.
  std::span<const Person> read;
  /// In a batch, a person who cannot be read gets an error object in place of an answer.
  std::map<std::size_t, std::string> errors;
  service::References references;
};

People read_people(const Call& call, const Question& question, service::CheckOptions& options) {
  thread_local std::vector<Person> people(1);
  const auto canonicalizer = call->node().canonicalizer();
  if (!question.people) {
    if (!question.fields.person(canonicalizer, people[0], question.skips_invalid)) options.incomplete = {0};
    if (question.application.applied) options.applied = {0};
    People one{std::span{people}.first(1)};
    if (const auto& reference = question.application.reference)
      one.references[0] = service::checked_reference(*reference, people[0]);
    return one;
  }
  if (const std::size_t size = question.people->size(); people.size() < size) people.resize(size);
  std::map<std::size_t, std::string> errors;
  service::References references;
  std::size_t read = 0;
  for (const Fields::Value value : *question.people) {
    try {
      Application application;
      const bool is_whole =
          read_person(value, canonicalizer, people[read], question.skips_invalid, application);
      if (application.reference)
        references.emplace(read, service::checked_reference(*application.reference, people[read]));
      if (application.applied) options.applied.push_back(read);
      if (!is_whole) options.incomplete.push_back(read);
      ++read;
    } catch (const Error& error) {
      errors.emplace(read + errors.size(), dump(json_of(error)));
    }
  }
  return {std::span{people}.first(read), std::move(errors), std::move(references)};
}

std::string answer_batch(const Answers& answers, const std::map<std::size_t, std::string>& errors,
                         bool is_compact) {
  const std::size_t size = answers.matches.size() + errors.size();
  AnswerWriter writer{answers};
  std::string body = R"({"answers":[)";
  body.reserve(size * (is_compact ? 48 : 176 + 20 * answers.sync_state->lenders.size()));
  std::optional<std::size_t> usual;
  for (std::size_t place = 0, person = 0; place < size; ++place) {
    if (place > 0) body += ',';
    if (errors.contains(place)) {
      body += errors.at(place);
    } else if (is_compact && writer.is_usual(person)) {
      body += "null";
      usual = person++;
    } else {
      writer.append(body, person++);
    }
  }
  body += ']';
  if (usual) writer.append(body += R"(,"usual":)", *usual);
  if (!answers.spent.empty()) body += R"(,"spent":)" + dump(answers.spent);
  body += '}';
  return body;
}

void send_answers(const Call& call, const Answers& answers, Form form,
                  const std::map<std::size_t, std::string>& errors) {
  Reply reply{.body = form == Form::single ? answer_text(answers, 0)
                                           : answer_batch(answers, errors, form == Form::compact_batch)};
  reply.body += '\n';
  call->reply(std::move(reply));
}

void send_once_recorded(const Call& call, Answers answers, Form form, const People& people) {
  const auto then = [call, form, errors = people.errors](const std::exception_ptr& failure,
                                                         const std::shared_ptr<const Answers>& recorded) {
    if (failure) return call->fail(failure);
    call->on_serving_thread([=] { run_sized(call, [=] { send_answers(call, *recorded, form, errors); }); });
  };
  service::record_checks(call->node(), std::move(answers), people.read, people.references, answer_text,
                         call->actor(), then);
}

void respond(const Call& call, const Question& question);

void respond_after(const Call& call, Wait wait, const Question& question) {
  call->after(std::move(wait),
              [call, question] { run_sized(call, [call, question] { respond(call, question); }); });
}

void respond(const Call& call, const Question& question) {
  service::CheckOptions options = question.options;
  const People people = read_people(call, question, options);
  if (auto wait =
          options.has_asked() ? std::nullopt : service::ask_listers(call->node(), people.read, options)) {
    Question asked = question;
    asked.options.inquiry = options.inquiry;
    asked.options.signal_inquiry = options.signal_inquiry;
    return respond_after(call, std::move(*wait), asked);
  }
  Answers answers = service::check(call->node(), people.read, options, call->actor());
  people.references.empty() ? send_answers(call, answers, question.form, people.errors)
                            : send_once_recorded(call, std::move(answers), question.form, people);
}

void ask(const Call& call, const Question& question) {
  auto wait = service::wait_before_check(question.options);
  wait ? respond_after(call, std::move(*wait), question) : respond(call, question);
}

void check_one(const Call& call) {
  Question question = read_question(call);
  question.application = {question.fields.text("reference"), question.fields.flag("applied")};
  ask(call, question);
}

void check_batch(const Call& call) {
  run_sized(call, [call] {
    Question question = read_question(call);
    question.people = question.fields.list("people");
    question.form = question.fields.flag("compact") ? Form::compact_batch : Form::batch;
    question.fields.finish("people, compact, mode, epsilon, max_unasked, clock, timeout or skip_invalid");
    if (!question.people)
      refuse_request("the batch has no list of people", R"(send {"people": [{"phone": "..."}]})");
    if (question.people->size() > max_batch_people)
      throw Error{"too_large", fmt::format("the batch has more than {} people", max_batch_people),
                  "split it"};
    ask(call, question);
  });
}

const Routes checks_routes{
    {"POST", "/v1/check", Scope::check, "Check one person", check_one},
    {"POST", "/v1/check/batch", Scope::check, "Check up to 10,000 people", check_batch, {max_batch_bytes}},
};

}  // namespace
}  // namespace soden
