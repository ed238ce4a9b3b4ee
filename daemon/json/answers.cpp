#include "daemon/json/answers.hpp"

#include <algorithm>

#include <fmt/compile.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/json/records.hpp"
#include "daemon/risk/check_records.hpp"

namespace soden {
namespace {

void append_ruling(std::string& out, const risk::Ruling& ruling) {
  out.append(R"("decision":")").append(name_of(ruling.decision)).append(R"(","score":)");
  out += ruling.score == 0 ? "0" : fmt::format(FMT_COMPILE("{}"), ruling.score);
  out += R"(,"reasons":[)";
  for (const Phrase& reason : ruling.reasons) {
    if (out.back() != '[') out += ',';
    append_string(out, reason.text);
  }
  if (!ruling.reasons.empty()) out += R"(],"coded_reasons":[)";
  for (const Phrase& reason : ruling.reasons) {
    if (out.back() != '[') out += ',';
    append_coded(out, reason);
  }
  out += "],";
  if (ruling.risk) out += fmt::format(FMT_COMPILE(R"("risk":{},)"), *ruling.risk);
}

void append_unasked(std::string& out, std::span<const Unasked> lenders) {
  out += R"("unasked":[)";
  for (const Unasked& unasked : lenders) {
    if (out.back() != '[') out += ',';
    out += fmt::format(FMT_COMPILE(R"({{"lender":"{}","why":"{}"}})"), unasked.lender, name_of(unasked.why));
  }
}

void append_signals(std::string& out, const PersonSignals& seen) {
  const auto [hour, day, week, lenders] = seen.counts.applied;
  out += fmt::format(R"("signals":{{"applied":{{"lenders":{},"hour":{},"day":{},"week":{}}},"borrowing":{},)",
                     lenders, hour, day, week, seen.counts.borrowing);
  if (seen.is_published) out += fmt::format(R"("published":{},)", *seen.is_published);
  append_unasked(out, seen.unasked);
  out += "]},";
}

/// Adds them to the object that `out` is in the middle of.
void append_members(std::string& out, const Json& object) {
  const std::string text = dump(object);
  out.append(1, ',').append(text, 1, text.size() - 2);
}

}  // namespace

AnswerWriter::AnswerWriter(const Answers& answers) : answers_{answers} {
  ending_.reserve(256);
  ending_ += R"(],"stale":[)";
  for (const std::string& lender : answers.stale) {
    ending_.append(ending_.back() == '[' ? "\"" : ",\"").append(lender) += '"';
  }
  ending_ += R"(],"clock":{)";
  for (const LenderSyncState& lender : answers.sync_state->lenders) {
    ending_.append(ending_.back() == '{' ? "\"" : ",\"").append(lender.name).append("\":");
    ending_ += fmt::format_int{lender.seq}.c_str();
  }
  ending_ += "}}";
}

void AnswerWriter::append_unmatched(std::string& out, std::size_t person) {
  if (out.empty()) out.reserve(128 + ending_.size());
  if (const auto doubt = answers_.doubt_about(person)) {
    out += fmt::format(R"({{"verdict":"unknown","lenders":0,"matches":[],"reason":"{}","explanation":{},)",
                       name_of(*doubt), dump(explain(*doubt)));
  } else {
    out += R"({"verdict":"clear","lenders":0,"matches":[],)";
  }
  append_ending(out, person);
}

void AnswerWriter::append_ending(std::string& out, std::size_t person) {
  if (const risk::Ruling& ruling = answers_.rulings[person]; ruling_ == nullptr || ruling != *ruling_) {
    ruling_ = &ruling;
    ruling_text_.clear();
    append_ruling(ruling_text_, ruling);
  }
  out += ruling_text_;
  if (!answers_.signals.empty()) append_signals(out, answers_.signals[person]);
  append_unasked(out, answers_.unasked_about(person));
  out += ending_;
}

bool AnswerWriter::is_recorded(std::size_t person) const {
  return !answers_.check_ids.empty() && answers_.check_ids[person] != 0;
}

bool AnswerWriter::is_usual(std::size_t person) const {
  return answers_.matches[person].empty() && answers_.is_uniform() && !is_recorded(person);
}

void AnswerWriter::append(std::string& out, std::size_t person) {
  append_unrecorded(out, person);
  if (!is_recorded(person)) return;
  out.back() = ',';
  out.append(R"("check_id":")").append(risk::check_id_text(answers_.check_ids[person])) += "\"}";
}

void AnswerWriter::append_unrecorded(std::string& out, std::size_t person) {
  const Matches& matches = answers_.matches[person];
  if (matches.empty()) {
    if (!answers_.is_uniform()) return append_unmatched(out, person);
    if (unmatched_.empty()) append_unmatched(unmatched_, person);
    out += unmatched_;
    return;
  }
  out.append(R"({"verdict":"listed","lenders":)").append(std::to_string(answers_.lenders(person))) +=
      R"(,"matches":[)";
  for (const Match& match : matches) {
    if (out.back() != '[') out += ',';
    out.append(R"({"kind":")").append(name_of(match.kind));
    out.append(R"(","lender":")").append(match.lender);
    out.append(R"(","category":")").append(match.category);
    out.append(R"(","listed":")").append(format_day(match.listed));
    out.append(R"(","expires":")").append(format_day(match.expires));
    out += match.disputed ? R"(","disputed":true)" : R"(","disputed":false)";
    out += match.same_person ? R"(,"same_person":true)" : R"(,"same_person":false)";
    if (match.allowed) out.append(R"(,"allowed_until":")").append(format_day(*match.allowed)) += '"';
    if (match.protective) out += R"(,"protective":true)";
    if (!match.facts.empty()) append_members(out, json_of(match.facts));
    if (match.shared) out += R"(,"shared":true)";
    out += match.in_surge ? R"(,"surge":true})" : "}";
  }
  out += "],";
  append_ending(out, person);
}

std::string answer_text(const Answers& answers, std::size_t person) {
  std::string text;
  text.reserve(512);
  AnswerWriter{answers}.append(text, person);
  return text;
}

}  // namespace soden
