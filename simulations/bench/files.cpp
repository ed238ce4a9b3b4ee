#include <array>
#include <chrono>
#include <fstream>
#include <iterator>
#include <map>

#include <fmt/format.h>

#include "keys/time.hpp"
#include "simulations/bench/answers.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace soden::bench {
namespace {

/// Some day of the past year.
std::chrono::year_month_day day_listed(std::uint64_t person) {
  static const Day today = day_of(SystemTime{}.wall());
  return today - std::chrono::days{person % 365};
}

void append_clean_row(std::string& out, std::uint64_t person) {
  const auto day = day_listed(person);
  fmt::format_to(std::back_inserter(out), "{},{}-{:02}-{:02}\n", phone_of(person), int{day.year()},
                 unsigned{day.month()}, unsigned{day.day()});
}

/// The number without its zero, under the prefix that it had before 2018 if it had another.
std::string before_renumbering(const std::string& digits) {
  static const std::map<std::string, std::string> old_prefixes{
      {"32", "162"}, {"33", "163"}, {"35", "165"}, {"38", "168"}, {"39", "169"}, {"56", "186"},
      {"59", "199"}, {"70", "120"}, {"77", "122"}, {"79", "121"}, {"81", "127"}, {"84", "124"}};
  const auto old = old_prefixes.find(digits.substr(0, 2));
  return old == old_prefixes.end() ? digits : old->second + digits.substr(2);
}

std::string as_typed(std::uint64_t person) {
  std::string digits = phone_of(person).substr(1);
  const auto grouped = [&](std::string_view start, char between) {
    return fmt::format("{0}{2}{1}{3}{1}{4}", start, between, digits.substr(0, 3), digits.substr(3, 3),
                       digits.substr(6));
  };
  switch (person % 8) {
    case 0:
      return grouped("0", ' ');
    case 1:
      return grouped("0", '.');
    case 2:
      return grouped("+84 ", ' ');
    case 3:
      return grouped("(+84) ", '-');
    case 4:
      return "84" + digits;
    case 5:
      return digits;
    case 6:
      return " 0" + digits + ' ';
    default:
      return '0' + before_renumbering(digits);
  }
}

constexpr const char* messy_top =
    "\xEF\xBB\xBF"
    "DANH SÁCH KHÁCH HÀNG NỢ XẤU;;;\r\nPhòng quản lý rủi ro;;;\r\n;;;\r\nSTT;Họ và tên;Số điện "
    "thoại;Ngày\r\n";

void append_messy_row(std::string& out, std::uint64_t person) {
  static constexpr std::array names{"Nguyễn Văn An", "Trần Thị Bích", "Lê Hoàng Cường"};
  const auto day = day_listed(person);
  fmt::format_to(std::back_inserter(out), "{};\"{}\";\"{}\";{:02}/{:02}/{}\r\n", person + 1,
                 names.at(person % names.size()), as_typed(person), unsigned{day.day()},
                 unsigned{day.month()}, int{day.year()});
}

/// Imports into a new node, prints the figures and returns the seconds. `twin`, if given, is a file that
/// must then change nothing.
double measure_file(std::string_view kind, const std::string& file, std::uint64_t rows,
                    const std::string& twin = {}) {
  print_heading(fmt::format("A {} file of {} rows and {:.0f} MB", kind, rows,
                            static_cast<double>(std::filesystem::file_size(file)) / 1e6));
  test::Testnet net{1};
  net.start();
  const PeakMemory peak{{net[1].daemon().pid()}};
  const double seconds = timed_import(net[1], file, rows);
  const auto count = static_cast<double>(rows);
  print_figure("import", seconds, "s", fmt::format("{:.2f} us a row", seconds * 1e6 / count));
  const double filters = net[1].status().at("filter_bytes");
  print_figure("anonymous memory, peak", peak.bytes() / 1e6, "MB",
               fmt::format("{:.0f} MB beyond the list's filters", (peak.bytes() - filters) / 1e6));

  Truth truth;
  truth.list(1, {0, rows});
  expect_answers(net[1], truth, {0, rows / 50, 100});
  if (!twin.empty()) {
    expect_count("the number of clean rows that match the messy ones",
                 net[1].must({"import", twin, "--dry-run"}, long_patience).at("unchanged"), rows);
  }
  return seconds;
}

void measure_screening(const std::string& file, std::uint64_t rows) {
  print_heading("Screening the clean file, in which everyone is listed");
  test::Testnet net{1};
  net.start();
  const double import = timed_import(net[1], file, rows);
  const std::string answers = net.file("screened.csv");
  const Stopwatch watch;
  Child screen{{test::soden_program(), "screen", file, "--dir", net[1].dir()},
               {.out = answers, .err = net.file("notes")}};
  if (screen.wait(long_patience) != 0)
    throw Wrong{"`soden screen` failed: " + test::read_file(net.file("notes"))};
  const double seconds = watch.seconds();
  std::uint64_t listed = 0;
  std::ifstream lines{answers};
  for (std::string line; std::getline(lines, line);)
    listed += line.find(",listed,1,lender1,phone,") != line.npos ? 1 : 0;
  expect_count("the number of rows listed", listed, rows);
  print_figure("import", import, "s");
  print_figure("screen", seconds, "s");
  print_figure("the second over the first", seconds / import, "times", against_target(seconds / import, 3));
}

}  // namespace

void run_files(std::uint64_t rows) {
  const test::TempDir folder;
  const auto write_clean = [&](std::uint64_t count) {
    return write_rows(folder / "clean.csv", "phone,listed\n", {0, count}, append_clean_row);
  };
  const std::string clean_file = write_clean(rows);
  const std::string messy_file = write_rows(folder / "messy.csv", messy_top, {0, rows}, append_messy_row);
  const double clean = measure_file("clean", clean_file, rows);
  const double messy = measure_file("messy", messy_file, rows, clean_file);
  print_figure("against the clean file", messy / clean, "times", against_target(messy / clean, 3));
  measure_screening(clean_file, rows);
  const double tenfold = measure_file("clean", write_clean(10 * rows), 10 * rows);
  print_figure("against a tenth of it", tenfold / clean, "times");
}

}  // namespace soden::bench
