#pragma once

#include "tests/risk/helpers.hpp"

namespace soden::test {

/// Writes a file with a line for each number in [first, end), and returns its path.
inline std::string table_at(const std::string& path, std::string_view header, int first, int end,
                            const std::function<std::string(int)>& line) {
  std::ofstream file{path};
  file << header << '\n';
  for (int n = first; n < end; ++n) file << line(n) << '\n';
  return path;
}

/// `nth_phone`, fast enough for millions in a build that is not optimised.
inline std::string quick_phone(int number) { return '0' + std::to_string(910'000'000 + number); }

inline std::filesystem::path store_file(const Lender& lender) { return lender.dir() / "store" / "data.mdb"; }

/// An app that lists and withdraws one number for as long as it lives, a commit each time.
class BusyApp {
 public:
  explicit BusyApp(const Lender& lender)
      : repeater_{lender, [this](HttpClient& client) { return write(client); }} {}

  [[nodiscard]] int writes() const { return repeater_.steps(); }
  /// Stops it, requires that every write worked, and returns the longest that one waited, in milliseconds.
  [[nodiscard]] std::int64_t finish() {
    BOOST_TEST(repeater_.finish() == 0);
    return std::chrono::duration_cast<Duration>(longest_).count();
  }

 private:
  bool write(HttpClient& client) {
    const auto start = std::chrono::steady_clock::now();
    const char* route = (is_listed_ = !is_listed_) ? "/v1/listings" : "/v1/listings/remove";
    const bool is_stored = client.post(route, R"({"phone": "0987650321"})").status == 200;
    longest_ = std::max(longest_, std::chrono::steady_clock::now() - start);
    return is_stored;
  }

  bool is_listed_ = false;
  std::chrono::steady_clock::duration longest_{};
  Repeater repeater_;
};

}  // namespace soden::test
