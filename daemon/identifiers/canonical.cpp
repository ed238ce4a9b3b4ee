#include "daemon/identifiers/canonical.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "daemon/identifiers/forms.hpp"
#include "daemon/identifiers/text.hpp"
#include "keys/error.hpp"

namespace soden {
namespace {

constexpr std::size_t max_identifier_text = 1024;

std::string_view remedy_for(Kind kind, bool vietnam) {
  switch (kind) {
    case Kind::phone:
      return "give one whole number, in national form or with + and its country code";
    case Kind::national_id:
      return vietnam ? "give the 12 digits of a CCCD or the 9 of a CMND" : "give one whole ID";
    case Kind::email:
      return "give one whole address, such as name@example.com";
    case Kind::bank_account:
      return vietnam ? "write the bank's six-digit number, a colon and the account"
                     : "write BANKCODE:ACCOUNT";
    case Kind::device:
      return "give the device's whole ID, in at most 256 bytes";
  }
  throw std::invalid_argument{"not a kind"};
}

}  // namespace

Canonicalizer::Canonicalizer(std::string_view region) : region_{region} {
  for (char& c : region_) c = to_upper(c);
  const bool shaped = region_.size() == 2 && std::ranges::all_of(region_, is_letter);
  if (!shaped || !(forms::is_vietnam(region_) || forms::is_known_region(region_))) {
    throw Error{"invalid_region",
                shaped ? fmt::format("{} is not a known region", region_) : "the region is not two letters",
                "give a country's ISO 3166 code, such as VN"};
  }
}

Reading Canonicalizer::canonicalize(Kind kind, std::string_view text, std::string& value) const {
  if (text.size() > max_identifier_text) return {"is too long"};
  thread_local std::string scratch;
  if (!all_digits(text.substr(text.starts_with('+') ? 1 : 0)))
    text = kind == Kind::device ? tidy(text, scratch) : tidy_fully(text, scratch);
  if (text.empty()) return {"is empty"};
  switch (kind) {
    case Kind::phone:
      return forms::phone(text, region_, value);
    case Kind::national_id:
      return forms::national_id(text, region_, value);
    case Kind::email:
      return forms::email(text, value);
    case Kind::bank_account:
      return forms::bank_account(text, region_, value);
    case Kind::device:
      return forms::device(text, value);
  }
  throw std::invalid_argument{"not a kind"};
}

[[gnu::flatten]] bool Canonicalizer::read_if_usual(Kind kind, std::string_view text,
                                                   std::string& value) const {
  return kind == Kind::phone && text.size() == 10 && text.front() == '0' && forms::is_vietnam(region_) &&
         all_digits(text) && forms::vietnamese_mobile(text.substr(1), value);
}

Identifier Canonicalizer::read(Kind kind, std::string_view text) const {
  Identifier identifier;
  read(kind, text, identifier);
  return identifier;
}

void Canonicalizer::read(Kind kind, std::string_view text, Identifier& identifier) const {
  identifier.kind = kind;
  if (const Reading reading = canonicalize(kind, text, identifier.value); !reading) {
    throw Error{"invalid_identifier", fmt::format("the {} {}", name_of(kind), reading.refusal),
                std::string{remedy_for(kind, forms::is_vietnam(region_))}};
  }
}

}  // namespace soden
