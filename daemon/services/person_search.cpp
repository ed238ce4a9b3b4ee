#include "daemon/services/person_search.hpp"

#include "daemon/core/guarded_lists.hpp"

namespace soden::service {

risk::Subjects with_guarded_marks(Node& node, const Person& person, const risk::Subjects& open) {
  std::set<risk::Subject> guarded;
  const auto view = node.finder().view();
  for (const auto& list : view->guarded) {
    for (const Identifier& identifier : person) {
      for (const Mark mark : node.finder().guarded_marks(list.lender, identifier))
        guarded.insert({mark, identifier.kind});
    }
  }
  const auto own_keys = [](Role& role) { return role.guard().keys().all(); };
  for (const ListKey& key : node.settings().follow ? std::vector<ListKey>{} : node.run(own_keys)) {
    for (const auto& [mark, kind] : open) guarded.insert({key.mark(mark), kind});
  }
  risk::Subjects all = open;
  all.insert(all.end(), guarded.begin(), guarded.end());
  return all;
}

Matches stored_listings(Snapshot& store, const Roster& roster, const risk::Subjects& subjects) {
  Matches listings;
  for (const auto& [id, member] : roster.members()) {
    for (const auto& [mark, kind] : subjects) {
      const auto row = store.get(table::listings(id), mark);
      if (!row) continue;
      const Listing listing = Listing::from_row(*row);
      listings.push_back({kind, member.name, roster.categories().at(listing.category).name, listing.listed,
                          listing.expires, listing.disputed});
      listings.back().facts = listing.facts;
    }
  }
  return listings;
}

std::vector<risk::CheckRecord> checks_about(const Store& store, const risk::Vault& vault,
                                            std::span<const Mark> marks) {
  std::vector<risk::CheckRecord> found;
  scan_in_slices(store, table::checks, [&](std::uint64_t id, ByteView sealed) {
    if (auto check = risk::checks::open(vault, id, sealed); has_any(check.subjects, marks))
      found.push_back(std::move(check));
  });
  return found;
}

}  // namespace soden::service
