#include "daemon/risk/enrolment.hpp"

#include <fmt/format.h>

namespace soden::risk::watchlist {
namespace {

constexpr std::size_t marks_read_per_step = 16'384;
/// Each may be on a page of its own, which the commit holds in memory and writes.
constexpr std::size_t references_written_per_step = 4096;

Error too_many_borrowers() {
  return {
      "limit_exceeded",
      fmt::format("an identifier would be watched for more than {} borrowers", max_borrowers_of_identifier),
      "leave it out, since it is no one person's"};
}

}  // namespace

Enrolment::Enrolment(const Borrowers& borrowers, const Vault& vault, bool replace)
    : borrowers_{borrowers}, vault_{vault}, replace_{replace}, rest_{borrowers.entries()} {
  if (rest_.size() <= max_borrowers_of_identifier) return;
  const auto differ = [](const auto& left, const auto& right) { return left.mark != right.mark; };
  if (!std::equal(rest_.begin() + max_borrowers_of_identifier, rest_.end(), rest_.begin(), differ))
    throw too_many_borrowers();
}

Enrolment::Revision Enrolment::revise(Watchers stored, const Borrowers::Entries& wanted, bool seals) const {
  Revision revision;
  Watchers& next = revision.watchers;
  next.kind = wanted.empty() ? stored.kind : wanted.front().kind;
  next.newer_marks = wanted.empty() ? stored.newer_marks : borrowers_.newer_marks(wanted.front());
  for (const Borrowers::Entry& entry : wanted) {
    const std::string_view reference = borrowers_.reference(entry);
    const std::uint64_t id = vault_.id_of(reference);
    if (entry.partner_count > 0) next.partners[id] = borrowers_.partners(entry);
    if (auto known = stored.sealed_references.extract(id)) {
      next.sealed_references.insert(std::move(known));
    } else {
      next.sealed_references[id] = seals ? vault_.seal(bytes_of(reference), table::watched) : Bytes{};
      ++revision.gained;
    }
  }
  if (!replace_) {
    next.sealed_references.merge(stored.sealed_references);
    next.partners.insert(stored.partners.begin(), stored.partners.end());
  }
  revision.lost = stored.sealed_references.size();
  revision.differs = revision.gained > 0 || revision.lost > 0 || next.newer_marks != stored.newer_marks ||
                     next.partners != stored.partners;
  if (revision.gained > 0 && next.sealed_references.size() > max_borrowers_of_identifier)
    throw too_many_borrowers();
  return revision;
}

Enrolment::Step Enrolment::next_step(Snapshot& store) {
  Mark through = rest_.size() > marks_read_per_step ? rest_[marks_read_per_step].mark : last_mark;
  std::vector<Mark> marks;
  if (replace_) {
    store.scan(table::watched, from_.value(), through, [&](Mark mark, ByteView) {
      marks.push_back(mark);
      return marks.size() < marks_read_per_step;
    });
    if (marks.size() == marks_read_per_step) through = marks.back();
  }
  const std::ptrdiff_t stored = std::ssize(marks);
  for (auto entry = rest_.begin(); entry != rest_.end() && entry->mark <= through; ++entry)
    marks.push_back(entry->mark);
  std::inplace_merge(marks.begin(), marks.begin() + stored, marks.end());
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());

  Step step;
  std::size_t references = 0;
  for (const Mark mark : marks) {
    const auto end = std::ranges::find_if(rest_, [&](const auto& entry) { return entry.mark != mark; });
    const Borrowers::Entries wanted{rest_.begin(), end};
    rest_ = {end, rest_.end()};
    const Revision revision = revise(watchers_of(store, mark), wanted, false);
    if (!revision.differs) continue;
    step.differences.push_back({mark, wanted});
    if (revision.watchers.newer_marks.empty()) {
      if (revision.gained > 0) step.gaining.push_back(mark);
      if (revision.lost > 0) step.losing.push_back(mark);
    }
    references += revision.watchers.sealed_references.size() + revision.lost;
    if (references < references_written_per_step) continue;
    through = mark;
    break;
  }
  from_ = through == last_mark ? std::nullopt : std::optional{through + 1};
  return step;
}

void Enrolment::write(Transaction& store, const Step& step) {
  State next = state(store);
  if (!has_rows(store, table::watched)) next.oldest_epoch = borrowers_.epoch();
  for (const auto& [mark, wanted] : step.differences) {
    Watchers stored = watchers_of(store, mark);
    const std::size_t counted_before = stored.counted();
    const auto [watchers, gained, lost, differs] = revise(std::move(stored), wanted, true);
    if (differs) save_watchers(store, mark, watchers);
    if (watchers.newer_marks.empty()) {
      added_ += gained;
      dropped_ += lost;
      next.identifiers += gained;
    }
    // Only a replacement shows that all the borrowers of an older mark have the newer one too.
    if (replace_)
      next.identifiers -=
          std::min<std::uint64_t>(next.identifiers, watchers.newer_marks.empty() ? lost : counted_before);
  }
  save_state(store, next);
}

// Adding borrowers under a new mark key, without replacing the book, counts those it already had twice.
std::optional<Enrolment::Correction> Enrolment::correction(Snapshot& store) const {
  const State stored = state(store);
  if (!replace_ ||
      (stored.oldest_epoch == borrowers_.epoch() && stored.identifiers == borrowers_.identifiers()))
    return std::nullopt;
  std::uint64_t identifiers = 0;
  store.scan(table::watched, 0, last_mark, [&](Mark, ByteView record) {
    identifiers += watchers_in(record).counted();
    return true;
  });
  return Correction{static_cast<std::int64_t>(identifiers - stored.identifiers)};
}

void Enrolment::write(Transaction& store, const Correction& correction) const {
  State next = state(store);
  next.identifiers =
      std::max<std::int64_t>(static_cast<std::int64_t>(next.identifiers) + correction.identifiers, 0);
  next.oldest_epoch = borrowers_.epoch();
  save_state(store, next);
}

}  // namespace soden::risk::watchlist
