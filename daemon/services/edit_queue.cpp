#include "daemon/services/edit_queue.hpp"

#include <algorithm>
#include <unordered_set>

#include "daemon/core/guarded_lists.hpp"
#include "daemon/services/limits.hpp"
#include "daemon/services/node.hpp"
#include "daemon/services/own_marks.hpp"

namespace soden {
namespace {

std::vector<Mark> marks_in(const Batch& batch) {
  std::vector<Mark> marks;
  for (const auto& run : batch.runs()) {
    for (const Claim& claim : run) marks.push_back(claim.mark);
  }
  for (const Batch::Alias& alias : batch.aliases()) marks.push_back(alias.older);
  return marks;
}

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
  Recorder::Ask ask{std::move(actor), std::string{name_of(intent)}, marks_in(batch)};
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
  if (!is_marking_ && !queue_.empty()) mark(take_group());
}

void EditQueue::mark(std::vector<Edit> group) {
  constexpr std::size_t max_evaluated_here = 16;
  GuardedLists& guard = node_.role_.guard();
  std::size_t missing = 0;
  try {
    ListKeys keys = guard.own().keys_for_edit(false);
    const auto is_add = [](const Edit& edit) { return edit.intent == Intent::add; };
    try {
      if (std::ranges::any_of(group, is_add)) keys = guard.own().keys_for_edit(true);
    } catch (const Error&) {
      for (Edit& edit : group) edit.refusal = is_add(edit) ? std::current_exception() : nullptr;
    }
    const auto store = keys.held.empty() ? nullptr : node_.store().read();
    for (Edit& edit : group) {
      edit.marks.reset();
      if (store && !edit.refusal)
        missing += edit.marks.emplace(keys, edit.batch.open_marks(keys), *store).missing();
    }
  } catch (const Error&) {
    return publish(std::move(group), std::current_exception());
  }

  const auto evaluate = [](std::vector<Edit>& edits) {
    for (Edit& edit : edits) {
      if (edit.marks) edit.marks->evaluate(0, edit.marks->missing());
    }
  };
  if (missing <= max_evaluated_here) {
    evaluate(group);
    return publish(std::move(group), nullptr);
  }
  is_marking_ = true;
  const auto held = std::make_shared<std::vector<Edit>>(std::move(group));
  guard.workers().run(
      Urgency::answers, [=] { evaluate(*held); },
      [this, held, &guard, used = guard.keys().current(),
       pause = guard.converter().pause()](const std::optional<Error>& failure) {
        is_marking_ = false;
        if (!failure && !guard.keys().current().are_within(used)) return mark(std::move(*held));
        publish(std::move(*held), failure ? std::make_exception_ptr(*failure) : nullptr);
      });
}

void EditQueue::put_marks_on(std::vector<Edit>& group) {
  Replica& replica = node_.role_.core().replica();
  // The index comes first, so that no listing is ever without its entry.
  const auto has_new_entries = [](const Edit& edit) {
    return edit.intent == Intent::add && edit.marks && edit.marks->missing() > 0;
  };
  if (std::ranges::any_of(group, has_new_entries)) {
    replica.committer.commit([&](Transaction& store) {
      for (const Edit& edit : group) {
        if (has_new_entries(edit)) edit.marks->save(store, 0, edit.marks->missing(), replica.today());
      }
    });
  }
  for (Edit& edit : group) {
    if (!edit.marks) continue;
    try {
      node_.role_.guard().own().require_current(edit.marks->keys(), edit.batch, edit.intent == Intent::add);
      service::guard_batch(edit.batch, *edit.marks, edit.intent, *replica.store().read(), replica.self());
      edit.ask.marks = marks_in(edit.batch);
    } catch (const Error&) {
      edit.refusal = std::current_exception();
    }
  }
}

void EditQueue::publish(std::vector<Edit> group, std::exception_ptr failure) {
  const auto draft = [&](Editor& editor) {
    for (Edit& edit : group) {
      if (edit.refusal) continue;
      try {
        if (edit.intent == Intent::add) editor.require_live(edit.batch);
      } catch (const Error&) {
        edit.refusal = std::current_exception();
        continue;
      }
      for (const auto& run : edit.batch.runs()) editor.edit(edit.intent, edit.batch, run, edit.tally);
    }
  };
  try {
    if (failure) std::rethrow_exception(failure);
    put_marks_on(group);
    std::vector<Recorder::Ask> asks;
    asks.reserve(group.size());
    for (Edit& edit : group) asks.push_back(std::move(edit.ask));
    node_.role_.recorder().attribute(std::move(asks), [&] { node_.role_.core().edit(draft); });
  } catch (const Error&) {
    failure = std::current_exception();
  }
  const auto found_unindexed = [](const Edit& edit) {
    return edit.marks && edit.marks->missing() > 0 &&
           edit.tally.changed + edit.tally.unchanged + edit.tally.removed > 0;
  };
  if (std::ranges::any_of(group, found_unindexed)) node_.role_.guard().converter().recount_lacking();
  node_.settle();
  for (const Edit& edit : group) edit.done(edit.refusal ? edit.refusal : failure, edit.tally);
  if (!queue_.empty()) commit_soon();
}

}  // namespace soden
