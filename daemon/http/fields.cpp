#include "daemon/http/fields.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "daemon/config/config.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/json/json.hpp"
#include "daemon/services/limits.hpp"

namespace soden {
namespace {

std::string quoted_key(std::string_view key) { return dump(key.substr(0, 40)); }

[[noreturn]] void refuse_depth() {
  refuse_request(fmt::format("the body nests more than {} deep", max_json_depth), "see docs/http.md");
}

void read_identifier(const Canonicalizer& canonicalizer, Kind kind, std::string_view text,
                     Identifier& identifier) {
  identifier.kind = kind;
  if (canonicalizer.read_if_usual(kind, text, identifier.value)) return;
  try {
    canonicalizer.read(kind, text, identifier);
  } catch (const Error& error) {
    const std::string_view refusal = canonicalizer.canonicalize(kind, text, identifier.value).refusal;
    throw Error{error.code(), phrase("bad_identifier", "the {} {}", name_of(kind), stock_phrase(refusal)),
                std::string{error.what()}.substr(error.cause().text.size() + 2)};
  }
}

/// simdjson does not say where a body went wrong, so a second look at one that it has refused does.
[[noreturn]] void refuse_syntax(std::string_view body) {
  struct FaultFinder : nlohmann::detail::json_sax_acceptor<Json> {
    bool start_object(std::size_t /*size*/) { return open(); }
    bool start_array(std::size_t /*size*/) { return open(); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }
    // The library's message would quote the body.
    static bool parse_error(std::size_t position, const std::string& /*token*/,
                            const Json::exception& /*why*/) {
      throw Error{"invalid_json", fmt::format("the body is not JSON, from byte {}", position),
                  R"(send UTF-8 like {"phone": "..."})"};
    }

   private:
    bool open() {
      if (depth_++ == max_json_depth) refuse_depth();
      return true;
    }
    bool close() { return depth_-- > 0; }

    std::size_t depth_ = 0;
  } finder;
  if (const auto zero = body.find('\0'); zero != std::string_view::npos)
    throw Error{"invalid_json", fmt::format("byte {} of the body is zero", zero + 1),
                "send UTF-8, not UTF-16"};
  Json::sax_parse(body, &finder);
  throw Error{"invalid_json", "the body has a number of more than 64 bits", "put it in double quotes"};
}

void require_distinct_keys(simdjson::dom::object object) {
  thread_local std::vector<std::string_view> keys;
  keys.clear();
  for (const auto& field : object) keys.push_back(field.key);
  std::ranges::sort(keys);
  if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end())
    refuse_request(quoted_key(*twice) + " is given twice", "give it once, with a list for several values");
}

void require_plain_shape(Fields::Value value, std::size_t depth) {
  if (!value.is_object() && !value.is_array()) return;
  if (depth == max_json_depth) refuse_depth();
  if (value.is_array()) {
    for (const Fields::Value item : simdjson::dom::array{value}) require_plain_shape(item, depth + 1);
    return;
  }
  const simdjson::dom::object object{value};
  if (object.size() > 1) require_distinct_keys(object);
  for (const auto& field : object) require_plain_shape(field.value, depth + 1);
}

Fields::Value parse_body(std::string_view body, simdjson::dom::document& document) {
  // A parser keeps five times its largest body, so a thread holds on to one only for the usual sizes.
  constexpr std::size_t usual_bytes = 1 << 20;
  thread_local simdjson::dom::parser kept;
  simdjson::dom::parser passing;
  const std::string_view json = body.substr(body.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  Fields::Value root;
  const auto failure = (json.size() <= usual_bytes ? kept : passing)
                           .parse_into_document(document, json.data(), json.size())
                           .get(root);
  if (failure == simdjson::MEMALLOC) throw std::bad_alloc{};
  if (failure != simdjson::SUCCESS) refuse_syntax(body);
  require_plain_shape(root, 0);
  return root;
}

bool read_identifiers(const auto& fields, const std::optional<Canonicalizer>& canonicalizer, Person& person,
                      bool skips_invalid, Application* application = nullptr) {
  bool is_whole = true;
  std::size_t given = 0;
  std::size_t kept = 0;
  for (const auto& field : fields) {
    const auto kind = kind_named(field.key);
    if (!kind && application != nullptr && field.key == "reference") {
      if (!field.value.is_string())
        refuse_request(R"("reference" must be a string)", "put it in double quotes");
      application->reference = field.value.get_string().value_unsafe();
      continue;
    }
    if (!kind && application != nullptr && field.key == "applied") {
      if (field.value.get(application->applied) != simdjson::SUCCESS)
        refuse_request(R"("applied" is a flag)", "give true or false");
      continue;
    }
    if (!kind)
      throw Error{"unknown_key", quoted_key(field.key) + " is not a kind of identifier",
                  "use " + kinds_in_words()};
    const auto read = [&](Fields::Value value) {
      std::string_view text;
      if (value.get(text) != simdjson::SUCCESS) {
        throw Error{"invalid_identifier", quoted_key(field.key) + " must be a string or a list of strings",
                    "put numbers in double quotes, and leave out a kind that you do not have"};
      }
      if (!canonicalizer) return;
      if (kept == person.size()) person.emplace_back();
      if (skips_invalid && !canonicalizer->canonicalize(*kind, text, person[kept].value)) {
        is_whole = false;
        return;
      }
      read_identifier(*canonicalizer, *kind, text, person[kept]);
      if (std::ranges::count(std::span{person}.first(kept), person[kept]) == 0) ++kept;
    };
    simdjson::dom::array list;
    const bool is_list = field.value.get(list) == simdjson::SUCCESS;
    given += is_list ? list.size() : 1;
    if (given > max_person_identifiers) throw too_many_identifiers_error();
    if (!is_list) {
      read(field.value);
      continue;
    }
    for (const Fields::Value value : list) read(value);
  }
  if (given == 0) throw Error{"no_identifier", "no identifier is given", "give a " + kinds_in_words()};
  person.resize(kept);
  order_by_kind(person);
  return is_whole;
}

}  // namespace

void refuse_request(const Phrase& cause, const std::string& remedy) {
  throw Error{"bad_request", cause, remedy};
}

Fields::Fields(std::string_view body) : body_{std::make_shared<simdjson::dom::document>()} {
  if (body.empty()) return;
  simdjson::dom::object object;
  if (parse_body(body, *body_).get(object) != simdjson::SUCCESS)
    refuse_request("the body is not a JSON object", R"(send one like {"phone": "..."})");
  left_.reserve(object.size());
  for (const auto& [key, value] : object)
    left_.push_back(
        {key, value, value.is_string() ? std::optional{value.get_string().value_unsafe()} : std::nullopt});
}

Fields::Fields(Query query) : query_{std::make_shared<const Query>(std::move(query))} {
  for (const auto& [key, text] : *query_) {
    if (query_->count(key) > 1) refuse_request(quoted_key(key) + " is given twice", "give it once");
    left_.push_back({key, {}, text});
  }
}

std::optional<Fields::Field> Fields::take(std::string_view key) {
  const auto found = std::ranges::find(left_, key, &Field::key);
  if (found == left_.end()) return std::nullopt;
  const Field field = *found;
  left_.erase(found);
  return field;
}

std::optional<std::string> Fields::text(std::string_view key) {
  const auto field = take(key);
  if (!field) return std::nullopt;
  if (!field->text) refuse_request(quoted_key(key) + " must be a string", "put it in double quotes");
  return std::string{*field->text};
}

std::string Fields::required_text(std::string_view key) {
  auto given = text(key);
  if (!given) refuse_request(quoted_key(key) + " is missing", "add it to the body");
  return std::move(*given);
}

bool Fields::flag(std::string_view key) {
  const auto field = take(key);
  if (!field) return false;
  if (body_ && field->value.is_bool()) return field->value.get_bool().value_unsafe();
  if (query_ && (field->text == "" || field->text == "true" || field->text == "1")) return true;
  if (query_ && (field->text == "false" || field->text == "0")) return false;
  refuse_request(quoted_key(key) + " is a flag", "give true or false");
}

std::optional<std::uint64_t> Fields::count(std::string_view key) {
  const auto field = take(key);
  if (!field) return std::nullopt;
  const std::string digits = field->text ? std::string{*field->text} : simdjson::minify(field->value);
  std::uint64_t number = 0;
  const auto [rest, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (failure != std::errc{} || rest != digits.data() + digits.size())
    refuse_request(quoted_key(key) + " is not a whole number", "give its digits alone");
  return number;
}

std::optional<Duration> Fields::duration(std::string_view key) {
  const auto field = take(key);
  if (!field) return std::nullopt;
  const auto span = parse_duration(field->text ? std::string{*field->text} : simdjson::minify(field->value));
  if (!span)
    refuse_request(quoted_key(key) + " is not a length of time",
                   "write it like 500ms, 30s, 5m or 2h, or in seconds");
  return span;
}

Duration Fields::timeout(Duration usual, Duration longest) {
  const Duration given = duration("timeout").value_or(usual);
  if (given > longest)
    refuse_request("the timeout is too long", fmt::format("use at most {}s", longest.count() / 1000));
  return given;
}

std::optional<double> Fields::percent(std::string_view key) {
  const auto given = text(key);
  if (!given) return std::nullopt;
  const auto number = risk::parse_percent(*given);
  if (!number) refuse_request(quoted_key(key) + " is not a percentage", "write it like 20%");
  return number;
}

std::optional<Day> Fields::day(std::string_view key) {
  const auto given = text(key);
  return given ? std::optional{parse_iso_day(*given)} : std::nullopt;
}

std::optional<VectorClock> Fields::clock(std::string_view key) {
  const auto field = take(key);
  if (!field) return std::nullopt;
  const auto require = [](simdjson::error_code failure) {
    if (failure != simdjson::SUCCESS)
      refuse_request("that is not a clock", "pass on the `clock` of an earlier reply");
  };
  simdjson::dom::object object;
  require(field->value.get(object));
  VectorClock::Entries entries;
  for (const auto& [lender, seq] : object) require(seq.get(entries[std::string{lender}]));
  return VectorClock{std::move(entries)};
}

std::optional<simdjson::dom::array> Fields::list(std::string_view key) {
  const auto field = take(key);
  return field && field->value.is_array() ? std::optional{field->value.get_array().value_unsafe()}
                                          : std::nullopt;
}

std::vector<std::string> Fields::texts(std::string_view key) {
  const auto items = list(key);
  if (!items) return {};
  std::vector<std::string> all;
  for (const Value item : *items) {
    if (!item.is_string()) return {};
    all.emplace_back(item.get_string().value_unsafe());
  }
  return all;
}

bool Fields::person(const std::optional<Canonicalizer>& canonicalizer, Person& person,
                    bool skips_invalid) const {
  return read_identifiers(left_, canonicalizer, person, skips_invalid);
}

Person Fields::person(const std::optional<Canonicalizer>& canonicalizer) const {
  Person read;
  person(canonicalizer, read, false);
  return read;
}

void Fields::finish(std::string_view known) const {
  if (left_.empty()) return;
  throw Error{"unknown_key", quoted_key(std::ranges::min(left_, {}, &Field::key).key) + " means nothing here",
              fmt::format("use {}", known)};
}

std::string Fields::only_text(std::string_view key) {
  std::string given = required_text(key);
  finish(key);
  return given;
}

bool read_person(Fields::Value object, const std::optional<Canonicalizer>& canonicalizer, Person& person,
                 bool skips_invalid, Application& application) {
  if (!object.is_object()) refuse_request("a person must be an object", R"(write it like {"phone": "..."})");
  return read_identifiers(object.get_object().value_unsafe(), canonicalizer, person, skips_invalid,
                          &application);
}

}  // namespace soden
