#include "daemon/replica/publisher.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

namespace soden {
namespace {

constexpr std::size_t rows_per_purge = 1 << 18;

/// An update's signature and header take about as many bytes as this many entries.
constexpr std::uint64_t entries_per_header = 40;
/// A feed this small is not worth a checkpoint, however short the list.
constexpr std::uint64_t slack_entries = 40'000;
/// With a day for the purge to notice an expiry, this keeps the promise of seven.
constexpr std::chrono::days removal_lifetime{5};
/// A withdrawal that is no longer held is kept this long, to settle forks.
constexpr std::chrono::days withdrawal_lifetime{90};

/// A skip passes more numbers than a lost branch is likely to have used. Its random part keeps two restores
/// of one backup apart.
constexpr std::uint64_t least_skip = 10'000'000;
constexpr std::uint64_t skip_spread = 90'000'000;

template <class Item>
std::vector<Item> slice_of(const std::vector<Item>& items, std::size_t first) {
  const auto at = [&](std::size_t index) {
    return items.begin() + static_cast<std::ptrdiff_t>(std::min(index, items.size()));
  };
  return {at(first), at(first + Withdrawals::max_entries)};
}

template <class Item>
std::pair<std::vector<Item>, std::vector<Item>> halves_of(const std::vector<Item>& items) {
  const auto middle = items.begin() + static_cast<std::ptrdiff_t>(items.size() / 2);
  return {{items.begin(), middle}, {middle, items.end()}};
}

/// Two changes that together do the same. Listings go before removals, so that an identifier moving to a new
/// epoch is never without a mark.
std::pair<Change, Change> split(const Change& change) {
  Change first{.no_moves = change.no_moves};
  Change second{.no_moves = change.no_moves};
  if (!change.listed.empty() && change.listed.size() < change.size()) {
    return {{.listed = change.listed, .no_moves = change.no_moves},
            {.withdrawn = change.withdrawn, .dropped = change.dropped, .no_moves = change.no_moves}};
  }
  std::tie(first.listed, second.listed) = halves_of(change.listed);
  std::tie(first.withdrawn, second.withdrawn) = halves_of(change.withdrawn);
  std::tie(first.dropped, second.dropped) = halves_of(change.dropped);
  return {std::move(first), std::move(second)};
}

}  // namespace

// A commit holds each page that it changes in memory, at every member. Many entries are light only if they
// lie close together in the table.
bool Publisher::is_light(const Change& change) const {
  constexpr std::size_t max_scattered = 4096;
  constexpr double max_rows_spanned = 700'000;
  if (change.size() <= max_scattered) return true;
  double span = 0;
  const auto add_span = [&](const auto& items, const auto& mark_of) {
    if (items.empty()) return;
    span += static_cast<double>(std::invoke(mark_of, items.back()) - std::invoke(mark_of, items.front())) /
            0x1p64;
  };
  add_span(change.listed, &Entry::mark);
  add_span(change.withdrawn, std::identity{});
  add_span(change.dropped, std::identity{});
  return change.size() <= Change::max_entries &&
         span * static_cast<double>(own().contents.rows()) <= max_rows_spanned;
}

void Publisher::publish(Draft draft) {
  Change& change = draft.change;
  const Withdrawals& withdrawals = draft.withdrawals;
  const std::optional<ImportSource>& ends_replace = draft.ends_replace;
  // A replacing import needs a place in the history even if it changed nothing here.
  const bool marks_replace = ends_replace.has_value() && replica_.progress().may_have_forked;
  if (change.size() > 0 || change.guarding || !withdrawals.empty() || marks_replace) {
    if (owes_checkpoint() || must_skip()) begin_checkpoint();
    std::size_t done = 0;
    do {
      publish_in_pieces(std::exchange(change, {}),
                        {slice_of(withdrawals.records, done), slice_of(withdrawals.released, done)});
      done += Withdrawals::max_entries;
    } while (done < std::max(withdrawals.records.size(), withdrawals.released.size()));
  }
  if (marks_replace || (ends_replace && replica_.local().withdrawals_lost)) {
    replica_.change_local([&](LocalState& local) {
      local.vetted.insert(ends_replace->id);
      const auto is_vetted = [&](SourceId source) { return local.vetted.contains(source); };
      local.withdrawals_lost &= !std::ranges::all_of(ends_replace->all, is_vetted);
      if (!local.withdrawals_lost) local.vetted.clear();
      if (marks_replace)
        local.replaced[ends_replace->id] = {own().feed.head.incarnation, own().feed.head.seq};
    });
  }
}

void Publisher::publish_in_pieces(Change change, const Withdrawals& withdrawals) {
  if (is_light(change)) {
    change.sealed = withdrawals.seal(context_.identity, context_.random);
    const Bytes plain = change.encode();
    if (plain.size() <= max_payload_bytes) return write({}, change, plain, withdrawals);
  }
  auto [first, second] = split(change);
  publish_in_pieces(std::move(first), {});
  publish_in_pieces(std::move(second), withdrawals);
}

void Publisher::write(UpdateHeader header, const Change& change, ByteView plain,
                      const Withdrawals& withdrawals) {
  const Roster& roster = context_.roster();
  header.lender = context_.self;
  header.term = term();
  header.seq = std::max(header.seq, own().feed.head.seq + 1);
  header.incarnation = context_.incarnation;
  header.previous = own().feed.hash;
  header.key_version = roster.size() - 1;
  const SecretKey& data_key = *replica_.keyring().data_key(header.key_version);
  const Update update = Update::seal(std::move(header), plain, roster.consortium(), data_key,
                                     context_.identity, context_.random);
  own_feed_.append(update, change, withdrawals);
  on_published_(update);
}

bool Publisher::owes_checkpoint() const {
  const Feed& feed = own().feed;
  const bool new_key = context_.roster().find(context_.self)->terms.size() > 1 && feed.head.term < term();
  return new_key || (feed.partial && !feed.checkpoint);
}

bool Publisher::must_skip() const {
  const Roster& roster = context_.roster();
  const auto is_namesake = [&](const FormerMember& former) {
    return boost::iequals(former.holder.name, context_.name_of(context_.self));
  };
  return replica_.local().must_skip ||
         (own().feed.head.seq == 0 && std::ranges::any_of(roster.former_members(), is_namesake));
}

bool Publisher::wants_checkpoint() const {
  const LogSize& log = own().log;
  const Day today = day_of(context_.time.wall());
  return log.entries + entries_per_header * (log.updates - log.parts) >
             2 * own().contents.rows() + slack_entries ||
         (log.first_removal && std::chrono::abs(today - *log.first_removal) >= removal_lifetime);
}

void Publisher::begin_checkpoint() {
  const Feed& feed = own().feed;
  UpdateHeader header{.part = 1, .covers = feed.lineage, .skipped = feed.skipped};
  if (owes_checkpoint() || must_skip()) {
    std::uint64_t highest = feed.lineage.empty() ? 0 : feed.lineage.back().seq;
    for (const Term& earlier : context_.roster().find(context_.self)->terms) {
      if (earlier.pin) highest = std::max(highest, earlier.pin->seq);
    }
    // Skipping also makes members on either branch jump, and so count as partial until it is whole.
    header.seq = highest + least_skip + context_.random.below(skip_spread);
    header.skipped = feed.unused_numbers();
    header.skipped.back().last = header.seq - 1;
    if (header.skipped.size() > max_skipped) header.skipped.erase(header.skipped.begin());
  }
  write_part(std::move(header), 0);
}

void Publisher::continue_checkpoint() {
  if (must_skip()) return begin_checkpoint();
  const Feed::Checkpoint& checkpoint = own().feed.checkpoint.value();
  write_part({.part = checkpoint.next_part}, checkpoint.next_mark);
}

Withdrawals Publisher::withdrawals_from(Mark first, std::optional<Mark>& first_left_out) const {
  const Day today = day_of(context_.time.wall());
  Withdrawals withdrawals;
  replica_.store().read()->scan(
      table::withdrawals, first, first_left_out.value_or(last_mark), [&](Mark mark, ByteView row) {
        const Withdrawal withdrawal = Withdrawal::from_row(row);
        if (!withdrawal.held && today - withdrawal.day > withdrawal_lifetime) return true;
        const bool fits = withdrawals.records.size() < std::min(rows_per_part_, Withdrawals::max_entries);
        if (fits) withdrawals.records.emplace_back(mark, withdrawal);
        if (!fits) first_left_out = mark;
        return fits;
      });
  return withdrawals;
}

void Publisher::write_part(UpdateHeader header, Mark first) {
  replica_.verify_own_list();
  Change change{.states_withdrawals = !replica_.local().withdrawals_lost};
  if (header.part == 1 && own().guarding.version != 0) change.guarding = own().guarding;
  std::optional<Mark> first_left_out;
  {
    const auto store = replica_.store().read();
    const bool has_shares = has_rows(*store, table::shares);
    store->scan(table::listings(context_.self), first, last_mark, [&](Mark mark, ByteView row) {
      if (change.listed.size() == rows_per_part_) first_left_out = mark;
      if (!first_left_out)
        change.listed.push_back(
            {mark, Listing::from_row(row), has_shares ? shares_in(*store, table::shares, mark) : Shares{}});
      return !first_left_out;
    });
  }
  Withdrawals withdrawals = withdrawals_from(first, first_left_out);
  Bytes plain;
  for (;;) {
    std::erase_if(change.listed,
                  [&](const Entry& entry) { return first_left_out && entry.mark >= *first_left_out; });
    std::erase_if(withdrawals.records,
                  [&](const auto& record) { return first_left_out && record.first >= *first_left_out; });
    change.sealed = withdrawals.seal(context_.identity, context_.random);
    plain = change.encode();
    if (plain.size() <= max_payload_bytes) break;
    first_left_out = change.listed[change.listed.size() * max_payload_bytes / plain.size() * 15 / 16].mark;
  }
  header.through = last_mark;
  if (first_left_out) {
    // The header is not encrypted, so the bound is the roundest number between two marks and not one of them.
    const Mark last = std::max(change.listed.empty() ? 0 : change.listed.back().mark,
                               withdrawals.records.empty() ? 0 : withdrawals.records.back().first);
    header.through = last | last_mark >> std::countl_zero(last ^ *first_left_out) >> 1;
  }
  write(std::move(header), change, plain, withdrawals);
}

bool Publisher::purge_some() {
  const Day today = day_of(context_.time.wall());
  if (purged_on_ == today) return false;
  Draft draft{.change = {.no_moves = true}};
  std::size_t rows = 0;
  std::optional<Mark> next;
  replica_.store().read()->scan(table::listings(context_.self), purge_from_, last_mark,
                                [&](Mark mark, ByteView row) {
                                  if (rows++ == rows_per_purge) next = mark;
                                  if (!next && !Listing::from_row(row).is_live(today))
                                    draft.change.dropped.push_back(mark);
                                  return !next;
                                });
  publish(std::move(draft));
  purge_from_ = next.value_or(0);
  if (!next) purged_on_ = today;
  return next.has_value();
}

}  // namespace soden
