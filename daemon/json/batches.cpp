#include "daemon/json/batches.hpp"

#include <simdjson.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/risk/check_records.hpp"

namespace soden {
namespace {

using Element = simdjson::dom::element;

std::string_view view_in(Element value) { return value.get_string().value(); }
simdjson::dom::array items_in(Element value) { return value.get_array().value(); }
std::uint64_t count_in(Element object, std::string_view key) { return object[key].get_uint64().value(); }

/// An empty phone stands for a cell that could not be read, so that the node's policy has its say.
void append_identifiers(std::string& out, const Person& person, bool is_incomplete) {
  for (const Kind kind : all_kinds) {
    const bool has_blank = is_incomplete && kind == Kind::phone;
    if (!has_blank && std::ranges::count(person, kind, &Identifier::kind) == 0) continue;
    out.append(out.back() == '{' ? "\"" : ",\"").append(name_of(kind)) += "\":[";
    for (const Identifier& identifier : person) {
      if (identifier.kind == kind) append_string(out.back() == '[' ? out : out += ',', identifier.value);
    }
    if (has_blank) out += out.back() == '[' ? R"("")" : R"(,"")";
    out += ']';
  }
}

/// Returns them, with only their lenders.
std::vector<Unasked> count_gaps(Element unasked, BatchReply::Gaps& gaps) {
  std::vector<Unasked> all;
  for (const Element one : items_in(unasked)) {
    all.push_back({.lender = std::string{view_in(one["lender"].value())}});
    ++gaps[{all.back().lender, std::string{view_in(one["why"].value())}}];
  }
  return all;
}

Match match_in(Element shown) {
  Match match;
  for (const auto [key, value] : simdjson::dom::object{shown}) {
    if (key == "kind") match.kind = kind_named(view_in(value)).value();
    if (key == "lender") match.lender = view_in(value);
    if (key == "category") match.category = view_in(value);
    if (key == "listed") match.listed = parse_iso_day(view_in(value));
    if (key == "expires") match.expires = parse_iso_day(view_in(value));
    if (key == "disputed") match.disputed = value.get_bool().value();
    if (key == "same_person") match.same_person = value.get_bool().value();
  }
  return match;
}

PersonSignals signals_in(Element shown, BatchReply::Gaps& gaps) {
  const Element applied = shown["applied"].value();
  PersonSignals seen;
  std::ranges::transform(
      std::array{"hour", "day", "week", "lenders"}, seen.counts.applied.begin(),
      [&](const char* window) { return static_cast<std::uint16_t>(count_in(applied, window)); });
  seen.counts.borrowing = static_cast<std::uint16_t>(count_in(shown, "borrowing"));
  seen.unasked = count_gaps(shown["unasked"].value(), gaps);
  return seen;
}

risk::Decision decision_named(std::string_view name) {
  using enum risk::Decision;
  return name == "allow" ? allow : name == "review" ? review : deny;
}

void note_doubt(std::string_view reason, std::size_t person, Answers& answers) {
  if (reason == name_of(Doubt::invalid_identifier)) {
    answers.incomplete.push_back(person);
  } else if (reason == name_of(Doubt::unasked_lenders)) {
    answers.too_many_unasked.push_back(person);
  } else {
    answers.doubt = doubt_named(std::string{reason}).value_or(Doubt::catching_up);
  }
}

void read_answer(Element shown, BatchReply& reply) {
  Answers& answers = reply.answers;
  const std::size_t person = answers.matches.size();
  Matches& matches = answers.matches.emplace_back();
  risk::Ruling& ruling = answers.rulings.emplace_back();
  std::uint64_t& check_id = answers.check_ids.emplace_back();
  for (const auto [key, value] : simdjson::dom::object{shown}) {
    if (key == "matches") {
      for (const Element match : items_in(value)) matches.push_back(match_in(match));
    } else if (key == "reasons") {
      for (const Element reason : items_in(value)) ruling.reasons.emplace_back(std::string{view_in(reason)});
    } else if (key == "stale" && person == 0) {
      for (const Element lender : items_in(value)) answers.stale.emplace_back(view_in(lender));
    } else if (key == "signals") {
      answers.signals.push_back(signals_in(value, reply.unasked_signals));
    } else if (key == "error") {
      // It must never pass for someone with no match.
      throw Error{"invalid_identifier",
                  "the node refused a row: " + std::string{view_in(value["message"].value())},
                  "correct the row, or run the node and this command from one release"};
    }
    if (key == "decision") ruling.decision = decision_named(view_in(value));
    if (key == "score") ruling.score = value.get_double().value();
    if (key == "reason") note_doubt(view_in(value), person, answers);
    if (key == "unasked") count_gaps(value, reply.unasked_lists);
    if (key == "check_id") check_id = risk::mark_from_hex(std::string{view_in(value)}).value_or(0);
  }
}

}  // namespace

std::string batch_request(Json options, std::span<const Person> people,
                          std::span<const std::size_t> incomplete, const service::References& references) {
  if (!incomplete.empty()) options["skip_invalid"] = true;
  std::string out = R"({"people":[)";
  for (std::size_t index = 0; index < people.size(); ++index) {
    out += index == 0 ? "{" : ",{";
    append_identifiers(out, people[index], std::ranges::binary_search(incomplete, index));
    if (const auto reference = references.find(index); reference != references.end())
      append_string(out += out.back() == '{' ? R"("reference":)" : R"(,"reference":)", reference->second);
    out += '}';
  }
  return out += options.empty() ? "]}" : "]," + dump(options).substr(1);
}

BatchReply read_batch_reply(const std::string& body) {
  thread_local simdjson::dom::parser parser;
  const Element root = parser.parse(body).value();
  BatchReply reply;
  for (const Element answer : items_in(root["answers"].value())) read_answer(answer, reply);
  if (simdjson::dom::object spent; root["spent"].get(spent) == simdjson::SUCCESS) {
    for (const auto [lender, units] : spent) reply.answers.spent.emplace(lender, units.get_uint64().value());
  }
  return reply;
}

}  // namespace soden
