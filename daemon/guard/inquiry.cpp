#include "daemon/guard/inquiry.hpp"

#include <algorithm>
#include <chrono>

namespace soden {

Inquiry::Inquiry(std::vector<Want> wants, bool is_background)
    : wants_{std::move(wants)}, is_background_{is_background} {
  for (Want& want : wants_) {
    if (want.marks.size() > max_marks) {
      want.marks.resize(max_marks);
      failures_[want.lender] = Why::busy;
    }
    size_ += want.marks.size();
    longest_ = std::max(longest_, want.marks.size());
  }
}

Duration Inquiry::patience_for(bool is_prompt, std::size_t size) {
  using namespace std::chrono_literals;
  return is_prompt ? 2500ms : 30s + 10ms * static_cast<Duration::rep>(size);
}

void Inquiry::fail(MemberId lender, Why why) {
  const std::lock_guard lock{mutex_};
  failures_.emplace(lender, why);
}

void Inquiry::spend(MemberId lender, std::uint64_t units) {
  const std::lock_guard lock{mutex_};
  spent_[lender] += units;
}

void Inquiry::give_up(Why why) {
  for (const Want& want : wants_) fail(want.lender, why);
  finish();
}

std::map<MemberId, Why> Inquiry::failures() const {
  const std::lock_guard lock{mutex_};
  return failures_;
}

std::map<MemberId, std::uint64_t> Inquiry::spent() const {
  const std::lock_guard lock{mutex_};
  return spent_;
}

}  // namespace soden
