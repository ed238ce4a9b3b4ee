#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "daemon/replica/batch.hpp"

namespace soden::risk {

/// One mark of an identifier, and the kind, which the mark does not show.
struct Subject {
  Mark mark = 0;
  Kind kind = Kind::phone;

  auto operator<=>(const Subject&) const = default;
};
using Subjects = std::vector<Subject>;

/// The identifier's mark in each epoch that this node can compute, oldest first.
inline Subjects subjects_of(const Identifier& identifier, const Markers& markers) {
  const MarkInput input{static_cast<std::uint8_t>(identifier.kind), identifier.value};
  Subjects subjects;
  for (const auto& marker : markers) {
    if (marker) marker->mark({&input, 1}, {&subjects.emplace_back(Subject{0, identifier.kind}).mark, 1});
  }
  return subjects;
}

inline Subjects subjects_of(const Person& person, const Markers& markers) {
  Subjects all;
  for (const Identifier& identifier : person)
    std::ranges::copy(subjects_of(identifier, markers), std::back_inserter(all));
  return all;
}

/// Reads the 16 hex digits in which a mark is shown.
inline std::optional<Mark> mark_from_hex(std::string_view text) {
  Mark mark = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 16 || std::from_chars(text.data(), end, mark, 16).ptr != end) return std::nullopt;
  return mark;
}

inline std::vector<Mark> marks_of(const Subjects& subjects) {
  std::vector<Mark> marks(subjects.size());
  std::ranges::transform(subjects, marks.begin(), &Subject::mark);
  return marks;
}

inline bool has_any(const Subjects& subjects, std::span<const Mark> marks) {
  return std::ranges::find_first_of(subjects, marks, {}, &Subject::mark) != subjects.end();
}

}  // namespace soden::risk
