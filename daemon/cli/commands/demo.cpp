#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include <fmt/format.h>
#include <poll.h>

#include "daemon/cli/child.hpp"
#include "daemon/cli/client/http_client.hpp"
#include "daemon/cli/terminal.hpp"
#include "daemon/runtime/folder.hpp"

namespace soden::command {
namespace {

constexpr unsigned demo_lenders = 5;
constexpr unsigned demo_rows = 20'000;
/// A lender lists one in so many of its range of numbers.
constexpr unsigned demo_spacing = 397;
constexpr std::chrono::seconds demo_patience{60};

bool keeps_demo = false;
volatile std::sig_atomic_t demo_interrupted = 0;
extern "C" void interrupt_demo(int /*signal*/) { demo_interrupted = 1; }

/// The working directory while it lives, so that the commands shown are short and are the ones run.
class Workplace {
 public:
  Workplace() : path_{(std::filesystem::temp_directory_path() / "soden-demo-XXXXXX").string()} {
    if (::mkdtemp(path_.data()) == nullptr || ::chdir(path_.c_str()) != 0) {
      throw Error{"folder_unwritable", fmt::format("cannot make {}: {}", path_, errno_text()), "set TMPDIR"};
    }
    path_ = std::filesystem::current_path().string();
  }
  ~Workplace() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;

 private:
  std::string path_;
};

std::string content_of(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream{path}.rdbuf();
  return content.str();
}

/// Real daemons, and a narrator who claims nothing that it has not checked. Lenders count from 1.
class Stage {
 public:
  explicit Stage(const Arguments& arguments) : silent_{arguments.json} {
    create_testnet(".", demo_lenders, ports_.first());
  }

  void say(const std::string& text) const {
    if (!silent_) print(text + '\n');
  }

  void start(unsigned lender) {
    const std::string log = name(lender) + ".log";
    daemons_.at(lender - 1)
        .emplace(std::vector<std::string>{program_, "run", "--dir", name(lender)},
                 ChildStreams{.out = log, .err = log});
    await(name(lender) + " starts", [&] {
      if (daemons_.at(lender - 1)->wait({}))
        fail(fmt::format("{} stopped: {}", name(lender), content_of(log)));
      return static_cast<bool>(connect_to_socket(Folder{name(lender)}.socket_file()));
    });
  }

  void stop(unsigned lender) {
    auto& daemon = daemons_.at(lender - 1);
    daemon->signal(SIGTERM);
    if (finish(*daemon) != 0) fail(name(lender) + " did not stop cleanly");
    daemon.reset();
  }

  enum class Shown { output, errors };

  /// Shows a command and one of its streams, and returns its output.
  std::string show(unsigned lender, std::vector<std::string> words, int expected_exit = 0,
                   Shown shown = Shown::output) {
    words.insert(words.begin(), {"--dir", name(lender)});
    std::string line = "soden";
    for (const std::string& word : words)
      line += word.find(' ') == std::string::npos ? ' ' + word : " '" + word + "'";
    say("   $ " + line);
    words.insert(words.begin(), program_);
    std::filesystem::remove("out");
    std::filesystem::remove("err");
    Child child{words, {.out = "out", .err = "err"}};
    if (finish(child) != expected_exit)
      fail(fmt::format("`{}` said {}{}", line, content_of("out"), content_of("err")));
    std::string output = content_of("out");
    std::istringstream lines{shown == Shown::output ? output : content_of("err")};
    while (std::getline(lines, line)) say(line.empty() ? line : "     " + line);
    return output;
  }

  /// Waits for `holds`, and then says so.
  void claim(const std::string& text, const std::function<bool()>& holds) {
    await(text, holds);
    claims_.push_back(text);
    say("   ok: " + text + '.');
  }

  /// Whether each running node is linked and ready, and has this many listings and the others' clock and
  /// hash.
  [[nodiscard]] bool all_hold(std::uint64_t listings) const {
    Json first;
    for (unsigned lender = 1; lender <= demo_lenders; ++lender) {
      if (!daemons_.at(lender - 1)) continue;
      const Json status = Stage::status(lender);
      if (first.is_null()) first = status;
      if (!flag_at(status, "ready") || count_at(status, "links") == 0 ||
          count_at(status, "listings") != listings || status.at("clock") != first.at("clock") ||
          status.at("content_hash") != first.at("content_hash")) {
        return false;
      }
    }
    return true;
  }

  /// Who lists the phone, as one node sees it.
  [[nodiscard]] static std::string listers(unsigned lender, const std::string& phone) {
    const Json answer = Json::parse(client(lender).post("/v1/check", dump({{"phone", phone}})).body);
    Json names = Json::array();
    for (const Json& match : answer.at("matches")) names.push_back(match.at("lender"));
    return joined(names);
  }

  /// How many of the phones a node says are listed, and how many it cannot say of.
  [[nodiscard]] std::pair<std::size_t, std::size_t> sweep(unsigned lender, const std::string& file) {
    const std::string rows = show(lender, {"screen", file}, 0, Shown::errors);
    const auto count = [&](std::string_view verdict) {
      std::size_t found = 0;
      for (std::size_t at = 0; (at = rows.find(verdict, at + 1)) != std::string::npos;) ++found;
      return found;
    };
    return {count(",listed,"), count(",unknown,")};
  }

  [[nodiscard]] static Json status(unsigned lender) {
    return Json::parse(client(lender).get("/v1/status").body);
  }

  [[nodiscard]] static std::string console_link(unsigned lender) {
    return Json::parse(client(lender).post("/v1/console", "").body).at("url");
  }

  [[nodiscard]] const Json& claims() const { return claims_; }

 private:
  static std::string name(unsigned lender) { return fmt::format("lender{}", lender); }
  static HttpClient client(unsigned lender) {
    return HttpClient{Folder{name(lender)}.socket_file(), demo_patience};
  }
  [[noreturn]] static void fail(const std::string& cause) {
    throw Error{"demo_failed", cause, "please report it"};
  }

  static void await(const std::string& what, const std::function<bool()>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + demo_patience;
    for (;; std::this_thread::sleep_for(Duration{10})) {
      if (demo_interrupted != 0)
        throw Error{"interrupted", "the demo was interrupted", "it leaves nothing behind"};
      if (holds()) return;
      if (std::chrono::steady_clock::now() > deadline) fail("it never became true that " + what);
    }
  }

  static int finish(Child& child) {
    await("a process ends", [&] { return child.wait({}).has_value(); });
    return *child.wait({});
  }

  bool silent_;
  std::string program_ = std::filesystem::read_symlink("/proc/self/exe");
  Workplace workplace_;
  FreePorts ports_{demo_lenders};
  std::array<std::optional<Child>, demo_lenders> daemons_;
  Json claims_ = Json::array();
};

std::string invented_phone(unsigned lender, unsigned number) {
  return fmt::format("03{}{:07}", lender + 1, 1'000'000 + number);
}

std::string write_invented_list(unsigned lender) {
  constexpr std::array categories{"late", "default", "fraud"};
  std::string name = fmt::format("list{}.csv", lender);
  std::ofstream file{name};
  file << "phone,category\n";
  for (unsigned row = 0; row < demo_rows; ++row) {
    file << invented_phone(lender, row * demo_spacing) << ',' << categories.at(row % categories.size())
         << '\n';
  }
  return name;
}

void stop_a_sweep(Stage& stage) {
  constexpr unsigned swept = 40'000;
  constexpr unsigned quota = 1'000;
  const auto listed_among = [](unsigned numbers) { return (numbers + demo_spacing - 1) / demo_spacing; };
  {
    std::ofstream file{"sweep.csv"};
    file << "phone\n";
    for (unsigned number = 0; number < swept; ++number) file << invented_phone(1, number) << '\n';
  }
  stage.say(fmt::format(
      "\n6. lender1 is back. Its list is open, so lender5 can read it by trying {} numbers in a row.",
      grouped(swept)));
  const std::size_t read = stage.sweep(5, "sweep.csv").first;
  stage.claim(fmt::format("lender5 found all {} of lender1's customers among them", listed_among(swept)),
              [&] { return read == listed_among(swept); });

  stage.say(
      "\n7. lender1 guards its list, which takes a vote, and gives lender5 a small quota. lender5 tries "
      "again.");
  stage.show(1, {"guard", "on"});
  const std::string vote = Stage::status(1).at("proposals").at(0).at("proposal");
  for (const unsigned lender : {2, 3}) stage.show(lender, {"member", "approve", vote, "--yes"});
  stage.claim("lender1's list is guarded, and every node has it so", [&] {
    return Stage::status(1).at("guard").at("state") == "guarded" && stage.all_hold(demo_lenders * demo_rows);
  });
  stage.show(1, {"guard", "quota", "lender5", std::to_string(quota)});
  stage.claim("lender5 has a link to lender1, and knows its quota",
              [&] { return Stage::status(5).at("guard").at("lists").at(0).at("quota") == quota; });
  const auto result = stage.sweep(5, "sweep.csv");
  stage.claim(
      fmt::format("the sweep stopped after {} numbers: it found {}, and the rest are unknown, not clear",
                  grouped(quota), result.first),
      [&] { return result.first <= listed_among(quota) + 1 && result.second == swept - quota; });
  stage.show(1, {"guard", "status"});
}

void catch_stacking(Stage& stage) {
  const std::string phone = "0905112233";
  stage.say(
      "\n8. Three lenders share signals, and lender4 adds a rule to its policy. One person applies to each "
      "in turn.");
  for (const unsigned lender : {2, 3, 4})
    stage.show(lender, {"signals", "on", "--yes"}, 0, Stage::Shown::errors);
  const std::string policy = R"([policy]
review = { of = ["listed", "stacking"] }
[[policy.rule]]
name = "listed"
[[policy.rule]]
name = "stacking"
reason = "applied elsewhere in the last hour"
min_applied = 2
within = "1h"
)";
  std::ofstream{Folder{"lender4"}.config_file(), std::ios::app} << policy;
  stage.show(4, {"policy", "reload"});
  stage.show(2, {"check", "--phone", phone, "--applied"});
  stage.show(3, {"check", "--phone", phone, "--applied"});
  const std::string third = stage.show(4, {"check", "--phone", phone, "--applied"});
  stage.claim(
      "the third application went to review, though nobody lists the person, and the answer names no lender",
      [&] {
        return third.starts_with("clear") && third.find("Decision: review") != std::string::npos &&
               third.find("lender2") == std::string::npos;
      });
}

int demo(const Arguments& arguments) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, interrupt_demo);
  constexpr std::uint64_t imported = demo_lenders * demo_rows;
  const std::string phone = "0913582746";
  Stage stage{arguments};

  stage.say("1. Five lenders each start a node. There is no server.");
  for (unsigned lender = 1; lender <= demo_lenders; ++lender) stage.start(lender);
  stage.claim("all five are linked and ready", [&] { return stage.all_hold(0); });

  stage.say(fmt::format("\n2. Each imports its own list of {} invented phone numbers.", grouped(demo_rows)));
  for (unsigned lender = 1; lender <= demo_lenders; ++lender)
    stage.show(lender, {"import", write_invented_list(lender)});
  stage.claim(
      fmt::format("every node holds all {} listings, with one clock and one content hash", grouped(imported)),
      [&] { return stage.all_hold(imported); });

  stage.say("\n3. lender1 lists a fraud. The same number, written another way, applies at lender5.");
  stage.show(1, {"add", "--phone", phone, "--category", "fraud", "--wait"});
  stage.show(5, {"check", "--phone", "+84 913 582 746"}, 1);
  stage.show(5, {"check", "--phone", "0987654321"}, 0);
  stage.claim("lender5 finds lender1's listing in its own replica",
              [&] { return Stage::listers(5, phone) == "lender1"; });

  stage.say("\n4. lender5 goes offline, and then lender1 withdraws the listing.");
  stage.stop(5);
  stage.show(1, {"remove", "--phone", phone});
  stage.claim("the four that run have dropped it", [&] { return stage.all_hold(imported); });
  stage.show(1, {"status"});

  stage.say("\n5. lender1 goes offline too. lender5 comes back, and catches up from the others.");
  stage.stop(1);
  stage.start(5);
  stage.claim("lender5 has the same clock and content hash as they have",
              [&] { return stage.all_hold(imported); });
  stage.show(5, {"check", "--phone", phone}, 0);

  stage.start(1);
  stop_a_sweep(stage);
  catch_stacking(stage);
  const std::string link = Stage::console_link(5);
  // Someone who watches it in the foreground gets the time to look.
  const bool waits = !keeps_demo && !arguments.json && can_ask() && ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
  print_result(arguments, {{"checked", stage.claims()}, {"console", link}},
               fmt::format("\n9. The console of lender5 is at\n   {}\n   {}", link,
                           waits        ? "Press Enter to end the demo."
                           : keeps_demo ? "Interrupt the demo to end it."
                                        : "It ends with the demo, which `soden demo --keep` keeps running."));
  pollfd keyboard{.fd = waits ? STDIN_FILENO : -1, .events = POLLIN};
  while ((waits || keeps_demo) && demo_interrupted == 0 && ::poll(&keyboard, 1, 100) <= 0) continue;
  demo_interrupted = 0;

  for (unsigned lender = 1; lender <= demo_lenders; ++lender) stage.stop(lender);
  stage.say("\nDone. `soden testnet` makes such a consortium for you to keep.");
  return 0;
}

const Command demo_command{
    Heading::setting_up, "demo", "Run five nodes and show them at work", demo, [](Syntax syntax) {
      syntax.flag("--keep", keeps_demo, "Keep them running until interrupted, for the console");
    }};

}  // namespace
}  // namespace soden::command
