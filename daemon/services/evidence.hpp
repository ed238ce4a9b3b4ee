#pragma once

// What a lender can later prove of an answer.

#include "daemon/services/answers.hpp"
#include "daemon/services/node.hpp"

namespace soden::service {

/// By the person's place in a check.
using References = std::map<std::size_t, std::string>;
/// Gives the JSON that the caller gets for one person.
using RenderAnswer = std::function<std::string(const Answers& answers, std::size_t person)>;

/// Trimmed, and in one Unicode form. Throws Error `bad_request` if it cannot be stored.
[[nodiscard]] std::string checked_reference(std::string_view reference, const Person& person);

/// Records the answers of the people who have references. It does not wait: once they are on disk, `done`
/// gets the answers with their `check_ids`, on any thread. Nothing may be answered after a failure.
void record_checks(
    Node& node, Answers answers, std::span<const Person> people, const References& references,
    const RenderAnswer& render, const risk::Actor& actor,
    const std::function<void(const std::exception_ptr& failure, std::shared_ptr<const Answers>)>& done);
/// The same, blocking.
[[nodiscard]] Answers recorded(Node& node, Answers answers, std::span<const Person> people,
                               const References& references, const RenderAnswer& render,
                               const risk::Actor& actor);

/// One of the two names what is sought.
struct CheckQuery {
  std::optional<std::string> check_id;
  std::optional<std::string> reference;
};

struct Explanation {
  risk::CheckRecord check;
  std::string policy_text;
};

// Each is itself recorded, and throws Error `unknown_check` if it finds none.

/// The newest `max_checks_explained`, oldest first.
[[nodiscard]] std::vector<Explanation> explain_checks(const Node& node, const CheckQuery& query,
                                                      const risk::Actor& actor);

struct Notice {
  std::uint64_t check_id = 0;
  /// By language.
  std::map<std::string, std::string> texts;
};

/// Of the newest such check, in one language or in all. Throws Error `not_refused` if it was allowed.
[[nodiscard]] Notice notice(const Node& node, const CheckQuery& query,
                            const std::optional<std::string>& language, bool names_lenders,
                            const risk::Actor& actor);

}  // namespace soden::service
