// Reading a phone number of other countries, beside a Vietnamese one.

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "daemon/identifiers/canonical.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace soden::bench {
namespace {

/// Mobiles of one region as someone types them, with a dot for each digit that varies.
struct Form {
  const char* region;
  std::string_view pattern;
};

double nanoseconds_to_read(const Form& form, std::size_t count, std::mt19937& dice) {
  std::vector<std::string> texts(count, std::string{form.pattern});
  for (std::string& text : texts) {
    for (char& digit : text) digit = digit == '.' ? static_cast<char>('0' + dice() % 10) : digit;
  }
  const Canonicalizer canonicalizer{form.region};
  std::string value;
  const Stopwatch watch;
  for (const std::string& text : texts) {
    if (!canonicalizer.canonicalize(Kind::phone, text, value) || value.back() != text.back())
      throw Wrong{text + " is misread"};
  }
  return watch.seconds() * 1e9 / static_cast<double>(count);
}

}  // namespace

void run_phones() {
  print_heading("Reading a phone number, in turns with 09........ in Vietnam");
  constexpr Form at_home{"VN", "09........"};
  constexpr std::array<Form, 13> forms{{{"VN", "+628........."},
                                        {"VN", "+12125......"},
                                        {"VN", "+8613........."},
                                        {"VN", "+8210........"},
                                        {"VN", "+447........."},
                                        {"ID", "08.........."},
                                        {"ID", "628........."},
                                        {"PH", "09........."},
                                        {"TH", "08........"},
                                        {"IN", "98........"},
                                        {"NG", "080........"},
                                        {"BR", "119........"},
                                        {"AR", "01115........"}}};
  std::mt19937 dice{1};
  for (const Form& form : forms) {
    std::vector<double> times;
    std::vector<double> ratios;
    for (int round = 0; round < 11; ++round) {
      times.push_back(nanoseconds_to_read(form, 10'000, dice));
      ratios.push_back(times.back() / nanoseconds_to_read(at_home, 10'000, dice));
    }
    print_figure(fmt::format("{} in {}", form.pattern, form.region), median(times), "ns",
                 fmt::format("{:.2f} x, {}", median(ratios), against_target(median(ratios), 3)));
  }
}

}  // namespace soden::bench
