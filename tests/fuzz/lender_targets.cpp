// What a node reads from its own lender: settings, requests, audit exports and followers; and letters.

#include "daemon/config/config.hpp"
#include "daemon/core/following.hpp"
#include "daemon/http/fields.hpp"
#include "daemon/json/json.hpp"
#include "daemon/risk/audit.hpp"
#include "daemon/risk/letters.hpp"
#include "daemon/store/memory_store.hpp"
#include "tests/fuzz/target.hpp"

namespace soden::fuzz {
namespace {

bool run_config(ByteView input) {
  const auto settings = attempt<Error>([&] { return parse_config(text_of(input), "soden.toml"); });
  if (settings)
    expect(parse_policy(settings->policy.text).text == settings->policy.text,
           "a policy's text reads as itself");
  return settings.has_value();
}

std::vector<Bytes> config_seeds() {
  return seeds_from(
      {"name = 'a'\nepsilon = '5m'\n[tcp]\nhttp = '127.0.0.1:1'\n[redis.aliases]\nk = 'phone'\n",
       "name = 'a'\n[policy]\ndeny = {any = 1, of = ['r'], score = 2.5}\nweights = {b = 0.3}\n"
       "[[policy.rule]]\nname = 'r'\nreason = 'why'\nkind = ['phone']\nmax_age = '9d'\npoints = -1\n"});
}

/// A second JSON library must find the very identifiers in a body that a node does.
bool run_check_body(ByteView input) {
  const Canonicalizer vietnam{"VN"};
  const auto person = attempt<Error>([&] { return Fields{text_of(input)}.person(vietnam); });
  if (!person) return false;
  Person expected;
  const Json body = Json::parse(text_of(input));
  for (const auto& field : body.items()) {
    for (const Json& value : field.value().is_array() ? field.value() : Json::array({field.value()})) {
      const Identifier identifier = vietnam.read(kind_named(field.key()).value(), value.get<std::string>());
      if (std::ranges::count(expected, identifier) == 0) expected.push_back(identifier);
    }
  }
  expect(*person == expected, "both readers of a check agree");
  return true;
}

std::vector<Bytes> check_body_seeds() {
  return seeds_from(
      {R"({"phone": "0913582746"})", R"({"email": "a@b.vn", "phone": ["+84 913 582 746", "0987654321"]})"});
}

bool run_query(ByteView input) {
  const auto query = attempt<Error>([&] { return decode_query(text_of(input)); });
  if (query && !query->empty())
    expect(decode_query(encode_query(*query).substr(1)) == *query, "a query survives being written again");
  return query.has_value();
}

std::vector<Bytes> query_seeds() { return seeds_from({"replace&column=phone%3DS%C4%90T&sheet=a+b"}); }

bool run_audit_line(ByteView input) {
  risk::audit::Verifier verifier{{}};
  return attempt<Error>([&] {
           verifier.take_exported(text_of(input));
           return verifier.finish();
         })
      .has_value();
}

std::vector<Bytes> audit_line_seeds() {
  SeededRandom random{1};
  const risk::Vault vault{SecretKey{random}};
  MemoryStore store;
  const auto transaction = store.write();
  const risk::AuditEntry audit_entry{"node", "add", {{"added", std::uint64_t{2}}}, {{"added", {1, 2}}}};
  risk::audit::append(*transaction, vault, {&audit_entry, 1});
  std::vector<Bytes> seeds;
  risk::audit::read(*transaction, vault, 0, [&](const risk::audit::Record& record) {
    // Only the white space around a line can change without breaking it.
    seeds.push_back(copy_of(bytes_of(std::string(300, ' ') + record.exported())));
    return true;
  });
  return seeds;
}

std::vector<Bytes> letter_seeds() {
  return {risk::Letter{{{.id = 1, .subjects = {{2, Kind::phone}}, .reason = "paid"}},
                       {{.id = 3, .state = risk::Dispute::State::upheld}}}
              .encode()};
}

std::vector<Bytes> poll_seeds() {
  const following::Request request{5, true, {{1, {2, 3}}, {4, {2}}}};
  return {following::Poll{2, {{1, {}}}}.encode(), following::Poll{.request = request}.encode()};
}

std::vector<Bytes> supply_seeds() {
  const following::Reply reply{5, {{6, 2, 7}}, {{1, 1}, {4, 0, Why::quota}}};
  return {following::Supply{.versions = {{1, 2}},
                            .sealed_key = {3},
                            .feeds = {{.lender = 1, .age = Duration{5}, .updates = {{4}}}},
                            .relays = true}
              .encode(),
          following::Supply{.reply = reply}.encode()};
}

std::vector<Bytes> briefing_seeds() {
  return {following::Briefing{"[policy]", {1}, {{Hash{}, Token{"app"}}}, {{{7, Kind::email}}}}.encode()};
}

}  // namespace

std::vector<Target> lender_targets() {
  return {{"config", run_config, config_seeds},
          {"check_body", run_check_body, check_body_seeds},
          {"query", run_query, query_seeds},
          {"audit_line", run_audit_line, audit_line_seeds},
          {"letter", survives_recoding<risk::Letter>, letter_seeds},
          {"poll", survives_recoding<following::Poll>, poll_seeds},
          {"supply", survives_recoding<following::Supply>, supply_seeds},
          {"briefing", survives_recoding<following::Briefing>, briefing_seeds}};
}

}  // namespace soden::fuzz
