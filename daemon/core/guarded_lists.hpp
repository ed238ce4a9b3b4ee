#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/core/book_cover.hpp"
#include "daemon/core/converter.hpp"
#include "daemon/core/list_guard.hpp"
#include "daemon/guard/asker.hpp"
#include "daemon/guard/lister.hpp"

namespace soden {

// Signals share these two.
/// The member that a quota or grant of so many `units` is for. The name "*" gives `DailyQuotas::others`.
/// Throws Error.
[[nodiscard]] MemberId quota_holder(const Core& core, const std::string& name, std::uint64_t units);
void report_bad_proof(Core& core, MemberId lender);

/// A member's part in guarded lists, its own and the others', wired to the protocol. Only the writer's thread
/// calls it.
class GuardedLists {
 public:
  GuardedLists(Core& core, Recorder& recorder, Workers& workers);
  GuardedLists(const GuardedLists&) = delete;
  GuardedLists& operator=(const GuardedLists&) = delete;

  /// Call it a few times a second, and at once while it `has_step`.
  void tick();
  [[nodiscard]] bool has_step() const { return converter_.has_step() || book_.has_step(); }
  /// An ask or an answer. Throws Malformed.
  void take(const Link& link, Word word);
  /// The other members whose lists are guarded and not muted.
  [[nodiscard]] std::vector<MemberId> listers() const;
  /// Call it when a link may have opened or closed.
  void review_links();
  /// Gives the members back the quota that was reserved for them. Throws Error.
  void stop() { quota_.write_back(); }

  void inquire(const std::shared_ptr<Inquiry>& inquiry) { asker_.submit(inquiry); }

  [[nodiscard]] ListGuard& own() { return guard_; }
  [[nodiscard]] OwnKeys& keys() { return keys_; }
  [[nodiscard]] Converter& converter() { return converter_; }
  [[nodiscard]] BookCover& book() { return book_; }
  [[nodiscard]] Workers& workers() { return workers_; }

  // Each throws Error, and tells the members that it concerns. The name "*" in the first stands for all those
  // without a quota of their own.
  void set_quota(const std::string& name, std::uint64_t daily, const risk::Actor& actor);
  void grant(const std::string& name, std::uint64_t units, const risk::Actor& actor);

  /// The node must be a member.
  [[nodiscard]] GuardStatus status();
  /// Fills in `status.guard`, and adds its warnings.
  void report(Status& status);

 private:
  [[nodiscard]] const Context& context() const { return core_.gossip().context(); }
  [[nodiscard]] Asker::Listers sources();

  Core& core_;
  Workers& workers_;
  OwnKeys keys_;
  Quota quota_;
  ListGuard guard_;
  Lister lister_;
  Asker asker_;
  Converter converter_;
  BookCover book_;
  Duration next_chores_{};
};

}  // namespace soden
