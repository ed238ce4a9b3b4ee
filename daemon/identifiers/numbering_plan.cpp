#include "daemon/identifiers/numbering_plan.hpp"

#include <array>
#include <atomic>
#include <bitset>
#include <deque>
#include <mutex>

#include <fmt/core.h>
#include <phonenumbers/phonemetadata.pb.h>
#include <phonenumbers/phonenumber.pb.h>
#include <phonenumbers/phonenumberutil.h>
#include <unicode/regex.h>

// The library exports its metadata, but Debian leaves out the header that declares these.
namespace i18n::phonenumbers {
int metadata_size();
const void* metadata_get();
}  // namespace i18n::phonenumbers

namespace soden::forms {
namespace {

namespace phonenumbers = i18n::phonenumbers;
using phonenumbers::PhoneMetadata;
using phonenumbers::PhoneNumber;
using phonenumbers::PhoneNumberUtil;

constexpr std::size_t start_digits = 3;
constexpr std::size_t starts = 1000;
/// Of a national number that is read by table.
constexpr std::size_t least_digits = 5;
constexpr std::size_t most_digits = 15;

std::size_t start_of(std::string_view digits) {
  return 100 * (digits[0] - '0') + 10 * (digits[1] - '0') + digits[2] - '0';
}

Fit fit_of(const PhoneNumber& number) {
  const auto fits = [&](PhoneNumberUtil::PhoneNumberType type) {
    return PhoneNumberUtil::GetInstance()->IsPossibleNumberForTypeWithReason(number, type) ==
           PhoneNumberUtil::IS_POSSIBLE;
  };
  if (number.national_number() == 0) return Fit::none;
  return fits(PhoneNumberUtil::MOBILE)       ? Fit::mobile
         : fits(PhoneNumberUtil::FIXED_LINE) ? Fit::landline
         : fits(PhoneNumberUtil::UNKNOWN)    ? Fit::service
                                             : Fit::none;
}

/// For each start, how many digits a pattern matches at the front of any number that has it. Empty where that
/// depends on later digits, or a group captures some, which a rule may then rewrite.
using Reach = std::array<std::optional<std::uint8_t>, starts>;

Reach reach_of(const std::string& pattern) {
  Reach reach;
  UErrorCode failure = U_ZERO_ERROR;
  icu::RegexMatcher matcher{icu::UnicodeString::fromUTF8("(?:" + pattern + ')'), 0, failure};
  for (std::size_t start = 0; start < starts && U_SUCCESS(failure) != 0; ++start) {
    const auto digits = icu::UnicodeString::fromUTF8(fmt::format("{:03}", start));
    const bool matches = matcher.reset(digits).lookingAt(failure) != 0;
    bool captures = false;
    for (int group = 1; matches && group <= matcher.groupCount(); ++group)
      captures |= matcher.start(group, failure) >= 0;
    if (matcher.hitEnd() == 0 && !captures) reach.at(start) = matches ? matcher.end(failure) : 0;
  }
  return reach;
}

/// One region's rules, or those of a country code that has none.
class Plan {
 public:
  explicit Plan(const PhoneMetadata& metadata)
      : code{std::to_string(metadata.country_code())},
        has_trunk{metadata.has_national_prefix()},
        metadata_{metadata} {}

  /// For the plan that its country code stands for.
  [[nodiscard]] std::optional<PlainPhone> parse_after_code(std::string_view digits) {
    if (digits.size() < least_digits || digits.size() > most_digits || digits.front() == '0')
      return std::nullopt;
    prepare();
    if (trunk_[start_of(digits)] != 0) return std::nullopt;
    return PlainPhone{fits_[digits.size()], code, digits};
  }

  /// A number in national form, without any trunk prefix.
  [[nodiscard]] std::optional<std::string_view> national_number_in(std::string_view digits) {
    if (digits.size() < least_digits || digits.size() > most_digits || digits.starts_with(code))
      return std::nullopt;
    prepare();
    const std::size_t start = start_of(digits);
    const auto trunk = trunk_[start];
    if (!trunk || may_dial_abroad_[start]) return std::nullopt;
    // The library keeps a prefix if the number may be whole with it, or has no usual length without.
    if (*trunk > 0 && (may_be_whole_[start] || !usual_lengths_[digits.size() - *trunk])) return std::nullopt;
    return digits.substr(*trunk);
  }

  const std::string code;
  const bool has_trunk;

 private:
  void prepare() {
    if (is_prepared_.load(std::memory_order_acquire)) return;
    std::call_once(once_, &Plan::fill_tables, this);
  }

  void fill_tables() {
    const auto& general = metadata_.general_desc();
    trunk_ = reach_of(metadata_.national_prefix_for_parsing());
    const Reach abroad = reach_of(metadata_.international_prefix());
    const Reach whole = reach_of(general.national_number_pattern());
    for (std::size_t start = 0; start < starts; ++start) {
      may_dial_abroad_[start] = abroad.at(start) != 0;
      may_be_whole_[start] = whole.at(start) != 0;
    }
    PhoneNumber number;
    number.set_country_code(metadata_.country_code());
    for (std::size_t length = 1; length <= most_digits; ++length) {
      number.set_national_number(10 * number.national_number() + 1);
      fits_.at(length) = fit_of(number);
      usual_lengths_[length] = std::ranges::count(general.possible_length(), length) >
                               std::ranges::count(general.possible_length_local_only(), length);
    }
    is_prepared_.store(true, std::memory_order_release);
  }

  const PhoneMetadata& metadata_;
  std::once_flag once_;
  std::atomic<bool> is_prepared_ = false;
  Reach trunk_;
  std::bitset<starts> may_dial_abroad_;
  std::bitset<starts> may_be_whole_;
  std::bitset<most_digits + 1> usual_lengths_;
  std::array<Fit, most_digits + 1> fits_{};
};

class Plans {
 public:
  Plans() {
    metadata_.ParseFromArray(phonenumbers::metadata_get(), phonenumbers::metadata_size());
    for (const PhoneMetadata& one : metadata_.metadata()) {
      Plan& plan = plans_.emplace_back(one);
      if (one.id().size() == 2) by_region_.at(index_of(one.id())) = &plan;
      std::string main_region;
      PhoneNumberUtil::GetInstance()->GetRegionCodeForCountryCode(one.country_code(), &main_region);
      // No code is the start of another.
      const std::size_t first = start_of(plan.code + "00");
      const std::size_t last = start_of(plan.code + "99");
      for (std::size_t start = first; start <= last && one.id() == main_region; ++start)
        by_start_.at(start) = &plan;
    }
  }

  [[nodiscard]] Plan& of_region(std::string_view region) const { return *by_region_.at(index_of(region)); }
  /// By the country code that the digits start with. Null if there is none.
  [[nodiscard]] Plan* of_number(std::string_view digits) const { return by_start_[start_of(digits)]; }
  [[nodiscard]] Plan& of_code(const Plan& region) const {
    std::array<char, start_digits> start{'0', '0', '0'};
    std::ranges::copy(region.code, start.begin());
    return *of_number({start.data(), start.size()});
  }

 private:
  static constexpr std::size_t letters = 26;
  static std::size_t index_of(std::string_view region) {
    return letters * (region[0] - 'A') + region[1] - 'A';
  }

  phonenumbers::PhoneMetadataCollection metadata_;
  std::deque<Plan> plans_;
  std::array<Plan*, letters * letters> by_region_{};
  std::array<Plan*, starts> by_start_{};
};

const Plans& plans() {
  static const Plans all;
  return all;
}

}  // namespace

ParsedPhone parse_by_library(const std::string& text, const std::string& region) {
  const PhoneNumberUtil& library = *PhoneNumberUtil::GetInstance();
  PhoneNumber number;
  if (library.Parse(text, region, &number) != PhoneNumberUtil::NO_PARSING_ERROR) return {};
  ParsedPhone parsed{fit_of(number)};
  library.Format(number, PhoneNumberUtil::E164, &parsed.e164);
  return parsed;
}

std::optional<PlainPhone> parse_international_by_table(std::string_view digits) {
  Plan* plan = digits.size() < start_digits ? nullptr : plans().of_number(digits);
  return plan != nullptr ? plan->parse_after_code(digits.substr(plan->code.size())) : std::nullopt;
}

std::optional<PlainPhone> parse_national_by_table(std::string_view digits, std::string_view region) {
  Plan& plan = plans().of_region(region);
  const auto national_number = plan.national_number_in(digits);
  return national_number ? plans().of_code(plan).parse_after_code(*national_number) : std::nullopt;
}

std::optional<PlainPhone> parse_after_code_by_table(std::string_view digits, std::string_view region) {
  return plans().of_code(plans().of_region(region)).parse_after_code(digits);
}

std::string_view country_code_of(std::string_view region) { return plans().of_region(region).code; }
bool has_trunk_prefix(std::string_view region) { return plans().of_region(region).has_trunk; }

}  // namespace soden::forms
