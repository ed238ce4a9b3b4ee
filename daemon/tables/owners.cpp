#include "daemon/tables/owners.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {
namespace {

constexpr std::string_view someone_elses = "the column is someone else's";

/// Walks the headers from left to right, as a reader does, remembering whom they last spoke of.
class Owners {
 public:
  Owners(Plan& plan, const Headers& headers, std::span<const Heading> headings)
      : plan_{plan}, headers_{headers}, headings_{headings} {
    for (const Column& column : plan.layout.columns) words_.push_back(words_of(column.header));
  }

  void heed_titles(bool wants_owing) {
    const std::size_t titles = headers_.above.size() - (captions_of(headers_).empty() ? 0 : 1);
    for (const auto& row : std::span{headers_.above}.first(titles)) {
      if (std::ranges::count_if(row, is_filled) != 1) continue;
      const std::string words = words_of(*std::ranges::find_if(row, is_filled));
      if (wants_owing && speaks_of_settled(words)) {
        throw Error{"ambiguous_file",
                    phrase("titled_as_settled",
                           "a title says that the people under it have settled or were taken off"),
                    "check that this is the right file, and pass --keep settled to list them all the same"};
      }
      if (!vocabulary::list_title.is_in(words) || !names_acquaintance(words) ||
          vocabulary::together.is_in(words))
        continue;
      for (std::size_t i = 0; i < words_.size(); ++i) doubt(i, "a title names other people");
    }
  }

  void heed_captions(bool wants_owing) {
    const std::span<const std::string> captions = captions_of(headers_);
    std::string_view cause;
    for (std::size_t i = 0; i < words_.size() && !captions.empty(); ++i) {
      if (i < captions.size() && is_filled(captions[i])) {
        const std::string words = words_of(captions[i]);
        cause = trimmed(captions[i]).ends_with(':')       ? ""
                : names_another(words)                    ? someone_elses
                : wants_owing && speaks_of_settled(words) ? "the column is of those who have settled"
                                                          : "";
        if (cause.empty() && vocabulary::borrower.is_in(words)) borrowers_.push_back(i);
      } else if (!borrowers_.empty() && borrowers_.back() + 1 == i) {
        borrowers_.push_back(i);
      }
      if (!cause.empty() && !vocabulary::borrower.is_in(words_[i])) captioned_.emplace(i, cause);
    }
  }

  void walk() {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const Field field = plan_.uses[i].chosen ? plan_.layout.columns[i].field : headings_[i].field;
      const auto caption = captioned_.find(i);
      if (caption != captioned_.end() && !plan_.uses[i].chosen) {
        // Nothing shows where a caption ends, so a later column may be the borrower's status or date.
        if (kind_of(field) || field == Field::bank_code || caption->second != someone_elses)
          give_away(i, caption->second);
      } else if (kind_of(field) || field == Field::bank_code) {
        if (!plan_.uses[i].chosen) judge(i, field);
        if (!plan_.uses[i].excused || plan_.uses[i].chosen) last_of_[field] = i;
      } else if (!headers_.keyed) {
        pass(i);
      }
    }
    if (doubted_.empty()) return;
    std::string ignore;
    std::string read;
    for (const std::size_t i : doubted_) {
      ignore += fmt::format(" --column ignore={}", i + 1);
      read += fmt::format(" --column {}={}", name_of(headings_[i].field), i + 1);
    }
    throw Error{"ambiguous_file",
                phrase("owner_in_doubt", "{} may not be the borrower's, since {}",
                       column_name(plan_.layout, doubted_.front()), reason_),
                fmt::format("pass{} if it is someone else's, or{} if not", ignore, read)};
  }

 private:
  static bool names_another(std::string_view words) {
    if (vocabulary::borrower.is_in(words) && vocabulary::together.is_in(words)) return false;
    return names_acquaintance(words) || vocabulary::staff.opens(words) ||
           vocabulary::perhaps_another.spells(words, vocabulary::owner_fillers);
  }

  /// Notes whom a column that holds no identifier speaks of.
  void pass(std::size_t i) {
    const std::string& words = words_[i];
    const bool is_name = vocabulary::name.spells(words, vocabulary::name_fillers);
    const bool is_relation = vocabulary::relation.spells(words, vocabulary::relation_fillers);
    const bool is_staff = vocabulary::staff.is_in(words) && !vocabulary::not_staff.is_in(words);
    if (vocabulary::identifier_names.is_in(words)) {
      subject_.reset();  // "SĐT người thân" says all there is to say.
    } else if (names_acquaintance(words) || is_staff || (is_relation && !last_of_.empty())) {
      subject_ = stranger_ = i;
    } else if (is_name) {
      const bool second = std::exchange(seen_name_, true);
      if (!second || vocabulary::borrower.is_in(words)) subject_.reset();
      if (second && !subject_) stranger_ = i;
    } else if (!is_relation && !vocabulary::particulars.is_in(words)) {
      subject_.reset();
      if (vocabulary::perhaps_another.is_in(words)) stranger_ = i;
    }
  }

  void judge(std::size_t i, Field field) {
    const std::string& words = words_[i];
    const auto earlier = last_of_.find(field);
    const bool repeated = earlier != last_of_.end();
    const bool parted = repeated && words_[earlier->second] == words && !is_run(earlier->second, i);
    if (!parted && (vocabulary::borrower.is_in(words) || std::ranges::count(borrowers_, i) > 0)) {
      subject_.reset();
    } else if (i < headers_.below.size() && names_another(words_of(headers_.below[i]))) {
      doubt(i, "the cell under its header names someone else");
    } else if (subject_) {
      // If the borrower's own name is still to come, names may follow their numbers in this file.
      const bool names_follow =
          !seen_name_ && std::ranges::any_of(std::span{words_}.subspan(i), [](const std::string& later) {
            return vocabulary::name.spells(later, vocabulary::name_fillers);
          });
      if (repeated && earlier->second < *subject_ && !names_follow &&
          !vocabulary::staff.is_in(words_[*subject_])) {
        give_away(i, someone_elses);
      } else {
        doubt(i, "it follows " + column_name(plan_.layout, *subject_).text);
      }
    } else if (vocabulary::contact.is_in(words) && has_contact_person(i)) {
      doubt(i, "the file has a contact person too");
    } else if (repeated && is_followed_by_relation(i)) {
      doubt(i, "a relationship follows it");
    } else if (repeated && is_in_named_object(i)) {
      doubt(i, "it is nested with a name of its own");
    } else if (repeated && stranger_ && earlier->second < *stranger_) {
      doubt(i, "it follows " + column_name(plan_.layout, *stranger_).text);
    } else if (parted) {
      doubt(i, "its header stands twice, as for a second person or table");
    } else if (i == 1 && words_.size() > 2 && vocabulary::form_timestamp.has(words_[0]) &&
               vocabulary::form_email.has(words)) {
      doubt(i, "a form puts there the address of whoever fills it in");
    }
  }

  /// Whether only identifiers and their banks stand between two columns.
  [[nodiscard]] bool is_run(std::size_t first, std::size_t last) const {
    return std::ranges::all_of(headings_.subspan(first, last - first), [](const Heading& heading) {
      return kind_of(heading.field) || heading.field == Field::bank_code;
    });
  }

  [[nodiscard]] bool has_contact_person(std::size_t column) const {
    const bool nested = headers_.keyed && contains(plan_.layout.columns[column].header, '.');
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const bool of_contact = vocabulary::contact.is_in(words_[i]);
      const bool is_relation = vocabulary::relation.spells(words_[i], vocabulary::relation_fillers);
      if (of_contact && (names_acquaintance(words_[i]) || is_relation) &&
          !vocabulary::identifier_names.is_in(words_[i]))
        return true;
      const bool has_own = !of_contact && headings_[i].field == headings_[column].field;
      if (nested && has_own) return true;
    }
    return is_followed_by_relation(column);
  }

  [[nodiscard]] bool is_followed_by_relation(std::size_t column) const {
    return column + 1 < words_.size() &&
           vocabulary::relation.spells(words_[column + 1], vocabulary::relation_fillers);
  }

  [[nodiscard]] bool is_in_named_object(std::size_t column) const {
    const std::string_view key = plan_.layout.columns[column].header;
    const std::string_view path = key.substr(0, key.rfind('.') + 1);
    return headers_.keyed && !path.empty() &&
           std::ranges::any_of(plan_.layout.columns, [&](const Column& other) {
             return other.header.starts_with(path) && cue_of(other.header.substr(path.size())) == Cue::name;
           });
  }

  void give_away(std::size_t i, std::string_view cause) {
    plan_.uses[i].excused = true;
    if (kind_of(headings_[i].field)) plan_.uses[i].left_off = cause;
  }

  void doubt(std::size_t i, std::string reason) {
    if (!kind_of(headings_[i].field) || headings_[i].vague || plan_.uses[i].chosen) return;
    if (doubted_.empty()) reason_ = std::move(reason);
    if (std::ranges::count(doubted_, i) == 0) doubted_.push_back(i);
  }

  Plan& plan_;
  const Headers& headers_;
  std::span<const Heading> headings_;
  std::vector<std::string> words_;
  std::map<std::size_t, std::string_view> captioned_;
  /// The columns under a caption that names the borrower.
  std::vector<std::size_t> borrowers_;
  /// For each field, the borrower's latest column.
  std::map<Field, std::size_t> last_of_;
  /// The column that named the other person whose particulars are still going on.
  std::optional<std::size_t> subject_;
  /// The latest column that may have named another person.
  std::optional<std::size_t> stranger_;
  bool seen_name_ = false;
  std::vector<std::size_t> doubted_;
  std::string reason_;
};

}  // namespace

std::span<const std::string> captions_of(const Headers& headers) {
  if (headers.above.empty()) return {};
  const std::vector<std::string>& row = headers.above.back();
  const auto first = static_cast<std::size_t>(std::ranges::find_if(row, is_filled) - row.begin());
  const bool is_title =
      std::ranges::count_if(row, is_filled) == 1 &&
      std::ranges::none_of(std::span{headers.cells}.first(std::min(first, headers.cells.size())),
                           [](const auto& cell) { return kind_of(heading_of(cell).field).has_value(); });
  return is_title ? std::span<const std::string>{} : row;
}

void find_owners(Plan& plan, const Headers& headers, std::span<const Heading> headings,
                 const Settings& settings) {
  const bool wants_owing = settings.wants_owing();
  Owners owners{plan, headers, headings};
  owners.heed_titles(wants_owing);
  owners.heed_captions(wants_owing);
  owners.walk();
}

}  // namespace soden::tables
