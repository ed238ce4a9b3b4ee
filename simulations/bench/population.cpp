#include "simulations/bench/population.hpp"

#include <cstdio>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>
#include <unistd.h>

namespace soden::bench {

std::string phone_of(std::uint64_t person) {
  if (person >= population) {
    const std::uint64_t line = (person - population) * 309'016'999 % 800'000'000;
    return fmt::format("02{}{:08}", "01235678"[line / 100'000'000], line % 100'000'000);
  }
  // The factor is prime to `population`, so this is a permutation.
  const std::uint64_t number = (person * 309'016'999 + 13'582'746) % population;
  const std::uint64_t prefix = number / 100'000'000;
  const std::uint64_t rest = number % 100'000'000;
  // An import takes eight equal digits for a placeholder, so those few people have landlines.
  if (rest % 11'111'111 == 0) return fmt::format("0243582{}{}46", prefix, rest % 10);
  return fmt::format("0{}{:08}", "35789"[prefix], rest);
}

Lenders Truth::listers_of(std::uint64_t person) const {
  Lenders listers = 0;
  for (const auto& [lender, people, listed] : changes_) {
    if (people.contains(person)) listers = listed ? listers | 1U << lender : listers & ~(1U << lender);
  }
  return listers;
}

std::string write_rows(const std::filesystem::path& path, std::string top, People people,
                       const AppendRow& append) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "wbe"), std::fclose};
  std::string text = std::move(top);
  const auto flush = [&] {
    if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
        std::fflush(file.get()) != 0) {
      throw std::runtime_error{"cannot write " + path.string()};
    }
    text.clear();
  };
  for (std::uint64_t index = 0; index < people.count; ++index) {
    append(text, people[index]);
    if (text.size() >= 1 << 20) flush();
  }
  flush();
  ::fsync(::fileno(file.get()));
  return path.string();
}

std::string write_phones(const std::filesystem::path& path, People people) {
  return write_rows(path, "phone\n", people,
                    [](std::string& out, std::uint64_t person) { (out += phone_of(person)) += '\n'; });
}

}  // namespace soden::bench
