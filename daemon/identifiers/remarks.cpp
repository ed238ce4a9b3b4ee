#include "daemon/identifiers/remarks.hpp"

#include <algorithm>
#include <regex>

#include <fmt/format.h>

#include "daemon/identifiers/forms.hpp"
#include "daemon/identifiers/text.hpp"
#include "keys/error.hpp"

namespace soden {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept;
  for (const char c : text) {
    if (is_letter(c) || is_digit(c)) kept += to_lower(c);
  }
  return kept;
}

/// The canonical forms of the email addresses in `text`. One outside ASCII may share no letter with its own.
std::string addresses_in(std::string_view text) {
  std::string addresses;
  if (!contains(text, '@') || std::ranges::all_of(text, is_ascii)) return addresses;
  std::string scratch;
  std::string address;
  for (text = tidy_fully(text, scratch); !text.empty();) {
    const std::string_view word = text.substr(0, text.find_first_of(" ,;:/|()<>[]\""));
    if (contains(word, '@') && forms::world_email(word, address)) addresses += address;
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return addresses;
}

/// `text` without its sums of money: numbers that start with neither 0 nor +, and are grouped in thousands,
/// are round, or stand beside a currency or a word for an amount.
std::string without_amounts(std::string_view text) {
  static const std::string number = R"([1-9]\d{0,14})";
  static const std::string grouped_or_round = R"([1-9]\d{0,2}([ .,])\d{3}(?:\1\d{3})+|[1-9]\d{2,11}000)";
  static const std::string before =
      R"((?:vnd|vnđ|vnĐ|usd|₫|\$|amount|amount of|so tien|số tiền|du no|dư nợ):? ?)";
  static const std::string after = R"( ?(?:vnd|vnđ|vnĐ|usd|dong|đồng|đ|Đ|₫|d)(?=$|[ .,;:)/]))";
  static const std::string ending = R"((?:[.,]\d\d?)?(?![ .-]?\d|@))";
  // All else is kept in whole words and whole phone numbers, so that no sum is found in the middle of one.
  static const std::string kept = R"(((?:0|\+ ?\d)(?:[ .()-]{0,2}\d)*|\w+))";
  static const std::regex pieces{
      "(?:" + grouped_or_round + '|' + before + number + ')' + ending + '|' + number + after + '|' + kept,
      std::regex::icase};
  return std::regex_replace(std::string{text}, pieces, "$2");
}

/// What every way of writing it has: a number may come without its country's or bank's code.
std::string core_of(const Identifier& identifier) {
  std::string_view value = identifier.value;
  if (identifier.kind == Kind::phone && value.size() > 9) value.remove_prefix(value.size() - 9);
  if (identifier.kind == Kind::bank_account) value.remove_prefix(value.find(':') + 1);
  return letters_and_digits(value);
}

}  // namespace

bool mentions(std::string_view text, const Person& person) {
  constexpr std::size_t shortest_telling = 6;
  const std::string plain = letters_and_digits(text) + ' ' + letters_and_digits(addresses_in(text));
  return std::ranges::any_of(person, [&](const Identifier& identifier) {
    const std::string core = core_of(identifier);
    return core.size() >= shortest_telling && contains(plain, core);
  });
}

bool seems_to_name_someone(std::string_view text) {
  static const std::regex shapes{R"(\d{9}|(^|[^\d.,/-])(0|\+ ?\d)([ .()-]{0,2}\d){9}|\w@\w[\w-]*\.\w)"};
  // An address may have letters of any script, which `\w` does not match.
  std::string ascii = without_amounts(text);
  std::ranges::replace_if(
      ascii, [](char c) { return !is_ascii(c); }, 'x');
  return std::regex_search(ascii, shapes);
}

std::string_view refusal_of_reference(std::string_view reference, const Person& person) {
  if (reference.empty() || is_placeholder(reference)) return "is missing";
  if (forms::is_scientific(reference) && contains(reference, '+'))
    return "is in scientific notation, so a spreadsheet has dropped its digits";
  if (reference.size() > max_reference_bytes) return "is over 128 bytes";
  if (has_control(reference)) return "has a line break or control character";
  if (mentions(reference, person))
    return "repeats one of the borrower's identifiers, which a node must not store";
  return {};
}

std::string checked_remark(std::string_view text, std::string_view name, const Person& person) {
  const auto refuse = [&](const std::string& fault, const std::string& remedy) {
    throw Error{"bad_request", fmt::format("the {} {}", name, fault), remedy};
  };
  text = trimmed(text);
  if (text.size() > max_remark_bytes || has_control(text))
    refuse(fmt::format("must be one line of at most {} bytes", max_remark_bytes), "shorten it");
  if (mentions(text, person))
    refuse("repeats one of the identifiers, which a node must not store or send", "leave the number out");
  if (seems_to_name_someone(text)) {
    refuse(
        "has what looks like a phone number, an ID or an email address, which a node must not store or send",
        "leave it out, or give only its last digits");
  }
  return std::string{text};
}

std::string checked_reason(std::string_view text, const Person& person) {
  std::string reason = checked_remark(text, "reason", person);
  if (reason.empty())
    throw Error{"bad_request", "no reason is given", "say why, with --reason or \"reason\""};
  return reason;
}

}  // namespace soden
