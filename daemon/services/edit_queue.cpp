#include "daemon/services/edit_queue.hpp"

#include <algorithm>
#include <unordered_set>

#include "daemon/services/limits.hpp"
#include "daemon/services/node.hpp"

namespace soden {
namespace {

/// Where an edit joins `queue`: at the end, unless it is one person's and that would put it behind a backlog
/// of other clients'. One client's edits stay in order.
auto place_in(auto& queue, const Recorder::Ask& ask) {
  constexpr std::size_t max_marks_ahead = 64;
  if (ask.marks.size() > max_person_identifiers) return queue.end();
  auto place = queue.begin();
  for (std::size_t ahead = 0; place != queue.end() && ahead < max_marks_ahead; ++place)
    ahead += place->ask.marks.size();
  const auto is_own = [&](const auto& edit) { return edit.ask.actor == ask.actor; };
  return std::any_of(queue.rbegin(), std::make_reverse_iterator(place), is_own) ? queue.end() : place;
}

}  // namespace

void EditQueue::push(Intent intent, Batch batch, risk::Actor actor, const Done& done) {
  batch.sort();
  Recorder::Ask ask{std::move(actor), std::string{name_of(intent)}};
  for (const auto& run : batch.runs()) {
    for (const Claim& claim : run) ask.marks.push_back(claim.mark);
  }
  for (const Batch::Alias& alias : batch.aliases()) ask.marks.push_back(alias.older);
  const bool is_taken =
      machine_.post([this, edit = Edit{intent, std::move(batch), std::move(ask), done}]() mutable {
        const auto place = place_in(queue_, edit.ask);
        queue_.insert(place, std::move(edit));
        if (queue_.size() == 1) commit_soon();
      });
  if (!is_taken) done(std::make_exception_ptr(shutting_down_error()), {});
}

void EditQueue::commit_soon() {
  if (!machine_.post([this] { commit(); })) commit();
}

std::vector<EditQueue::Edit> EditQueue::take_group() {
  constexpr std::size_t max_marks_per_commit = 4096;
  std::vector<Edit> group;
  std::unordered_set<Mark> taken;
  while (!queue_.empty() && taken.size() < max_marks_per_commit) {
    const std::vector<Mark>& marks = queue_.front().ask.marks;
    if (std::ranges::any_of(marks, [&](Mark mark) { return taken.contains(mark); })) break;
    taken.insert(marks.begin(), marks.end());
    group.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  return group;
}

void EditQueue::commit() {
  std::vector<Edit> group = take_group();
  std::vector<Recorder::Ask> asks;
  asks.reserve(group.size());
  for (Edit& edit : group) asks.push_back(std::move(edit.ask));
  const auto draft = [&](Editor& editor) {
    for (Edit& edit : group) {
      try {
        if (edit.intent == Intent::add) editor.require_live(edit.batch);
      } catch (const Error&) {
        edit.refusal = std::current_exception();
        continue;
      }
      for (const auto& run : edit.batch.runs()) editor.edit(edit.intent, edit.batch, run, edit.tally);
    }
  };
  std::exception_ptr failure;
  try {
    node_.role_.recorder().attribute(std::move(asks), [&] { node_.role_.core().edit(draft); });
  } catch (const Error&) {
    failure = std::current_exception();
  }
  node_.settle();
  for (const Edit& edit : group) edit.done(edit.refusal ? edit.refusal : failure, edit.tally);
  if (!queue_.empty()) commit_soon();
}

}  // namespace soden
