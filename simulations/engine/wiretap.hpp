#pragma once

#include <map>
#include <unordered_set>

#include "daemon/guard/quota.hpp"
#include "simulations/engine/host.hpp"
#include "simulations/engine/signals_judge.hpp"

namespace soden::sim {

/// Holds what askers and listers say to each other against the promises of guarded lists. It reads the frames
/// alone, and trusts no node's books.
class Wiretap {
 public:
  /// `accuse` is given each broken promise.
  Wiretap(SignalsJudge& signals_judge, std::function<void(const std::string&)> accuse)
      : signals_judge_{signals_judge}, accuse_{std::move(accuse)} {}

  /// Checks that no lister evaluates more than the quota allows, and that no ask shows whom it is about.
  void on_sent(const Host& host, LinkId link, const Frame& frame);
  /// Call before `host` is asked about these people.
  void note_check(const Host& host, std::span<const Person> people);

  /// The lister lets each member ask about so many identifiers a day.
  void set_quota(const Host& lister, std::uint64_t daily, bool for_signals_too);
  /// It cannot know what was asked today, and may give this share of a day's quota again.
  void refill(const Host& lister, double share);
  /// Its quotas went with its identity key.
  void reset_quota(const Host& lister);

 private:
  struct Books {
    std::uint64_t daily = DailyQuotas::usual;
    /// For each member, over the whole run.
    std::uint64_t allowed = DailyQuotas::usual;
    std::map<std::string, std::uint64_t> evaluated;
  };
  struct Sightings {
    const Host* asker = nullptr;
    std::map<std::string, unsigned> by_lister;
  };

  void hear(const Host& asker, const std::string& lister, const Ask& ask);
  void hear(const Host& lister, const std::string& asker, const Answer& answer);
  void search(const Host& host, ByteView content);

  SignalsJudge& signals_judge_;
  std::function<void(const std::string&)> accuse_;
  std::map<std::pair<std::string, Matter>, Books> books_;
  std::map<const Host*, Day> days_;
  std::map<voprf::Element, Sightings> elements_;
  std::unordered_set<Mark> open_marks_;
};

}  // namespace soden::sim
