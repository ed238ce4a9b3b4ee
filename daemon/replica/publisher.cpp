#include "daemon/replica/publisher.hpp"

#include <algorithm>

namespace soden {
namespace {

constexpr std::size_t rows_per_purge = 1 << 18;

/// An update's signature and header take about as many bytes as this many entries.
constexpr std::uint64_t entries_per_header = 40;
/// A feed this small is not worth a checkpoint, however short the list.
constexpr std::uint64_t slack_entries = 40'000;
/// With a day for the purge to notice an expiry, this keeps the promise of seven.
constexpr std::chrono::days removal_lifetime{5};

template <class Item>
std::pair<std::vector<Item>, std::vector<Item>> halves_of(const std::vector<Item>& items) {
  const auto middle = items.begin() + static_cast<std::ptrdiff_t>(items.size() / 2);
  return {{items.begin(), middle}, {middle, items.end()}};
}

/// Two changes that together do the same. Listings go before removals, so that an identifier moving to a new
/// epoch is never without a mark.
std::pair<Change, Change> split(const Change& change) {
  Change first;
  Change second;
  if (!change.listed.empty() && change.listed.size() < change.size()) {
    return {{.listed = change.listed}, {.withdrawn = change.withdrawn, .dropped = change.dropped}};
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

void Publisher::publish(const Draft& draft) {
  // A node that may be missing some of its own feed publishes even a withdrawal that found nothing, so that
  // the request has a place in its history if the listing turns up on another branch.
  const bool for_the_record = !replica_.caught_up() && !draft.aside.not_listed.empty();
  if (draft.change.size() == 0 && !for_the_record) return;
  if (owes_checkpoint()) begin_checkpoint();
  publish_in_pieces(draft.change, draft.aside);
}

void Publisher::publish_in_pieces(const Change& change, const Aside& aside) {
  if (is_light(change)) {
    const Bytes plain = change.encode();
    if (plain.size() <= max_payload_bytes) return write({}, change, plain, aside);
  }
  const auto [first, second] = split(change);
  publish_in_pieces(first, aside);
  publish_in_pieces(second, {});
}

void Publisher::write(UpdateHeader header, const Change& change, ByteView plain, const Aside& aside) {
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
  replica_.apply_own(update, change, aside);
  on_published_(update);
}

bool Publisher::owes_checkpoint() const {
  const Feed& feed = own().feed;
  const bool new_key = context_.roster().find(context_.self)->terms.size() > 1 && feed.head.term < term();
  return new_key || (feed.partial && !feed.checkpoint);
}

bool Publisher::wants_checkpoint() const {
  const LogSize& log = own().log;
  const Day today = day_of(context_.time.wall());
  const std::uint64_t rows = own().contents.rows();
  const std::uint64_t checkpoint_size = rows + entries_per_header * (rows / rows_per_part_);
  return log.entries + entries_per_header * log.updates > 2 * checkpoint_size + slack_entries ||
         (log.first_removal && std::chrono::abs(today - *log.first_removal) >= removal_lifetime);
}

void Publisher::begin_checkpoint() {
  const Feed& feed = own().feed;
  UpdateHeader header{.part = 1, .covers = feed.lineage};
  if (owes_checkpoint()) {
    std::uint64_t highest = feed.lineage.empty() ? 0 : feed.lineage.back().seq;
    for (const Term& earlier : context_.roster().find(context_.self)->terms) {
      if (earlier.pin) highest = std::max(highest, earlier.pin->seq);
    }
    // Skipping a number makes members on either branch jump, and so count as partial until it is whole.
    header.seq = highest + 2;
  }
  write_part(std::move(header), 0);
}

void Publisher::continue_checkpoint() {
  const Feed::Checkpoint& checkpoint = own().feed.checkpoint.value();
  write_part({.part = checkpoint.next_part}, checkpoint.next_mark);
}

void Publisher::write_part(UpdateHeader header, Mark first) {
  Change change;
  std::optional<Mark> first_left_out;
  replica_.store().read()->scan(table::listings(context_.self), first, last_mark,
                                [&](Mark mark, ByteView row) {
                                  if (change.listed.size() == rows_per_part_) first_left_out = mark;
                                  if (!first_left_out)
                                    change.listed.push_back({mark, Listing::from_row(row)});
                                  return !first_left_out;
                                });
  Bytes plain = change.encode();
  while (plain.size() > max_payload_bytes) {
    const std::size_t fitting = change.listed.size() * max_payload_bytes / plain.size() * 15 / 16;
    first_left_out = change.listed[fitting].mark;
    change.listed.resize(fitting);
    plain = change.encode();
  }
  header.through = last_mark;
  if (first_left_out) {
    // The header is not encrypted, so the bound is the roundest number between two marks and not one of them.
    const int shared_bits = std::countl_zero(change.listed.back().mark ^ *first_left_out);
    header.through = change.listed.back().mark | last_mark >> shared_bits >> 1;
  }
  write(std::move(header), change, plain, {});
}

bool Publisher::purge_some() {
  const Day today = day_of(context_.time.wall());
  if (purged_on_ == today) return false;
  Draft draft;
  std::size_t rows = 0;
  std::optional<Mark> next;
  replica_.store().read()->scan(table::listings(context_.self), purge_from_, last_mark,
                                [&](Mark mark, ByteView row) {
                                  if (rows++ == rows_per_purge) next = mark;
                                  if (!next && !Listing::from_row(row).is_live(today))
                                    draft.change.dropped.push_back(mark);
                                  return !next;
                                });
  publish(draft);
  purge_from_ = next.value_or(0);
  if (!next) purged_on_ = today;
  return next.has_value();
}

}  // namespace soden
