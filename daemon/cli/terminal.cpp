#include "daemon/cli/terminal.hpp"

#include <algorithm>
#include <cstdio>
#include <iostream>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "daemon/identifiers/printable.hpp"
#include "keys/descriptor.hpp"

namespace soden {
namespace {

/// Text from a file or a card must not be able to drive the terminal.
std::string printable_lines(std::string_view text) {
  std::string lines = printable(text, "\n");
  if (!lines.ends_with('\n')) lines += '\n';
  return lines;
}

/// In characters, of UTF-8.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void print(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) throw OutputClosed{};
  throw Error{"output_failed", "cannot write the output: " + errno_text(), "check where it is sent"};
}

void print_data(std::string_view text) {
  static const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  is_terminal ? print(printable(text, "\n\t")) : print(text);
}

void print_result(const Arguments& arguments, const Json& value, std::string_view text) {
  print(arguments.json ? dump(value) + '\n' : printable_lines(text));
}

void note(const Arguments& arguments, std::string_view text) {
  if (!arguments.json) std::cerr << printable_lines(text);
}

void note_unasked(const Arguments& arguments, const Json& reply) {
  Json lists = Json::array();
  for (const Json& unasked : reply.value("unasked", Json::array()))
    lists.push_back(fmt::format("{} ({})", text_at(unasked, "lender"), text_at(unasked, "why")));
  if (!lists.empty()) note(arguments, "Not asked, so their listings may be missing: " + joined(lists));
}

std::string error_text(const Arguments& arguments, const Json& object) {
  return arguments.json ? dump(object) + '\n'
                        : printable_lines("soden: " + text_at(object.at("error"), "message"));
}

bool can_ask() { return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0; }

void confirm(const Arguments& arguments, const std::string& what, std::string_view question) {
  if (arguments.yes) return note(arguments, what);
  if (!can_ask()) {
    note(arguments, what);
    throw Error{"confirmation_required", "this needs confirmation, and there is no terminal to ask on",
                "pass --yes"};
  }
  std::cerr << printable_lines(what) << printable(question) << " [y/N] ";
  std::string answer;
  std::getline(std::cin, answer);
  if (boost::iequals(answer, "y") || boost::iequals(answer, "yes")) return;
  throw Error{"declined", "that was not confirmed", "nothing was changed"};
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string percent(std::uint64_t some, std::uint64_t all) {
  return all == 0 ? "-"
                  : fmt::format("{:.1f}%", 100.0 * static_cast<double>(some) / static_cast<double>(all));
}

std::string span_in_words(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::max(seconds, 0.0));
  if (whole < 120) return fmt::format("{}s", whole);
  if (whole < 7200) return fmt::format("{}m", whole / 60);
  if (whole < 172'800) return fmt::format("{}h", whole / 3600);
  return fmt::format("{}d", whole / 86'400);
}

std::string warnings_in(const Json& reply) {
  std::string lines;
  for (const Json& warning : reply.value("warnings", Json::array()))
    lines += fmt::format("Warning: {}\n", warning.get<std::string>());
  return lines;
}

std::string joined(const Json& list) {
  std::string text;
  for (const Json& item : list) {
    if (!text.empty()) text += ", ";
    text += item.is_string() ? item.get<std::string>() : dump(item);
  }
  return text;
}

std::string counts_in_words(const Json& counts) {
  Json phrases = Json::array();
  for (const auto& count : counts.items()) phrases.push_back(grouped(count.value()) + ' ' + count.key());
  return joined(phrases);
}

std::string tabulated(std::vector<std::vector<std::string>> rows) {
  std::vector<std::size_t> widths;
  for (auto& row : rows) {
    for (std::string& cell : row) cell = printable(cell);
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text += row[i] + std::string(widths[i] + 2 - width_of(row[i]), ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

const std::string& text_at(const Json& object, std::string_view key) {
  return object.at(key).get_ref<const std::string&>();
}
std::uint64_t count_at(const Json& object, std::string_view key) {
  return object.at(key).get<std::uint64_t>();
}
bool flag_at(const Json& object, std::string_view key) { return object.at(key).get<bool>(); }

ProgressBar::ProgressBar() : enabled_{::isatty(STDERR_FILENO) != 0} {}

ProgressBar::~ProgressBar() {
  if (shown_) std::cerr << "\r\033[K";
}

void ProgressBar::show(std::string_view stage, std::uint64_t done, std::uint64_t total) {
  constexpr std::size_t width = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || (now < next_ && done != total)) return;
  next_ = now + std::chrono::milliseconds{100};
  shown_ = true;
  done = total == 0 ? done : std::min(done, total);
  std::cerr << (total == 0 ? fmt::format("\r{:<10} {} MB\033[K", stage, grouped(done >> 20))
                           : fmt::format("\r{:<10} [{:<{}}] {:3}%\033[K", stage,
                                         std::string(width * done / total, '#'), width, 100 * done / total));
}

}  // namespace soden
