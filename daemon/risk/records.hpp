#pragma once

// Helpers for the files that read risk.capnp. Heavy: keep it out of other headers.

#include "daemon/identifiers/identifier.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/risk/risk.capnp.h"
#include "daemon/risk/subject.hpp"
#include "keys/capnp.hpp"

namespace soden::risk {

/// `codec::decode` for bytes from the store. Throws Error `store_damaged`.
template <class Root, class Read>
auto read_record(ByteView record, const Read& read) {
  return read_stored([&] { return codec::decode<Root>(record, read); });
}

/// Throws Malformed.
inline Kind kind_numbered(std::uint8_t number) {
  codec::require(std::ranges::find(all_kinds, Kind{number}) != all_kinds.end(), "a kind is unknown");
  return Kind{number};
}

// For a record with `marks`, and `kinds` beside them.

void write_subjects(auto out, const Subjects& subjects) {
  auto marks = out.initMarks(codec::count(subjects));
  auto kinds = out.initKinds(marks.size());
  for (unsigned index = 0; index < marks.size(); ++index) {
    marks.set(index, subjects[index].mark);
    kinds[index] = static_cast<std::uint8_t>(subjects[index].kind);
  }
}

/// Throws Malformed.
Subjects read_subjects(auto in) {
  const auto marks = in.getMarks();
  const auto kinds = in.getKinds();
  codec::require(marks.size() == kinds.size(), "the marks and their kinds differ in number");
  Subjects subjects;
  for (unsigned index = 0; index < marks.size(); ++index)
    subjects.push_back({marks[index], kind_numbered(kinds[index])});
  return subjects;
}

}  // namespace soden::risk
