#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/identifiers/canonical.hpp"
#include "daemon/redis/resp.hpp"
#include "daemon/server/listener.hpp"
#include "daemon/services/check.hpp"
#include "daemon/services/node.hpp"

namespace soden {

/// What one Redis client's commands mean, with no socket. Replies come in the order of the commands.
///
/// A run of checks is answered together, so that their cache misses overlap; a run of writes is handed to the
/// node together, so that they share commits. Each run ends before the next command of another sort, which
/// therefore sees all that came before it.
class RedisSession {
 public:
  /// `on_ready` is called, on any thread, when what `is_waiting` stands for is done: writes, or asks.
  /// With `authenticate`, the client has only the grant of the token that it sends.
  /// `may_grow` is asked before many writes are taken, whether there is room for `memory()` as it then is.
  RedisSession(Node& node, Grant grant, Authenticate authenticate, std::function<void()> on_ready,
               std::function<bool()> may_grow)
      : node_{node},
        grant_{std::move(grant)},
        authenticate_{std::move(authenticate)},
        on_ready_{std::move(on_ready)},
        may_grow_{std::move(may_grow)} {}

  /// Runs the whole commands at the front of `input`, until it has to wait. Returns how many bytes it used.
  std::size_t run(std::string_view input);
  /// Call `end_wait` after `on_ready`, and then `run` again.
  [[nodiscard]] bool is_waiting() const { return writes_ || asking_; }
  void end_wait();
  /// The last `run` stopped because it had replied so much. Call it again, with or without more input.
  [[nodiscard]] bool has_paused() const { return has_paused_; }
  /// The client has said QUIT or broken the protocol. Send what replies there are, and close.
  [[nodiscard]] bool is_over() const { return over_; }

  [[nodiscard]] bool is_admitted() const { return !grant_.scopes.empty(); }
  [[nodiscard]] const std::string& actor() const { return grant_.actor; }

  /// About how much it holds, with its replies and its writes on their way to the disk.
  [[nodiscard]] std::size_t memory() const;
  /// Lets go of what it keeps only to make a long pipeline fast.
  void shrink();

  resp::Replies replies;

 private:
  struct Command;
  /// A command, or a run of like ones.
  struct Check {
    const Command* command = nullptr;
    /// In each.
    std::size_t people = 0;
    std::size_t times = 1;
  };
  struct Writes;

  static const Command* command_named(std::string_view name);
  std::size_t run_commands(std::string_view input, bool queued);
  /// For `count` people of `answers`, from `first` on.
  void answer_check(const Command& command, const Answers& answers, std::size_t first, std::size_t count);
  // These three return false if they must wait for what came before, and are then called again.
  bool run_command(std::string_view raw, bool queued);
  [[nodiscard]] bool answer_checks();
  [[nodiscard]] bool take_check(const Command& command);
  /// Takes the commands at the front of `input` that differ only in their identifier's characters from
  /// `model`, a check of one identifier that was just taken. That is most of a pipeline. Returns their
  /// length.
  std::size_t take_like(std::string_view model, std::string_view input);
  /// Returns true if `checks_` must wait for guarded marks.
  bool ask_listers();
  void finish_writes();
  void take_write(const Command& command);
  [[nodiscard]] Kind kind_of(std::string_view key) const;
  /// Throws Error while the node has no region to read it in.
  void read_identifier(Kind kind, std::string_view text, Identifier& identifier);

  // greetings.cpp: what clients send before they get to work.
  void greet(const Command& command);
  /// Replies with the error, and returns false, if the token is no good.
  bool log_in(std::string_view token);
  void refuse_for_scope();
  /// `command` is null for one that soden does not have.
  void refuse_command(const Command* command);
  void hello();
  void client();
  void transact(const Command& command);

  Node& node_;
  Grant grant_;
  Authenticate authenticate_;
  std::string token_;
  std::function<void()> on_ready_;
  std::function<bool()> may_grow_;
  std::optional<Canonicalizer> canonicalizer_;
  resp::Words words_;
  std::vector<Check> checks_;
  /// The first `people_asked_` are those of `checks_`. The rest are kept for their memory.
  std::vector<Person> people_;
  std::size_t people_asked_ = 0;
  std::shared_ptr<Writes> writes_;
  /// For `checks_`, and the wait for it.
  service::CheckOptions asked_;
  std::shared_ptr<Waiters::Waiter> asking_;

  /// The commands since MULTI, as they came.
  struct Queue {
    std::string commands;
    std::size_t count = 0;
    bool spoilt = false;
  };
  std::optional<Queue> queue_;
  /// Those of an EXEC that have yet to run.
  std::string executing_;
  std::string client_name_;
  bool over_ = false;
  /// The size of the replies at which this run pauses.
  std::size_t pause_at_ = 0;
  bool has_paused_ = false;
  /// Estimates, of `writes_` and of the most that `people_` has held.
  std::size_t write_bytes_ = 0;
  std::size_t people_bytes_ = 0;
};

struct RedisSession::Command {
  enum class Sort { check, write, greeting, transaction };
  /// What a check or write replies with.
  enum class Shape { none, bit, flag, count, answer };

  std::string_view name;
  Sort sort = Sort::greeting;
  std::size_t min_words = 1;
  std::size_t max_words = resp::max_words;
  Shape shape = Shape::none;
  /// An array, with a reply for each identifier.
  bool each = false;
  Intent intent = Intent::add;
};

}  // namespace soden
