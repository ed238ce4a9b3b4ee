#pragma once

// A lender's apps. Each is for one thread, and carries on while its node is down.

#include <array>
#include <vector>

#include "keys/random.hpp"
#include "simulations/chaos/model.hpp"
#include "simulations/chaos/record.hpp"
#include "tests/support/harness.hpp"

namespace soden::chaos {

/// All lenders write to the same keys, so that one's withdrawal meets another's listing.
inline constexpr Key key_count = 20'000;

struct Session {
  std::size_t lender;
  /// Its patience outlasts every fault, so a write that it gives up on cannot land after the next.
  HttpClient http;
  SeededRandom random;
  Model& model;
  Record& record;
};

class Writer {
 public:
  explicit Writer(Session session) : session_{std::move(session)} {}

  /// Mostly one listing or withdrawal, and now and then a file that is too large to be pushed.
  void step();
  /// Whether the node acknowledged.
  bool write_one(Key key, State state);
  /// Has the node withdraw a listing that the model takes for listed, as if it had lost the write.
  void sabotage();

 private:
  void write_file(Key first, Key count, State state);
  bool send(std::vector<Key> keys, State state, const char* target, const std::string& body);

  Session session_;
};

class Checker {
 public:
  explicit Checker(Session session) : session_{std::move(session)} {}

  void step();
  /// Judges the node's answers about `keys`. Returns how many were `listed` or `clear`.
  std::size_t check(const std::vector<Key>& keys);

 private:
  void note_clock(const test::Json& answer);
  void judge(const test::Json& answer, Key key);

  Session session_;
  /// The node's clock, which must never fall, even across a kill.
  std::array<std::uint64_t, lender_count> clock_{};
  /// How much of each feed it is known to hold. The clock of a stale lender may be ahead of that, part way
  /// through a checkpoint.
  std::array<std::uint64_t, lender_count> held_{};
};

}  // namespace soden::chaos
