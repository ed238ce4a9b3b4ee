#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "daemon/guard/asks.hpp"
#include "daemon/replica/finder.hpp"

namespace soden {

/// One request's need for guarded marks, and how it fared. The marks themselves go to the finder's cache.
/// Whoever made it keeps it alive: what has not been sent when it goes is never sent. Thread-safe.
class Inquiry {
 public:
  /// Of one lender. Any more are `busy`.
  static constexpr std::size_t max_marks = 50'000;

  /// A background one leaves a quarter of each daily quota to the others.
  explicit Inquiry(std::vector<Want> wants, bool is_background = false);

  [[nodiscard]] const std::vector<Want>& wants() const { return wants_; }
  [[nodiscard]] bool is_background() const { return is_background_; }
  /// Whether it is small enough to go ahead of bulk jobs.
  [[nodiscard]] bool is_prompt() const { return !is_background_ && longest_ <= Ask::max_prompt_elements; }
  /// The marks that it wants of all lenders together.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// How long it is worth waiting for.
  [[nodiscard]] Duration patience() const { return patience_for(is_prompt(), size_); }
  [[nodiscard]] static Duration patience_for(bool is_prompt, std::size_t size);

  /// A lender's first failure stands.
  void fail(MemberId lender, Why why);
  void spend(MemberId lender, std::uint64_t units);
  void finish() {
    is_done_ = true;
    if (on_finish) on_finish();
  }
  /// Fails with every lender, and finishes.
  void give_up(Why why);

  [[nodiscard]] bool is_done() const { return is_done_; }
  [[nodiscard]] std::map<MemberId, Why> failures() const;
  /// The quota that it has taken with each lender.
  [[nodiscard]] std::map<MemberId, std::uint64_t> spent() const;

  /// Called by the asker in the middle of its work, so it must not ask.
  std::function<void()> on_finish;

 private:
  std::vector<Want> wants_;
  bool is_background_;
  std::size_t size_ = 0;
  std::size_t longest_ = 0;
  std::atomic<bool> is_done_ = false;
  mutable std::mutex mutex_;
  std::map<MemberId, Why> failures_;
  std::map<MemberId, std::uint64_t> spent_;
};

}  // namespace soden
