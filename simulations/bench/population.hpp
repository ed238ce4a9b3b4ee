#pragma once

// Invented people, and which lenders list them. A person is a number, so no list is held in memory.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace soden::bench {

/// Every person below this has a Vietnamese mobile number of their own.
inline constexpr std::uint64_t population = 500'000'000;

/// As "0913582746". Consecutive people get numbers that are far apart. The 800 million after `population`
/// have landlines.
[[nodiscard]] std::string phone_of(std::uint64_t person);

/// The people `first`, `first + step` and so on, `count` in all.
struct People {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::uint64_t step = 1;

  [[nodiscard]] std::uint64_t operator[](std::uint64_t index) const { return first + index * step; }
  [[nodiscard]] bool contains(std::uint64_t person) const {
    return person >= first && (person - first) % step == 0 && (person - first) / step < count;
  }
};

/// Bit n stands for lender n.
using Lenders = unsigned;

/// What the lenders were told to do, from which every right answer follows.
class Truth {
 public:
  void list(unsigned lender, People people) { changes_.push_back({lender, people, true}); }
  void withdraw(unsigned lender, People people) { changes_.push_back({lender, people, false}); }
  [[nodiscard]] Lenders listers_of(std::uint64_t person) const;

 private:
  struct Change {
    unsigned lender;
    People people;
    bool listed;
  };
  std::vector<Change> changes_;
};

using AppendRow = std::function<void(std::string& out, std::uint64_t person)>;

/// Writes `top` and then a row for each person, and syncs, so that the writing disturbs no timing.
/// Returns the path.
std::string write_rows(const std::filesystem::path& path, std::string top, People people,
                       const AppendRow& append);
/// A CSV file with the one column `phone`.
std::string write_phones(const std::filesystem::path& path, People people);

}  // namespace soden::bench
