#pragma once

#include <map>

#include "simulations/engine/judge.hpp"

namespace soden::sim {

/// Holds a node's own records against what it has acknowledged: its recorded checks, and its erasures.
class RecordsJudge {
 public:
  /// `accuse` is given each broken promise.
  explicit RecordsJudge(std::function<void(const std::string&)> accuse) : accuse_{std::move(accuse)} {}

  /// The host has answered a check with this id, reference and text.
  void note_check(const Host& host, PersonId person, std::uint64_t id, std::string reference,
                  std::string answer);
  /// Checks, if it was `acknowledged`, that the person is in no check record or audit record.
  void note_erasure(const Host& host, PersonId person, bool acknowledged);
  /// These records are the disk's alone.
  void note_new_disk(const Host& host) { checks_.erase(&host); }

  /// Checks that each is found by its id and by its reference, unless erased, and that the audit chain
  /// verifies.
  void examine(const Host& host);

 private:
  struct Check {
    PersonId person = 0;
    std::string reference;
    std::string answer;
  };

  std::function<void(const std::string&)> accuse_;
  std::map<const Host*, std::map<std::uint64_t, Check>> checks_;
};

}  // namespace soden::sim
