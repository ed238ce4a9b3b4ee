#include "daemon/signals/signal_inquiry.hpp"

namespace soden::signals {

SignalInquiry::SignalInquiry(std::vector<Query> people, std::vector<MemberId> lenders)
    : people_{std::move(people)}, lenders_{std::move(lenders)} {
  std::size_t marks = 0;
  for (const Query& person : people_) marks += person.marks.size();
  patience_ = Inquiry::patience_for(marks <= Ask::max_prompt_elements, marks * lenders_.size());
}

void SignalInquiry::finish(std::vector<Outcome> outcomes) {
  if (is_done_) return;
  outcomes_ = std::move(outcomes);
  is_done_ = true;
}

std::vector<Outcome> SignalInquiry::without_any(Why why) const {
  Outcome none;
  for (const MemberId lender : lenders_) none.unasked.emplace_back(lender, why);
  std::vector<Outcome> all(people_.size(), none);
  return all;
}

}  // namespace soden::signals
