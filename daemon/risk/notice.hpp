#pragma once

#include <map>

#include "daemon/risk/check_records.hpp"

namespace soden::risk {

/// One language's words for a notice, by their keys in soden.toml. Some have `{placeholders}`.
using Phrases = std::map<std::string, std::string, std::less<>>;
/// By language.
using NoticeTemplates = std::map<std::string, Phrases, std::less<>>;

struct NoticeOptions {
  std::string own_lender;
  bool names_lenders = false;
  /// Of the customer's calendar.
  std::chrono::hours utc_offset{};
  /// What the members have voted to call their added categories, in the notice's language.
  std::map<std::string, std::string> category_names;
};

/// Tells a customer the grounds of a decision. The policy's own reasons are for staff, and stay out of it.
/// Throws Error `bad_config` if a phrase has a placeholder that means nothing there.
[[nodiscard]] std::string write_notice(const Phrases& phrases, const CheckRecord& check,
                                       const NoticeOptions& options);
/// Throws the same for whatever any notice could meet.
void try_phrases(const Phrases& phrases);

}  // namespace soden::risk
