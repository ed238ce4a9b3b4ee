#pragma once

// The verbs of the stories. Each goes through the real program or its socket, and throws if it cannot.

#include <atomic>
#include <thread>

#include "tests/daemon/fixtures.hpp"

/// Polls a condition, and ends the test if it does not come true.
#define AWAIT(...) BOOST_REQUIRE_MESSAGE(eventually([&] { return __VA_ARGS__; }), "never true: " #__VA_ARGS__)

namespace soden::test {

using namespace std::chrono_literals;
using Numbers = std::vector<std::size_t>;

/// Lenders numbered from 1 in the order in which they were made. If the test fails, it shows the status and
/// the log of each.
class Consortium {
 public:
  /// Starts with `soden testnet`'s lender1 to lenderN, running and linked, or with nobody.
  explicit Consortium(std::size_t size = 0, const Words& options = {});
  ~Consortium();
  Consortium(const Consortium&) = delete;
  Consortium& operator=(const Consortium&) = delete;

  Lender& operator[](std::size_t number) { return lenders_.at(number - 1); }
  /// The next lender, whose folder does not exist yet.
  Lender& vacancy(const std::string& folder) { return lenders_.emplace_back(folder_ / folder); }
  /// Runs `init --found`, and starts the node.
  Lender& found(const std::string& name, const Words& options);
  /// Runs `init` and `join`, and starts the node.
  Lender& apply(const std::string& name, const Lender& way_in, const Words& options = {});

  /// The first voter runs `soden member MOTION`, and the others approve. Returns once it is accepted.
  void pass(const Words& motion, const Numbers& voters);
  /// Passes `member add`, and waits until the applicant is ready.
  void admit(const Lender& applicant, const Numbers& voters);

  void start(const Numbers& numbers);
  void stop(const Numbers& numbers);
  /// Whether all are ready, with one roster, one clock and one content hash, and no feed is partial.
  [[nodiscard]] bool agree(const Numbers& numbers);

  /// A loopback address that nobody has been given.
  [[nodiscard]] std::string new_address() { return ports_.address(ports_used_++); }
  [[nodiscard]] std::string address(std::size_t number) const { return ports_.address(number - 1); }
  [[nodiscard]] std::string file(const std::string& name) const { return folder_ / name; }
  /// A file with the phones from `first` up to, but not including, `end`.
  [[nodiscard]] std::string list(int first, int end) const;

 private:
  TempDir folder_;
  FreePorts ports_;
  std::size_t ports_used_ = 0;
  std::deque<Lender> lenders_;
};

// A phone is named by its number in `nth_phone`.

/// Each returns the reply.
Json add(const Lender& lender, int phone, const Words& options = {});
Json withdraw(const Lender& lender, int phone, const Words& options = {});

/// "clear", "unknown: REASON", or the lenders that list it, as "lender1 lender3".
[[nodiscard]] std::string gist_of(const Json& answer);
[[nodiscard]] std::string answer(const Lender& lender, int phone, Json options = Json::object());
/// Checks every phone in [first, end), and gives the runs of equal answers: "0-9 lender1, 10-19 clear".
[[nodiscard]] std::string answers(const Lender& lender, int first, int end);

/// The line of `observer`'s status that is about the lender `name`.
[[nodiscard]] Json view(const Lender& observer, const std::string& name);
[[nodiscard]] bool is_linked(const Lender& observer, const std::string& name);
[[nodiscard]] bool warns(const Lender& lender, std::string_view part);
/// The members' names in alphabetical order, with spaces between.
[[nodiscard]] std::string members(const Lender& lender);
[[nodiscard]] std::size_t open_proposals(const Lender& lender);
[[nodiscard]] std::size_t times_logged(const Lender& lender, std::string_view part);
/// A sanitizer's shadow and quarantine are most of a process, which then says nothing of soden's needs.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool memory_is_own = false;
#else
inline constexpr bool memory_is_own = true;
#endif

/// A line of the daemon's /proc/PID/status, such as "RssAnon".
[[nodiscard]] std::uint64_t memory_mb(const Lender& lender, const std::string& field);

/// Sets a line of soden.toml to a TOML value, or comments it out if that is empty. It takes a restart.
void configure(const Lender& lender, const std::string& key, const std::string& value);
[[nodiscard]] inline std::string toml_text(const std::string& text) { return '"' + text + '"'; }
/// Kills the node, deletes its folder, and restores a backup with a copy of its key.
void restore(Lender& lender, const std::string& backup, const Words& options = {});
/// Kills the node, and deletes its store.
void lose_store(Lender& lender);
/// A wrapper for `Lender::start`, under which the date is later.
[[nodiscard]] Words days_later(int days);

/// A precondition of the tests that run `RELEASED_PROGRAM`.
inline boost::test_tools::assertion_result has_release(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{std::filesystem::exists(RELEASED_PROGRAM)};
  result.message() << "scripts/build-release has not built the last release";
  return result;
}

[[nodiscard]] Words joined(Words first, const Words& second);

/// Repeats a step on a thread and a connection of its own, from construction until `finish`.
class Repeater {
 public:
  /// The step returns whether all was well. One that throws was not.
  Repeater(const Lender& lender, std::function<bool(HttpClient&)> step);
  /// Returns how many steps went wrong, after at least one more has begun and ended.
  [[nodiscard]] int finish();
  [[nodiscard]] int steps() const { return steps_; }

 private:
  std::atomic<int> steps_ = 0;
  std::atomic<int> faults_ = 0;
  std::jthread thread_;
};

/// A step that checks `count` phones spread over [first, end), and is content if none has a verdict but
/// these.
[[nodiscard]] std::function<bool(HttpClient&)> always(Words verdicts, int first, int end, int count = 20);

}  // namespace soden::test
