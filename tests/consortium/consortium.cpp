#include "tests/consortium/consortium.hpp"

#include <algorithm>
#include <iostream>
#include <stdexcept>

#include <boost/test/results_collector.hpp>

namespace soden::test {
namespace {

std::string batch_of(int first, int end, int stride) {
  std::string body = R"({"people":[)";
  for (int phone = first; phone < end; phone += stride) {
    body += (phone == first ? R"({"phone":")" : R"(,{"phone":")") + nth_phone(phone) + R"("})";
  }
  return body + "]}";
}

/// Parsing every answer of a batch would take most of the suite's time, so a repeated one is parsed once.
Words gists_in(std::string_view reply) {
  constexpr std::string_view opening = R"({"verdict")";
  if (reply.find(R"("error")") != std::string_view::npos)
    throw std::runtime_error{std::string{reply.substr(0, 500)}};
  reply = reply.substr(0, reply.rfind(']') + 1);
  Words gists;
  std::string_view previous;
  for (std::size_t at = reply.find(opening); at != std::string_view::npos;) {
    const std::size_t next = reply.find(opening, at + 1);
    const std::string_view text = reply.substr(at, std::min(next, reply.size()) - 1 - at);
    gists.push_back(text == previous ? gists.back() : gist_of(Json::parse(text)));
    previous = text;
    at = next;
  }
  return gists;
}

bool test_has_failed() {
  const auto id = boost::unit_test::framework::current_test_case_id();
  return std::uncaught_exceptions() > 0 ||
         boost::unit_test::results_collector.results(id).p_assertions_failed > 0U;
}

void show(const Lender& lender) {
  constexpr std::size_t tail = 2000;
  std::cerr << "--- " << lender.dir().filename().string() << '\n';
  try {
    const std::string log = lender.log();
    std::cerr << log.substr(log.size() - std::min(log.size(), tail));
    std::cerr << lender.run({"status"}, {}, 5s).out;
  } catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
  }
}

}  // namespace

Consortium::Consortium(std::size_t size, const Words& options) : ports_{size + 5}, ports_used_{size} {
  if (size == 0) return;
  Lender{folder_.path()}.must(joined(
      {"testnet", "--nodes", std::to_string(size), "--base-port", std::to_string(ports_.first())}, options));
  for (std::size_t number = 1; number <= size; ++number) vacancy(fmt::format("lender{}", number)).start();
  for (const Lender& lender : lenders_)
    AWAIT(lender.status().at("links") >= std::min<std::size_t>(size - 1, 4));
}

Consortium::~Consortium() {
  if (test_has_failed()) std::ranges::for_each(lenders_, show);
}

Lender& Consortium::found(const std::string& name, const Words& options) {
  Lender& founder = vacancy(name);
  founder.must(joined({"init", "--name", name, "--found", "club", "--region", "VN"}, options));
  founder.start();
  return founder;
}

Lender& Consortium::apply(const std::string& name, const Lender& way_in, const Words& options) {
  Lender& applicant = vacancy(name);
  applicant.must(joined({"init", "--name", name}, options));
  applicant.must({"join", way_in.card()});
  applicant.start();
  return applicant;
}

void Consortium::pass(const Words& motion, const Numbers& voters) {
  const Lender& proposer = (*this)[voters.front()];
  const Json version = proposer.status().at("roster_version");
  const std::string id = proposer.must(joined({"member", "--yes"}, motion)).at("proposal");
  for (const std::size_t voter : std::span{voters}.subspan(1)) {
    AWAIT((*this)[voter].status().at("proposals").dump().find(id) != std::string::npos);
    (*this)[voter].must({"member", "approve", id, "--yes"});
  }
  for (const std::size_t voter : voters) AWAIT((*this)[voter].status().at("roster_version") > version);
}

void Consortium::admit(const Lender& applicant, const Numbers& voters) {
  pass({"add", applicant.card()}, voters);
  AWAIT(applicant.is_ready());
}

void Consortium::start(const Numbers& numbers) {
  for (const std::size_t number : numbers) (*this)[number].start();
}

void Consortium::stop(const Numbers& numbers) {
  for (const std::size_t number : numbers) BOOST_TEST((*this)[number].stop() == 0);
}

bool Consortium::agree(const Numbers& numbers) {
  std::set<Json> states;
  for (const std::size_t number : numbers) {
    const Json status = (*this)[number].status();
    const auto is_partial = [](const Json& lender) { return lender.at("partial") == true; };
    if (status.at("ready") != true || std::ranges::any_of(status.at("lenders"), is_partial)) return false;
    states.insert(only(status, {"roster_version", "clock", "content_hash"}));
  }
  return states.size() == 1;
}

std::string Consortium::list(int first, int end) const {
  return write_file(file(fmt::format("list-{}-{}.csv", first, end)), phone_list(first, end));
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Json add(const Lender& lender, int phone, const Words& options) {
  return lender.must(joined({"add", "--phone", nth_phone(phone)}, options));
}

Json withdraw(const Lender& lender, int phone, const Words& options) {
  return lender.must(joined({"remove", "--phone", nth_phone(phone)}, options));
}

std::string gist_of(const Json& answer) {
  if (!answer.contains("verdict")) return answer.dump();
  if (answer["verdict"] == "clear") return "clear";
  if (answer["verdict"] == "unknown") return "unknown: " + answer.at("reason").get<std::string>();
  std::multiset<std::string> lenders;
  for (const Json& match : answer.at("matches")) lenders.insert(match.at("lender").get<std::string>());
  return fmt::format("{}", fmt::join(lenders, " "));
}

std::string answer(const Lender& lender, int phone, Json options) {
  options["phone"] = nth_phone(phone);
  return gist_of(lender.post("/v1/check", options));
}

std::string answers(const Lender& lender, int first, int end) {
  constexpr int batch_size = 10'000;
  Words gists;
  for (int start = first; start < end; start += batch_size) {
    const Reply reply =
        lender.client().post("/v1/check/batch", batch_of(start, std::min(end, start + batch_size), 1));
    std::ranges::move(gists_in(reply.body), std::back_inserter(gists));
  }
  Words runs;
  for (auto run = gists.begin(); run != gists.end() && runs.size() < 30;) {
    const auto next = std::find_if(run, gists.end(), [&](const std::string& gist) { return gist != *run; });
    const auto from = first + (run - gists.begin());
    runs.push_back(next - run == 1 ? fmt::format("{} {}", from, *run)
                                   : fmt::format("{}-{} {}", from, from + (next - run) - 1, *run));
    run = next;
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

Json view(const Lender& observer, const std::string& name) {
  const Json status = observer.status();
  for (const Json& lender : status.at("lenders")) {
    if (lender.at("name") == name) return lender;
  }
  return Json::object();
}

bool is_linked(const Lender& observer, const std::string& name) {
  return view(observer, name).value("connected", false);
}

bool warns(const Lender& lender, std::string_view part) {
  return lender.status().at("warnings").dump().find(part) != std::string::npos;
}

std::string members(const Lender& lender) {
  const Json status = lender.status();
  std::set<std::string> names;
  for (const Json& member : status.at("lenders")) names.insert(member.at("name").get<std::string>());
  return fmt::format("{}", fmt::join(names, " "));
}

std::size_t open_proposals(const Lender& lender) { return lender.status().at("proposals").size(); }

std::size_t times_logged(const Lender& lender, std::string_view part) {
  const std::string log = lender.log();
  std::size_t count = 0;
  for (auto at = log.find(part); at != std::string::npos; at = log.find(part, at + 1)) ++count;
  return count;
}

std::uint64_t memory_mb(const Lender& lender, const std::string& field) {
  const std::string status = read_file(fmt::format("/proc/{}/status", lender.daemon().pid()));
  return std::stoull(status.substr(status.find(field + ':')).substr(field.size() + 1)) >> 10;
}

void configure(const Lender& lender, const std::string& key, const std::string& value) {
  const auto path = lender.dir() / "soden.toml";
  std::string text = read_file(path);
  const std::size_t start = std::min(text.find('\n' + key + " ="), text.find("\n# " + key + " ="));
  if (start == std::string::npos) throw std::runtime_error{"soden.toml has no line for " + key};
  text.replace(start, text.find('\n', start + 1) - start,
               fmt::format("\n{}{} = {}", value.empty() ? "# " : "", key, value));
  write_file(path, text);
}

void restore(Lender& lender, const std::string& backup, const Words& options) {
  lender.kill();
  const std::string key = write_file(backup + ".key", read_file(lender.dir() / "identity.key"));
  std::filesystem::remove_all(lender.dir());
  lender.must(joined({"restore", backup, "--keys", key}, options));
}

void lose_store(Lender& lender) {
  lender.kill();
  std::filesystem::remove_all(lender.dir() / "store");
}

Words days_later(int days) {
  return {"env", "LD_PRELOAD=" FAKETIME_LIBRARY, "FAKETIME_DONT_FAKE_MONOTONIC=1",
          fmt::format("FAKETIME=+{}d", days)};
}

Repeater::Repeater(const Lender& lender, std::function<bool(HttpClient&)> step)
    : thread_{[this, client = lender.client(), step = std::move(step)](const std::stop_token& stop) mutable {
        for (; !stop.stop_requested(); ++steps_) {
          try {
            if (!step(client)) ++faults_;
          } catch (const std::exception&) {
            ++faults_;
            std::this_thread::sleep_for(5ms);
          }
        }
      }} {}

int Repeater::finish() {
  const int enough = steps_ + 2;
  AWAIT(steps_ >= enough);
  thread_ = {};
  return faults_;
}

std::function<bool(HttpClient&)> always(Words verdicts, int first, int end, int count) {
  const std::string body = batch_of(first, end, std::max(1, (end - first) / count));
  return [body, verdicts = std::move(verdicts)](HttpClient& client) {
    const Json reply = Json::parse(client.post("/v1/check/batch", body).body);
    return std::ranges::all_of(reply.at("answers"), [&](const Json& one) {
      return std::ranges::count(verdicts, one.at("verdict").get<std::string>()) > 0;
    });
  };
}

}  // namespace soden::test
