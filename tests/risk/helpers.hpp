#pragma once

#include <fstream>

#include "tests/consortium/consortium.hpp"

namespace soden::test {

inline const std::string an_id = "001088012345";
inline const std::string another_id = "079190054321";

inline Json check_of(const Lender& lender, int phone, const std::string& national_id = {}) {
  Json person{{"phone", nth_phone(phone)}};
  if (!national_id.empty()) person["national_id"] = national_id;
  return lender.post("/v1/check", person);
}

/// As "listed deny".
inline std::string ruling_of(const Json& answer) {
  return answer.at("verdict").get<std::string>() + ' ' + answer.at("decision").get<std::string>();
}

inline void append_config(const Lender& lender, std::string_view lines) {
  std::ofstream{lender.dir() / "soden.toml", std::ios::app} << lines;
}

/// Everything that a stopped node has written, its log included.
inline std::string traces_of(const Lender& lender) {
  std::string everything = lender.log();
  for (const auto& entry : std::filesystem::recursive_directory_iterator{lender.dir()}) {
    if (entry.is_regular_file()) everything += read_file(entry.path());
  }
  return everything;
}

/// One field of each object, with spaces between.
inline std::string each(const Json& objects, const std::string& key) {
  Words values;
  for (const Json& object : objects)
    values.push_back(object.at(key).is_string() ? object[key].get<std::string>() : object[key].dump());
  return fmt::format("{}", fmt::join(values, " "));
}

inline std::string redis_says(const Lender& lender, int phone) {
  return run_program({"redis-cli", "-s", lender.dir() / "resp.sock", "SISMEMBER", "phone", nth_phone(phone)})
      .out;
}

inline Json disputes_at(const Lender& lender) {
  return lender.must({"dispute", "list", "--all"}).at("disputes");
}
inline std::string states_at(const Lender& lender) { return each(disputes_at(lender), "state"); }
inline std::string flags_at(const Lender& lender, int phone) {
  return each(check_of(lender, phone).at("matches"), "disputed");
}

inline std::string dispute(const Lender& lender, int phone, Words options = {}) {
  options.insert(options.begin(),
                 {"dispute", "--phone", nth_phone(phone), "--reason", "showed a settlement letter"});
  return lender.must(options).at("disputes").at(0).at("id");
}

inline std::string book_of(int first, int end) {
  std::string book = "Mã hợp đồng,SĐT\n";
  for (int n = first; n < end; ++n) book += fmt::format("HD-{},{}\n", n, nth_phone(n));
  return book;
}

/// Each as "HD-1 listed".
inline Words events_of(const Lender& lender, const Json& after = 0) {
  Words told;
  const Json page = lender.must({"events", "--after", after.dump()});
  for (const Json& event : page.at("events"))
    told.push_back(event["reference"].get<std::string>() + ' ' + event["type"].get<std::string>());
  return told;
}

inline std::string story_of(const Lender& lender, const Json& after = 0) {
  return fmt::format("{}", fmt::join(events_of(lender, after), ", "));
}

/// For a node that has caught up: updates may share a commit, and only each identifier's events keep their
/// order.
inline std::string story_by_borrower(const Lender& lender) {
  Words told = events_of(lender);
  std::ranges::stable_sort(told, {},
                           [](const std::string& event) { return event.substr(0, event.find(' ')); });
  return fmt::format("{}", fmt::join(told, ", "));
}

}  // namespace soden::test
