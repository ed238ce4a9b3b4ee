#include "daemon/services/listings.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "daemon/core/guarded_lists.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {

Wait until_writable() {
  return {[](const SyncState& state) {
            return !state.write_refusal || state.write_refusal->code() != "not_ready";
          },
          readiness_wait};
}

Terms checked_terms(const Node& node, const std::optional<std::string>& category, std::optional<Day> listed,
                    std::optional<Day> expires) {
  Terms terms{.listed = listed, .expires = expires};
  if (category) {
    const auto state = node.sync_state();
    const auto& names = state->categories;
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return boost::iequals(name, *category); });
    if (found == names.end()) {
      throw Error{"invalid_category", "the consortium has no such category",
                  fmt::format("use one of {}", fmt::join(names, ", "))};
    }
    terms.category = static_cast<std::uint8_t>(found - names.begin());
  }
  if (expires && *expires < node.today()) {
    throw Error{"invalid_date", phrase("expiry_passed", "the expiry, {}, has passed", format_day(*expires)),
                "give a later day, or withdraw the listing with `remove`"};
  }
  // It is already tomorrow east of Greenwich.
  if (listed && *listed > std::min(node.today() + std::chrono::days{1}, expires.value_or(last_day)))
    throw Error{"invalid_date", phrase("listed_in_future", "the day listed is in the future"),
                "give today or an earlier day"};
  return terms;
}

void require_allowed(const Node& node, Facts facts) {
  if (facts.empty()) return;
  if (!node.sync_state()->roster->allows_facts()) {
    throw Error{"facts_not_allowed",
                "the members have yet to allow an amount, days past due or a day settled",
                "run `soden member allow-facts`, and have them approve it"};
  }
  if (facts.settled() > node.today() + std::chrono::days{1})
    throw Error{"invalid_date", phrase("settled_in_future", "the day settled is in the future"),
                "give today or an earlier day"};
}

void edit(Node& node, Intent intent, std::span<const Person> people, const Terms& terms,
          const risk::Actor& actor, const EditQueue::Done& done) {
  if (const auto state = node.sync_state(); state->write_refusal)
    return done(std::make_exception_ptr(*state->write_refusal), {});
  Batch batch{node.markers(), true};
  for (std::uint32_t index = 0; index < people.size(); ++index) batch.add(people[index], terms, index + 1);
  node.edits.push(intent, std::move(batch), actor, done);
}

std::uint64_t listings_paired_with(Node& node, const Person& person) {
  const Markers markers = node.markers();
  std::vector<std::vector<Mark>> national_ids(markers.size());
  for (const Identifier& identifier : person) {
    const MarkInput input{static_cast<std::uint8_t>(identifier.kind), identifier.value};
    for (std::size_t epoch = 0; epoch < markers.size() && identifier.kind == Kind::national_id; ++epoch) {
      if (markers[epoch]) markers[epoch]->mark({&input, 1}, {&national_ids[epoch].emplace_back(), 1});
    }
  }
  if (national_ids.back().empty()) return 0;
  std::vector<Tag> guarded_tags;
  for (const ListKey& key : node.run([](Role& role) { return role.guard().keys().current().held; })) {
    for (const std::vector<Mark>& marks : national_ids) {
      for (const Mark open : marks) guarded_tags.push_back(guarded_tag(key.mark(open)));
    }
  }
  const auto guard_epoch = node.sync_state()->roster->guard_epoch();
  const Day today = node.today();
  std::uint64_t paired = 0;
  node.store().read()->scan(
      table::listings(node.sync_state()->self), 0, last_mark, [&](Mark mark, ByteView row) {
        const Listing listing = Listing::from_row(row);
        if (listing.tags.empty() || !listing.is_live(today)) return true;
        if (listing.epoch == guard_epoch &&
            std::ranges::find_first_of(listing.tags, guarded_tags) != listing.tags.end())
          ++paired;
        if (listing.epoch >= markers.size()) return true;
        const auto is_tagged = [&](Mark national_id) {
          return std::ranges::binary_search(listing.tags, markers[listing.epoch]->tag(mark, national_id));
        };
        if (std::ranges::any_of(national_ids[listing.epoch], is_tagged)) ++paired;
        return true;
      });
  return paired;
}

Wait until_held(Node& node, std::uint64_t seq, Duration timeout) {
  node.post([](Role& role) { role.core().request_receipts(); });
  return {[seq](const SyncState& state) { return state.lacking(seq).empty(); }, timeout};
}

}  // namespace soden::service
