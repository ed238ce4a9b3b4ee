#pragma once

#include <set>

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include "daemon/identifiers/dates.hpp"
#include "tests/support/harness.hpp"

// Boost.Test would take a JSON value for a collection.
#define EXPECT_JSON(actual, expected) BOOST_TEST(Json(actual).dump() == Json::parse(expected).dump())

namespace soden::test {

/// A running consortium of one.
struct LoneNode {
  LoneNode() { net.start(); }

  std::string file(std::string_view content) {
    return write_file(net.file(fmt::format("file{}", ++files)), content);
  }
  [[nodiscard]] int listings() const { return node.status().at("listings"); }
  [[nodiscard]] int seq() const { return node.status().at("clock").at("lender1"); }

  Testnet net{1};
  Lender& node = net[1];
  int files = 0;
};

inline boost::test_tools::assertion_result has(std::string_view text, std::string_view part) {
  boost::test_tools::assertion_result result{text.find(part) != std::string_view::npos};
  if (!result) result.message() << '"' << part << "\" is not in: " << text;
  return result;
}

/// The code in the error object of a command that was given `--json` and exited 2.
inline std::string refusal_of(const Outcome& outcome) {
  if (outcome.exit_code != 2)
    return fmt::format("exit {}: {}{}", outcome.exit_code, outcome.out, outcome.err);
  return Json::parse(outcome.err).at("error").at("code");
}

/// As "400 bad_request".
inline std::string refusal_of(const Reply& reply) {
  const Json body = Json::parse(reply.body);
  return fmt::format("{} {}", reply.status,
                     body.contains("error") ? body["error"].value("code", "") : reply.body);
}

inline Json only(const Json& object, const Words& keys) {
  Json some = Json::object();
  for (const std::string& key : keys) some[key] = object.at(key);
  return some;
}

inline std::string nth_phone(int number) { return fmt::format("091{:07}", number); }

/// A clean list of the phones from `first` up to, but not including, `end`.
inline std::string phone_list(int first, int end) {
  std::string list = "phone\n";
  for (int number = first; number < end; ++number) list += nth_phone(number) + '\n';
  return list;
}

inline std::string days_from_now(int days) {
  return format_day(day_of(SystemTime{}.wall()) + std::chrono::days{days});
}

/// The names in a folder, in order.
inline std::string names_in(const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) names.insert(entry.path().filename());
  return fmt::format("{}", fmt::join(names, " "));
}

inline std::string mode_of(const std::filesystem::path& path) {
  return fmt::format("{:o}", static_cast<unsigned>(std::filesystem::status(path).permissions()));
}

/// Runs a command on a terminal of its own, on which `typed` is typed. Both streams come back as `out`.
inline Outcome run_on_terminal(const Lender& lender, const Words& arguments, std::string_view typed) {
  const std::string line = fmt::format("'{}' --dir '{}' '{}'", soden_program(), lender.dir().string(),
                                       fmt::join(arguments, "' '"));
  return run_program({"script", "--quiet", "--return", "--command", line, "/dev/null"}, typed);
}

}  // namespace soden::test
