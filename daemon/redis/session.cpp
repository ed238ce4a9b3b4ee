#include "daemon/redis/session.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "daemon/json/answers.hpp"
#include "daemon/server/budget.hpp"
#include "daemon/services/check.hpp"
#include "daemon/services/limits.hpp"
#include "daemon/services/listings.hpp"

namespace soden {
namespace {

/// A run of checks or writes ends at this many, which bounds its memory and the wait for its first reply.
constexpr std::size_t max_run = 1024;
/// A few bytes of commands can ask for a great many of replies.
constexpr std::size_t max_reply_bytes_at_once = 256 << 10;
/// About what an identifier takes once it is read, and an edit while it waits for the writer.
constexpr std::size_t identifier_bytes = 128;
constexpr std::size_t edit_bytes = 768;

/// `upper` has no lower-case letter.
bool is_named(std::string_view word, std::string_view upper) {
  return word == upper || std::ranges::equal(word, upper, [](char given, char wanted) {
           return (given >= 'a' && given <= 'z' ? given - 'a' + 'A' : given) == wanted;
         });
}

bool has_doubts(const Answers& answers) { return answers.doubt || !answers.too_many_unasked.empty(); }

/// Why one of these people may be listed for all that the answers say, if one may.
std::optional<Doubt> doubt_among(const Answers& answers, std::size_t first, std::size_t count) {
  if (!has_doubts(answers)) return std::nullopt;
  for (std::size_t person = first; person < first + count; ++person) {
    if (const auto doubt = answers.doubt_about(person); doubt && !has_adverse(answers.matches[person]))
      return doubt;
  }
  return std::nullopt;
}

std::string unknown_reply(Doubt doubt) {
  return fmt::format("UNKNOWN {}: {}", name_of(doubt), explain(doubt));
}

}  // namespace

/// Shared with the writer's thread, which fills in the outcomes.
struct RedisSession::Writes {
  struct Outcome {
    std::exception_ptr failure;
    std::uint64_t count = 0;
  };
  struct Write {
    const Command* command = nullptr;
    std::vector<Outcome> outcomes;
  };

  std::deque<Write> list;
  std::size_t edits = 0;
  /// The session holds one until the run has ended.
  std::atomic<std::size_t> unfinished = 1;
  std::function<void()> on_written;

  void finish_one() {
    if (--unfinished == 0) on_written();
  }
};

const RedisSession::Command* RedisSession::command_named(std::string_view name) {
  using enum Command::Sort;
  using enum Command::Shape;
  constexpr std::size_t any = resp::max_words;
  static constexpr std::array<Command, 22> commands{{
      {"SISMEMBER", check, 3, 3, bit},
      {"BF.EXISTS", check, 3, 3, flag},
      {"SMISMEMBER", check, 3, any, bit, true},
      {"BF.MEXISTS", check, 3, any, flag, true},
      {"SODEN.CHECK", check, 3, 1 + 2 * max_person_identifiers, answer},
      {"SADD", write, 3, any, count},
      {"SREM", write, 3, any, count, false, Intent::remove},
      {"BF.ADD", write, 3, 3, flag},
      {"BF.MADD", write, 3, any, flag, true},
      {"MULTI", transaction, 1, 1},
      {"EXEC", transaction, 1, 1},
      {"DISCARD", transaction, 1, 1},
      {"QUIT", transaction},
      {"HELLO"},
      {"INFO"},
      {"COMMAND"},
      {"PING", greeting, 1, 2},
      {"ECHO", greeting, 2, 2},
      {"SELECT", greeting, 2, 2},
      {"AUTH", greeting, 2, 3},
      {"CLIENT", greeting, 2},
      {"CONFIG", greeting, 2},
  }};
  const auto* found =
      std::ranges::find_if(commands, [&](const Command& one) { return is_named(name, one.name); });
  return found == commands.end() ? nullptr : found;
}

std::size_t RedisSession::run(std::string_view input) {
  // A token that has been revoked stops working on the connections that it opened, too.
  if (!token_.empty()) grant_ = authenticate_(token_).value_or(Grant{});
  pause_at_ = replies.bytes.size() + max_reply_bytes_at_once;
  std::size_t used = 0;
  try {
    if (asked_.has_asked()) (void)answer_checks();
    for (std::size_t step = 1; step > 0 && !over_; used += step) {
      executing_.erase(0, run_commands(executing_, true));
      step = executing_.empty() ? run_commands(input.substr(used), false) : 0;
    }
    (void)answer_checks();
  } catch (const Error& error) {
    replies.failure(error);
    over_ = true;
  } catch (const std::bad_alloc&) {
    std::string{}.swap(replies.bytes);  // One may be half written.
    over_ = true;
  }
  has_paused_ = !over_ && replies.bytes.size() >= pause_at_;
  if (writes_) writes_->finish_one();
  return used;
}

std::size_t RedisSession::memory() const {
  return replies.bytes.capacity() + words_.capacity() * sizeof(resp::Words::value_type) +
         checks_.capacity() * sizeof(Check) + people_bytes_ + write_bytes_ +
         (queue_ ? queue_->commands.capacity() : 0) + executing_.capacity() + client_name_.capacity();
}

void RedisSession::shrink() {
  if (!checks_.empty()) return;
  words_ = resp::Words{};
  checks_.shrink_to_fit();
  people_ = std::vector<Person>{};
  people_bytes_ = 0;
  executing_.shrink_to_fit();
  replies.bytes.shrink_to_fit();
}

std::size_t RedisSession::run_commands(std::string_view input, bool queued) {
  std::size_t used = 0;
  while (!over_ && !asking_ && replies.bytes.size() < pause_at_ && (queued || executing_.empty())) {
    std::size_t length = 0;
    try {
      length = resp::read_command(input.substr(used), words_);
    } catch (const Error&) {
      if (!writes_ && answer_checks()) throw;  // Otherwise it is met again after the wait.
    }
    const std::string_view raw = input.substr(used, length);
    const std::size_t checks_before = checks_.size();
    if (length == 0 || (!words_.empty() && !run_command(raw, queued))) break;
    used += length;
    if (checks_.size() > checks_before && words_.size() == 3 && raw.starts_with('*'))
      used += take_like(raw, input.substr(used));
  }
  return used;
}

bool RedisSession::run_command(std::string_view raw, bool queued) {
  const Command* command = command_named(words_.front());
  const bool well_formed =
      command != nullptr && words_.size() >= command->min_words && words_.size() <= command->max_words;
  const auto is = [&](Command::Sort sort) { return well_formed && command->sort == sort; };
  if (writes_ && (!is(Command::Sort::write) || writes_->edits >= max_run)) return false;
  if ((!is(Command::Sort::check) || people_asked_ >= max_run) && !answer_checks()) return false;

  const Scope needed = is(Command::Sort::write) ? Scope::listings : Scope::check;
  if (!grant_.scopes.allows(needed) &&
      !(well_formed && (command->name == "AUTH" || command->name == "HELLO" || command->name == "QUIT"))) {
    if (writes_ || !answer_checks()) return false;
    refuse_for_scope();
  } else if (!well_formed) {
    refuse_command(command);
  } else if (is(Command::Sort::transaction)) {
    transact(*command);
  } else if (queue_ && !queued) {
    queue_->spoilt |= queue_->commands.size() + raw.size() > resp::max_command_bytes;
    if (!queue_->spoilt) queue_->commands += raw;
    ++queue_->count;
    replies.simple("QUEUED");
  } else if (is(Command::Sort::check)) {
    return take_check(*command);
  } else if (is(Command::Sort::write)) {
    take_write(*command);
  } else {
    greet(*command);
  }
  return true;
}

Kind RedisSession::kind_of(std::string_view key) const {
  if (const auto kind = kind_named(key)) return *kind;
  const auto& aliases = node_.settings().redis_aliases;
  if (const auto alias = aliases.find(key); alias != aliases.end()) return alias->second;
  throw Error{"unknown_key", "that key names no kind of identifier",
              "use " + kinds_in_words() + ", or add the key to [redis.aliases] in soden.toml"};
}

void RedisSession::read_identifier(Kind kind, std::string_view text, Identifier& identifier) {
  if (!canonicalizer_) canonicalizer_ = node_.canonicalizer();
  if (!canonicalizer_) throw Error{"not_ready", "this node has not been admitted", "see `soden status`"};
  canonicalizer_->read(kind, text, identifier);
}

bool RedisSession::take_check(const Command& command) {
  const bool one_person = command.shape == Command::Shape::answer;
  const std::size_t count = one_person ? 1 : words_.size() - 2;
  if (people_.size() < people_asked_ + count) people_.resize(people_asked_ + count);
  people_bytes_ = std::max(people_bytes_,
                           (people_asked_ + count) * (one_person ? words_.size() / 2 : 1) * identifier_bytes);
  const auto people = std::span{people_}.subspan(people_asked_, count);
  try {
    if (one_person) {
      if (words_.size() % 2 == 0) throw Error{"bad_request", "a key has no identifier", "give them in pairs"};
      people[0].resize(words_.size() / 2);
      for (std::size_t index = 0; index < people[0].size(); ++index) {
        read_identifier(kind_of(words_[2 * index + 1]), words_[2 * index + 2], people[0][index]);
      }
    } else {
      const Kind kind = kind_of(words_[1]);
      for (std::size_t index = 0; index < count; ++index) {
        people[index].resize(1);
        read_identifier(kind, words_[index + 2], people[index][0]);
      }
    }
  } catch (const Error& error) {
    if (!answer_checks()) return false;
    error.code() == "not_ready" ? replies.error(unknown_reply(Doubt::not_admitted)) : replies.failure(error);
    return true;
  }
  checks_.push_back({&command, count});
  people_asked_ += count;
  return true;
}

std::size_t RedisSession::take_like(std::string_view model, std::string_view input) {
  const std::string_view head = model.substr(0, words_.back().data() - model.data());
  const std::size_t text_size = words_.back().size();
  const Kind kind = people_[people_asked_ - 1].front().kind;
  std::size_t used = 0;
  for (; people_asked_ < max_run && input.size() - used >= model.size(); used += model.size()) {
    const std::string_view command{input.data() + used, model.size()};
    if (!command.starts_with(head) || !command.ends_with("\r\n")) break;
    if (people_.size() == people_asked_) people_.emplace_back();
    Person& person = people_[people_asked_];
    person.resize(1);
    person[0].kind = kind;
    const std::string_view text{command.data() + head.size(), text_size};
    if (!canonicalizer_->read_if_usual(kind, text, person[0].value) &&
        !canonicalizer_->canonicalize(kind, text, person[0].value))
      break;
    ++checks_.back().times;
    ++people_asked_;
  }
  people_bytes_ = std::max(people_bytes_, people_asked_ * identifier_bytes);
  return used;
}

bool RedisSession::ask_listers() {
  const auto is_whole_answer = [](const Check& check) {
    return check.command->shape == Command::Shape::answer;
  };
  asked_ = {.freshness = node_.settings().freshness,
            .wants_rulings = std::ranges::any_of(checks_, is_whole_answer)};
  std::optional<Wait> wait = service::ask_listers(node_, std::span{people_}.first(people_asked_), asked_);
  if (!wait) return false;
  // The node reviews its waiters several times a second, which is timer enough.
  wait->is_over = [is_answered = wait->is_over,
                   deadline = std::chrono::steady_clock::now() + wait->timeout](const SyncState& state) {
    return is_answered(state) || std::chrono::steady_clock::now() >= deadline;
  };
  asking_ = node_.await(std::move(*wait), on_ready_);
  return true;
}

void RedisSession::end_wait() { writes_ ? finish_writes() : asking_.reset(); }

void RedisSession::answer_check(const Command& command, const Answers& answers, std::size_t first,
                                std::size_t count) {
  if (command.shape == Command::Shape::answer) return replies.bulk(answer_text(answers, first));
  // The whole command fails: some clients hand back an error inside an array as if it were a value.
  if (const auto doubt = doubt_among(answers, first, count)) return replies.error(unknown_reply(*doubt));
  if (command.each) replies.array(count);
  // These commands ask about one identifier, so either all of its matches are allowed or none is.
  replies.bit_for_each(
      std::span{answers.matches}.subspan(first, count), command.shape == Command::Shape::flag,
      [](const Matches& found) { return !found.empty() && has_adverse(found) && !found.front().allowed; });
}

bool RedisSession::answer_checks() {
  if (checks_.empty()) return true;
  if (asking_ || (!asked_.has_asked() && ask_listers())) return false;
  const auto people = std::span{people_}.first(std::exchange(people_asked_, 0));
  try {
    const Answers answers = service::check(node_, people, std::exchange(asked_, {}), grant_.actor);
    std::size_t next = 0;
    for (const auto [command, each, times] : checks_) {
      // With no doubt, a run of commands that have one bit each is answered like one command's members.
      const bool is_at_once =
          command->shape != Command::Shape::answer && !command->each && !has_doubts(answers);
      const std::size_t count = is_at_once ? each * times : each;
      for (const std::size_t end = next + each * times; next < end; next += count)
        answer_check(*command, answers, next, count);
    }
  } catch (const Error& error) {
    for (const Check& check : checks_) {
      for (std::size_t left = check.times; left > 0; --left) replies.failure(error);
    }
  }
  checks_.clear();
  if (people_.size() > 4 * max_run) {
    people_ = std::vector<Person>{};
    people_bytes_ = 0;
  }
  return true;
}

void RedisSession::take_write(const Command& command) {
  if (!writes_) {
    writes_ = std::make_shared<Writes>();
    writes_->on_written = on_ready_;
  }
  Writes::Write& write = writes_->list.emplace_back(Writes::Write{&command});
  std::vector<Person> people;
  const std::size_t count = words_.size() - 2;
  const std::size_t bytes = count * identifier_bytes + (command.each ? count : 1) * edit_bytes;
  write_bytes_ += bytes;
  try {
    if (write_bytes_ > small_request_bytes && !may_grow_()) throw overloaded_error(Shortage::memory);
    people.resize(count, Person(1));
    // Every identifier is read before any is written, so that a bad one changes nothing.
    const Kind kind = kind_of(words_[1]);
    node_.require_writable();
    for (std::size_t index = 0; index < people.size(); ++index)
      read_identifier(kind, words_[index + 2], people[index][0]);
  } catch (const Error&) {
    write.outcomes.push_back({std::current_exception()});
    write_bytes_ -= bytes;
    ++writes_->edits;
    return;
  }
  write.outcomes.resize(command.each ? people.size() : 1);
  writes_->edits += people.size();
  writes_->unfinished += write.outcomes.size();
  for (std::size_t index = 0; index < write.outcomes.size(); ++index) {
    service::edit(
        node_, command.intent, command.each ? std::span{people}.subspan(index, 1) : std::span{people}, {},
        grant_.actor,
        [writes = writes_, &outcome = write.outcomes[index]](std::exception_ptr failure, const Tally& tally) {
          outcome = {std::move(failure), tally.added + tally.removed};
          writes->finish_one();
        });
  }
}

void RedisSession::finish_writes() {
  const std::shared_ptr<Writes> writes = std::exchange(writes_, nullptr);
  write_bytes_ = 0;
  for (const auto& [command, outcomes] : writes->list) {
    try {
      for (const Writes::Outcome& outcome : outcomes) {
        if (outcome.failure) std::rethrow_exception(outcome.failure);
      }
      if (command->each) replies.array(outcomes.size());
      for (const Writes::Outcome& outcome : outcomes) {
        command->shape == Command::Shape::flag ? replies.flag(outcome.count > 0)
                                               : replies.integer(outcome.count);
      }
    } catch (const Error& error) {
      replies.failure(error);
    }
  }
}

}  // namespace soden
