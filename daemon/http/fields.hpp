#pragma once

// The one reader of requests. Whatever is wrong with one throws Error, and no message quotes an identifier.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <simdjson.h>

#include "daemon/http/http.hpp"
#include "daemon/identifiers/canonical.hpp"
#include "keys/time.hpp"
#include "net/gossip/vector_clock.hpp"

namespace soden {

[[noreturn]] void refuse_request(const Phrase& cause, const std::string& remedy);

/// The fields of a body or a query. Each is taken once, so that what is left can be refused.
class Fields {
 public:
  /// It lasts as long as the Fields that it came from.
  using Value = simdjson::dom::element;

  /// Stricter than JSON: a key given twice is refused, since one of its values would be lost. An empty body
  /// reads as an empty object.
  explicit Fields(std::string_view body);
  explicit Fields(Query query);

  [[nodiscard]] std::optional<std::string> text(std::string_view key);
  [[nodiscard]] std::string required_text(std::string_view key);
  [[nodiscard]] bool flag(std::string_view key);
  /// A whole number, or its digits as text.
  [[nodiscard]] std::optional<std::uint64_t> count(std::string_view key);
  /// Text such as "5m", or a number of seconds.
  [[nodiscard]] std::optional<Duration> duration(std::string_view key);
  [[nodiscard]] Duration timeout(Duration usual, Duration longest);
  /// Text such as "20%".
  [[nodiscard]] std::optional<double> percent(std::string_view key);
  [[nodiscard]] std::optional<Day> day(std::string_view key);

  // Only a body has these.
  [[nodiscard]] std::optional<VectorClock> clock(std::string_view key);
  /// Empty unless it is a list of strings.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key);
  /// Empty unless it is a list.
  [[nodiscard]] std::optional<simdjson::dom::array> list(std::string_view key);
  /// Reads all that is left, as `read_person` does.
  bool person(const std::optional<Canonicalizer>& canonicalizer, Person& person, bool skips_invalid) const;
  [[nodiscard]] Person person(const std::optional<Canonicalizer>& canonicalizer) const;

  /// Whether all have been taken.
  [[nodiscard]] bool empty() const { return left_.empty(); }
  /// Refuses what is left. `known` lists, for the message, the keys that would have been taken.
  void finish(std::string_view known) const;
  /// For a request that has one key.
  [[nodiscard]] std::string only_text(std::string_view key);

 private:
  struct Field {
    std::string_view key;
    /// A body's.
    Value value;
    /// A query's value, or a body's string.
    std::optional<std::string_view> text;
  };

  std::optional<Field> take(std::string_view key);

  std::shared_ptr<simdjson::dom::document> body_;
  std::shared_ptr<const Query> query_;
  std::vector<Field> left_;
};

/// What a person in a batch may have beside identifiers.
struct Application {
  std::optional<std::string> reference;
  bool applied = false;
};

/// Reads an object whose every key names a kind into `person`, reusing its memory. With no `canonicalizer`
/// only the shape is checked, and the person is empty. Returns false if it has skipped an identifier that
/// cannot be read.
bool read_person(Fields::Value object, const std::optional<Canonicalizer>& canonicalizer, Person& person,
                 bool skips_invalid, Application& application);

}  // namespace soden
