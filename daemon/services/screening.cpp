#include "daemon/services/screening.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "daemon/identifiers/composed.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {
namespace {

constexpr std::size_t rows_per_batch = 2000;

/// Escaping can make JSON several times longer than the cells that it came from.
constexpr std::size_t cell_bytes_per_batch = max_batch_bytes / 16;

/// Named apart from the columns of a list, which the file may have too.
std::vector<std::string> answer_headers(const Layout& layout, bool has_signals) {
  std::vector<std::string> headers{
      "verdict",      "lenders",     "listed_by",   "matched_on",      "gravest_category",
      "first_listed", "last_expiry", "same_person", "disputed",        "stale",
      "reason",       "decision",    "score",       "decision_reasons"};
  if (has_signals)
    headers.insert(headers.end(), {"applied_hour", "applied_day", "applied_week", "applied_lenders",
                                   "borrowing", "signals_unasked"});
  if (layout.has(Field::reference)) headers.emplace_back("check_id");
  return headers;
}

/// Each once, in alphabetical order.
template <class NameOf>
std::string names_among(const Matches& matches, const NameOf& name_of_match) {
  if (matches.size() == 1) return std::string{name_of_match(matches.front())};
  std::set<std::string_view> names;
  for (const Match& match : matches) names.insert(name_of_match(match));
  return fmt::to_string(fmt::join(names, " "));
}

/// From `listed_by` to `disputed`.
std::array<std::string, 7> match_cells(const Matches& matches, const std::vector<std::string>& categories) {
  if (matches.empty()) return {};
  const auto rank = [&](const Match& match) { return std::ranges::find(categories, match.category); };
  return {names_among(matches, std::mem_fn(&Match::lender)),
          names_among(matches, [](const Match& match) { return name_of(match.kind); }),
          std::ranges::max_element(matches, {}, rank)->category,
          format_day(std::ranges::min_element(matches, {}, &Match::listed)->listed),
          format_day(std::ranges::max_element(matches, {}, &Match::expires)->expires),
          std::ranges::any_of(matches, &Match::same_person) ? "true" : "false",
          std::ranges::any_of(matches, &Match::disputed) ? "true" : "false"};
}

std::vector<std::string> signal_cells(const Answers& answers, std::size_t person) {
  if (answers.signals.empty()) return std::vector<std::string>(6);
  const PersonSignals& seen = answers.signals[person];
  std::vector<std::string> cells;
  cells.reserve(6);
  for (const auto lenders : seen.counts.applied) cells.push_back(std::to_string(lenders));
  cells.push_back(std::to_string(seen.counts.borrowing));
  std::string& names = cells.emplace_back();
  for (const Unasked& unasked : seen.unasked) names += (names.empty() ? "" : " ") + unasked.lender;
  return cells;
}

std::vector<std::string> unanswered_cells(std::string_view verdict, std::string_view reason) {
  return {std::string{verdict}, "", "", "", "", "", "", "", "", "", std::string{reason}};
}

/// In the order of `answer_headers`.
std::vector<std::string> answer_cells(const Screening::Outcome& outcome,
                                      const std::vector<std::string>& categories, bool has_signals) {
  if (outcome.answers == nullptr) return unanswered_cells("invalid", outcome.rejection);
  const Answers& answers = *outcome.answers;
  const Verdict verdict = answers.verdict(outcome.person);
  const auto doubt = answers.doubt_about(outcome.person);
  const bool node_doubts = verdict == Verdict::unknown && doubt != Doubt::invalid_identifier;
  const risk::Ruling& ruling = answers.rulings[outcome.person];
  std::vector<std::string> cells;
  cells.reserve(16);
  cells.emplace_back(name_of(verdict));
  cells.push_back(std::to_string(answers.lenders(outcome.person)));
  std::ranges::move(match_cells(answers.matches[outcome.person], categories), std::back_inserter(cells));
  cells.push_back(answers.stale.empty() ? "" : fmt::to_string(fmt::join(answers.stale, " ")));
  cells.emplace_back(node_doubts ? name_of(*doubt) : outcome.rejection);
  cells.emplace_back(name_of(ruling.decision));
  cells.push_back(fmt::to_string(ruling.score));
  std::string& reasons = cells.emplace_back();
  for (const Phrase& reason : ruling.reasons) reasons.append(reasons.empty() ? "" : "; ") += reason.text;
  if (has_signals) std::ranges::move(signal_cells(answers, outcome.person), std::back_inserter(cells));
  if (!answers.check_ids.empty() && answers.check_ids[outcome.person] != 0)
    cells.push_back(risk::check_id_text(answers.check_ids[outcome.person]));
  return cells;
}

}  // namespace

Screening::Screening(const Layout& layout, std::vector<std::string> categories, bool has_signals, Ends ends)
    : categories_{std::move(categories)},
      has_signals_{has_signals},
      ends_{std::move(ends)},
      annotator_{layout, answer_headers(layout, has_signals)} {
  annotator_.begin(out_);
  if (ends_.workbook != nullptr) ends_.workbook->begin(layout, answer_headers(layout, has_signals));
}

void Screening::take(const Row& row) {
  Waiting& waiting = waiting_.emplace_back(Waiting{annotator_.keep(row), row.line, row.rejection.text});
  if (ends_.workbook != nullptr) ends_.workbook->hold(row);
  waiting_bytes_ += waiting.row.cells.size() + waiting.row.surplus.size();
  if (row.type == RowType::person && row.person.size() > max_person_identifiers) {
    waiting.rejection = too_many_identifiers_error().what();
  } else if (row.type == RowType::person) {
    waiting.is_asked = true;
    if (!row.rejection.empty()) incomplete_.push_back(people_.size());
    if (!row.reference.empty()) references_.emplace(people_.size(), composed(row.reference));
    order_by_kind(people_.emplace_back(row.person));
  }
  if (waiting_.size() == rows_per_batch || waiting_bytes_ >= cell_bytes_per_batch) flush();
}

std::map<std::string_view, std::uint64_t> Screening::finish() {
  flush();
  write_answered(asked_, awaited_());
  return verdicts_;
}

void Screening::flush() {
  const Awaited earlier = std::exchange(
      awaited_,
      ends_.ask(std::exchange(people_, {}), std::exchange(incomplete_, {}), std::exchange(references_, {})));
  if (earlier) write_answered(asked_, earlier());
  asked_.clear();
  asked_.swap(waiting_);
  waiting_bytes_ = 0;
}

void Screening::write_answered(const std::vector<Waiting>& rows, const Answers& answers) {
  std::size_t next = 0;
  for (const Waiting& waiting : rows) {
    const auto write = [&](const std::vector<std::string>& cells) {
      annotator_.append(out_, waiting.row, std::vector<std::string_view>(cells.begin(), cells.end()));
      if (ends_.workbook != nullptr) ends_.workbook->complete(cells);
    };
    if (waiting.row.type != RowType::person && waiting.row.type != RowType::rejected) {
      write(waiting.row.type == RowType::left_off ? unanswered_cells("left_off", waiting.rejection)
                                                  : std::vector<std::string>{});
      continue;
    }
    const bool is_asked = waiting.is_asked;
    const Outcome outcome{waiting.line, is_asked ? &answers : nullptr, is_asked ? next++ : 0,
                          waiting.rejection};
    ++verdicts_[is_asked ? name_of(answers.verdict(outcome.person)) : "invalid"];
    if (ends_.write || ends_.workbook != nullptr) write(answer_cells(outcome, categories_, has_signals_));
    ends_.hear(outcome);
  }
  if (ends_.write) ends_.write(out_);
  out_.clear();
}

}  // namespace soden::service
