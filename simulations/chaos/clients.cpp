#include "simulations/chaos/clients.hpp"

#include <algorithm>
#include <numeric>

#include "keys/error.hpp"

namespace soden::chaos {
namespace {

using test::Json;

/// Half of all traffic goes to these few, so that checks race with writes.
constexpr Key busy_keys = 200;

std::string phone_of(Key key) { return fmt::format("09{:08}", key); }
Key draw_key(Random& random) {
  return static_cast<Key>(random.below(random.below(2) == 0 ? busy_keys : key_count));
}

bool is_outage(const Error& error) {
  return error.code() == "node_down" || error.code() == "connection_lost";
}

}  // namespace

void Writer::step() {
  Random& random = session_.random;
  const auto state = static_cast<State>(random.below(2) == 0 ? absent : 1 + random.below(3));
  if (random.below(400) != 0) return (void)write_one(draw_key(random), state);
  const auto count = static_cast<Key>(2 + random.below(key_count / 3));
  write_file(static_cast<Key>(random.below(key_count - count)), count, state);
}

bool Writer::write_one(Key key, State state) {
  Json body{{"phone", phone_of(key)}};
  if (state != absent) body["category"] = state_names.at(state);
  return send({key}, state, state == absent ? "/v1/listings/remove" : "/v1/listings", body.dump());
}

void Writer::write_file(Key first, Key count, State state) {
  std::vector<Key> keys(count);
  std::iota(keys.begin(), keys.end(), first);
  std::string file = "phone,category\n";
  for (const Key key : keys) {
    file += fmt::format("{},{}\n", phone_of(key), state == absent ? "" : state_names.at(state));
  }
  send(std::move(keys), state, state == absent ? "/v1/listings/remove/file" : "/v1/import", file);
}

bool Writer::send(std::vector<Key> keys, State state, const char* target, const std::string& body) {
  auto& [lender, http, random, model, record] = session_;
  const bool is_single = keys.size() == 1;
  bool begun = false;
  try {
    http.connect();
    model.begin(lender, std::move(keys), state);
    begun = true;
    const Reply reply = http.post(target, body);
    const Json result = Json::parse(reply.body);
    if (reply.status == 200) {
      const std::uint64_t seq = result.at("clock").at(lender_name(lender));
      if (seq < model.acknowledged(lender))
        record.violation(lender_name(lender) + " has lost its own updates");
      model.acknowledge(lender, seq);
      record.count(is_single ? "writes acknowledged" : "writes acknowledged, of a file");
      return true;
    }
    // A file goes in as several updates, so some of a refused one may be in.
    if (is_single) model.refuse(lender);
    const std::string code = result.at("error").at("code");
    record.count("writes refused: " + code);
    if (code != "store_unwritable" && code != "not_ready" && code != "shutting_down") {
      record.violation(lender_name(lender) + " refused a good write: " + reply.body);
    }
  } catch (const Error& error) {
    if (!is_outage(error)) throw;
    if (begun) record.count("writes whose acknowledgement was lost");
  }
  return false;
}

void Writer::sabotage() {
  const Key key = key_count - 1;
  if (write_one(key, 1)) session_.http.post("/v1/listings/remove", Json{{"phone", phone_of(key)}}.dump());
}

void Checker::step() {
  std::vector<Key> keys(1 + session_.random.below(20));
  std::ranges::generate(keys, [&] { return draw_key(session_.random); });
  check(keys);
}

std::size_t Checker::check(const std::vector<Key>& keys) {
  Json people = Json::array();
  for (const Key key : keys) people.push_back({{"phone", phone_of(key)}});
  Reply reply;
  try {
    reply = session_.http.post("/v1/check/batch", Json{{"people", people}}.dump());
  } catch (const Error& error) {
    if (!is_outage(error)) throw;
    return 0;
  }
  const Json result = Json::parse(reply.body);
  if (reply.status != 200) {
    if (result.at("error").at("code") == "shutting_down") return 0;
    session_.record.violation(lender_name(session_.lender) + " refused a check: " + reply.body);
    return 0;
  }
  std::size_t answered = 0;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const Json& answer = result.at("answers").at(index);
    const std::string verdict = answer.at("verdict");
    session_.record.count("answers: " + verdict);
    note_clock(answer);
    if (verdict == "unknown") continue;
    if (answer.at("matches").empty() != (verdict == "clear")) {
      session_.record.violation("a verdict belies its matches: " + answer.dump());
    }
    judge(answer, keys[index]);
    ++answered;
  }
  return answered;
}

void Checker::note_clock(const Json& answer) {
  const std::vector<std::string> stale = answer.at("stale");
  for (std::size_t lender = 0; lender < lender_count; ++lender) {
    const std::string name = lender_name(lender);
    const std::uint64_t seq = answer.at("clock").at(name);
    if (seq < clock_.at(lender)) {
      session_.record.violation(fmt::format("at {}, the clock of {} fell from {} to {}",
                                            lender_name(session_.lender), name, clock_.at(lender), seq));
    }
    clock_.at(lender) = seq;
    if (std::ranges::find(stale, name) == stale.end()) held_.at(lender) = seq;
  }
}

void Checker::judge(const Json& answer, Key key) {
  std::map<std::string, State> shown;
  for (const Json& match : answer.at("matches")) {
    const std::string category = match.at("category");
    shown[match.at("lender")] =
        static_cast<State>(std::ranges::find(state_names, category) - state_names.begin());
  }
  bool exact = true;
  for (std::size_t lender = 0; lender < lender_count; ++lender) {
    const auto ruling = session_.model.judge(lender, key, held_.at(lender), shown[lender_name(lender)]);
    if (ruling.violation) session_.record.violation(lender_name(session_.lender) + ": " + *ruling.violation);
    exact &= ruling.exact;
  }
  if (exact) session_.record.count("answers that were the only one allowed");
}

}  // namespace soden::chaos
