#include "daemon/signals/counter.hpp"

#include <algorithm>
#include <unordered_set>

namespace soden::signals {
namespace {

/// How long checks wait for a copy that was usable a moment ago, or is new.
constexpr Duration copy_grace = 1500ms;
/// So that what is known gets back to a request, at a follower too, before that gives up.
constexpr Duration time_to_reply = 300ms;

}  // namespace

void Counter::submit(const std::shared_ptr<SignalInquiry>& inquiry) {
  const auto job = std::make_shared<Job>(Job{inquiry, context_.now() + inquiry->patience() - time_to_reply});
  jobs_.push_back(job);
  std::vector<OpenMark> applicants;
  for (const Query& person : inquiry->people()) {
    for (const OpenMark& open : person.marks) {
      if (person.applied && open.epoch == person.marks.back().epoch) applicants.push_back(open);
    }
  }
  job->is_publishing = !applicants.empty();
  if (job->is_publishing) {
    applications_.publish(applicants, [this, weak = std::weak_ptr{job}](bool is_published) {
      if (const auto alive = weak.lock())
        std::tie(alive->is_publishing, alive->is_published) = std::pair{false, is_published};
      finish_if_ready(weak);
    });
  }
  ask(job, *inquiry);
}

void Counter::tend() {
  std::erase_if(jobs_, [&](const std::shared_ptr<Job>& job) {
    const auto inquiry = job->inquiry.lock();
    if (!inquiry || inquiry->is_done()) return true;
    if (context_.now() >= job->deadline) {
      finish(*job, *inquiry);
    } else if (!job->asks || (job->asks->is_done() && is_outdated(*job))) {
      ask(job, *inquiry);
    } else {
      finish_if_ready(job);
    }
    return inquiry->is_done();
  });
}

std::optional<Why> Counter::obstacle(MemberId lender, const std::vector<Query>& people) const {
  if (const auto why = copies_.obstacle(lender)) return why;
  const auto marked = std::ranges::find_if(people, [](const Query& person) { return !person.marks.empty(); });
  for (const Marking& marking : replica_.roster().markings()) {
    const bool is_needed = marking.epoch >= copies_.offer(lender).oldest_epoch &&
                           marking.epoch != replica_.roster().guard_epoch();
    if (is_needed && marked != people.end() &&
        std::ranges::count(marked->marks, marking.epoch, &OpenMark::epoch) == 0)
      return Why::key_changed;
  }
  return std::nullopt;
}

void Counter::ask(const std::shared_ptr<Job>& job, const SignalInquiry& inquiry) {
  const std::vector<MemberId> lenders = asker_.listers();
  const auto is_awaited = [&](MemberId lender) {
    return copies_.obstacle(lender) && copies_.time_obstructed(lender) < copy_grace;
  };
  if (std::ranges::any_of(lenders, is_awaited)) return;

  std::vector<Want> wants;
  job->keys.clear();
  for (const MemberId lender : lenders) {
    if (obstacle(lender, inquiry.people())) continue;
    const ListKeyId key = job->keys[lender] = copies_.edition(lender)->id();
    Want want{lender};
    std::unordered_set<Mark> seen;
    for (const Query& person : inquiry.people()) {
      for (const auto& [open, epoch] : person.marks) {
        if (epoch >= copies_.offer(lender).oldest_epoch && !replica_.finder().cache().find(key, open) &&
            seen.insert(open).second)
          want.marks.push_back(open);
      }
    }
    if (!want.marks.empty()) wants.push_back(std::move(want));
  }
  job->asks = std::make_shared<Inquiry>(std::move(wants));
  job->asks->on_finish = [this, weak = std::weak_ptr{job}] { finish_if_ready(weak); };
  asker_.submit(job->asks);
}

bool Counter::is_outdated(const Job& job) const {
  return std::ranges::any_of(job.keys, [&](const auto& asked) {
    const Edition* edition = copies_.edition(asked.first);
    return edition != nullptr && edition->id() != asked.second;
  });
}

void Counter::finish_if_ready(const std::weak_ptr<Job>& weak) {
  const auto job = weak.lock();
  const auto inquiry = job ? job->inquiry.lock() : nullptr;
  if (inquiry && !inquiry->is_done() && job->asks && job->asks->is_done() && !job->is_publishing &&
      !is_outdated(*job))
    finish(*job, *inquiry);
}

std::optional<risk::SignalCounts> Counter::look_up(Snapshot& store, MemberId lender,
                                                   const Query& person) const {
  risk::SignalCounts counts;
  for (const auto& [open, epoch] : person.marks) {
    if (epoch < copies_.offer(lender).oldest_epoch) continue;
    const auto guarded = replica_.finder().cache().find(copies_.edition(lender)->id(), open);
    if (!guarded) return std::nullopt;
    const Signal signal = copies_.find(store, lender, *guarded);
    if (signal.borrowing) counts.borrowing = 1;
    const auto age = signal.age_at(context_.time.wall());
    for (std::size_t window = 0; age && window < counts.applied.size(); ++window) {
      if (*age < risk::SignalCounts::windows.at(window)) counts.applied.at(window) = 1;
    }
  }
  return counts;
}

void Counter::finish(const Job& job, SignalInquiry& inquiry) const {
  // This lender may have stopped, or been removed, since the check began.
  if (context_.self == 0 || !replica_.lender_state(context_.self).guarding.signals.is_on)
    return inquiry.give_up(Why::not_sharing);
  const std::vector<Query>& people = inquiry.people();
  std::vector<Outcome> outcomes(people.size(), {.is_published = job.is_published});
  auto failures = job.asks ? job.asks->failures() : std::map<MemberId, Why>{};
  const auto store = replica_.store().read();
  const std::vector<MemberId> lenders = asker_.listers();
  for (const auto& [lender, member] : replica_.roster().members()) {
    const bool takes_part = std::ranges::count(lenders, lender) > 0;
    // Without a lender's feed there is no telling whether it does.
    const bool may_take_part = lender != context_.self && !replica_.local().is_muted(lender) &&
                               (replica_.progress().catching_up || replica_.progress().lacks(lender));
    if (!takes_part && !may_take_part) continue;
    const auto why = takes_part ? obstacle(lender, people) : Why::catching_up;
    const Why usual = job.asks && job.asks->is_done() ? Why::catching_up : Why::timeout;
    for (std::size_t person = 0; person < people.size(); ++person) {
      Outcome& outcome = outcomes[person];
      const auto counts = why ? std::nullopt : look_up(*store, lender, people[person]);
      if (counts) outcome.counts += *counts;
      if (counts && copies_.offer(lender).is_incomplete)
        outcome.unasked.emplace_back(lender, Why::incomplete);
      if (!counts)
        outcome.unasked.emplace_back(lender, why.value_or(failures.try_emplace(lender, usual).first->second));
    }
  }
  inquiry.finish(std::move(outcomes));
}

}  // namespace soden::signals
