#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/identifiers/canonical.hpp"

namespace soden::tables {

/// Whether a cell holds nothing, or only says so, as "N/A" does.
[[nodiscard]] bool is_blank(std::string_view cell);

/// Whether a cell may be an identifier, even a damaged one. A row with such a cell is never a title.
[[nodiscard]] bool looks_like_data(std::string_view cell);

/// Whether a line is a remark such as "# Exported 2026-03-14", with no room in it for an identifier.
[[nodiscard]] bool is_comment(std::string_view line);

/// Gathers the identifiers of one row after another into a Person, reusing its strings.
class PersonBuilder {
 public:
  /// Both must outlive it. `person` is whole only after `finish`.
  PersonBuilder(const Canonicalizer& canonicalizer, Person& person)
      : canonicalizer_{canonicalizer}, person_{person} {}

  void start() { size_ = repairs_ = 0; }
  /// Adds the identifiers in a cell, if it is not blank. Returns the refusal, empty if there is none.
  /// `bank_code` is for the accounts that do not name their own.
  [[nodiscard]] std::string_view add(Kind kind, std::string_view cell, std::string_view bank_code = {});
  void finish() { person_.resize(size_); }

  [[nodiscard]] std::uint32_t repairs() const { return repairs_; }

 private:
  Reading add_one(Kind kind, std::string_view text, std::string_view bank_code);
  bool add_run_of_numbers(Kind kind, std::string_view text);

  const Canonicalizer& canonicalizer_;
  Person& person_;
  std::uint32_t size_ = 0;
  std::uint32_t repairs_ = 0;
  std::string tidied_;
  std::string scratch_;
  std::string joined_;
};

/// What a cell would be taken for with no header to go by.
struct Likeness {
  std::optional<Kind> kind;
  /// False for bare digits that could as well be a phone, an ID or an amount.
  bool sure = false;
};
[[nodiscard]] Likeness likeness_of(const Canonicalizer& canonicalizer, std::string_view cell);

}  // namespace soden::tables
