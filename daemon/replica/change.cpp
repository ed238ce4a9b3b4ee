#include "daemon/replica/change.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "daemon/replica/replica.capnp.h"
#include "filter/sparse.hpp"
#include "keys/capnp.hpp"

namespace soden {
namespace {

using Column = std::vector<std::uint32_t>;

/// Listings field by field. One pass fills them all, since a large change does not fit the cache.
struct Columns {
  explicit Columns(const std::vector<Entry>& entries) : marks(entries.size()) {
    for (Column* column : {&epochs, &categories, &disputed, &by_hand, &listed, &durations, &tag_counts})
      column->resize(entries.size());
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const auto& [mark, listing, shares] = entries[at];
      marks[at] = mark;
      epochs[at] = listing.epoch;
      categories[at] =
          static_cast<std::uint32_t>(listing.category + (listing.facts.empty() ? 0 : max_categories));
      disputed[at] = listing.disputed ? 1 : 0;
      by_hand[at] = listing.by_hand ? 1 : 0;
      listed[at] = number_of(listing.listed);
      durations[at] = static_cast<std::uint32_t>((listing.expires - listing.listed).count());
      tag_counts[at] = static_cast<std::uint32_t>(listing.tags.size());
      tags.insert(tags.end(), listing.tags.begin(), listing.tags.end());
      if (!listing.facts.empty()) facts.push_back(listing.facts.packed());
      has_shares |= !shares.empty();
    }
  }

  std::vector<Mark> marks;
  Column epochs, categories, disputed, by_hand, listed, durations, tag_counts, tags, facts;
  bool has_shares = false;
};

Column read_column(capnp::Data::Reader field, std::size_t count, std::uint32_t greatest) {
  if (count == 0 && field.size() == 0) return {};
  auto values = filter::decode_column(codec::view(field), count);
  codec::require(
      values && std::ranges::all_of(*values, [&](std::uint32_t value) { return value <= greatest; }),
      "a field of its listings is out of range");
  return std::move(*values);
}

std::vector<Mark> read_marks(capnp::Data::Reader field) {
  auto marks = filter::decode_marks(codec::view(field), Change::max_entries);
  codec::require(marks.has_value(), "its marks cannot be decoded");
  return std::move(*marks);
}

std::vector<Entry> read_entries(schema::Change::Reader in) {
  const std::vector<Mark> marks = read_marks(in.getListed());
  const std::size_t count = marks.size();
  const Column epochs = read_column(in.getEpochs(), count, 0xff);
  const Column categories = read_column(in.getCategories(), count, 2 * max_categories - 1);
  const Column disputed = read_column(in.getDisputed(), count, 1);
  const Column by_hand = read_column(in.getByHand(), count, 1);
  const Column listed = read_column(in.getListedDays(), count, number_of(last_day));
  const Column durations = read_column(in.getDurations(), count, number_of(last_day));
  const Column tag_counts = read_column(in.getTagCounts(), count, max_tags);
  const Column tags = read_column(in.getTags(), std::reduce(tag_counts.begin(), tag_counts.end()), ~Tag{0});

  const auto has_facts = [](std::uint32_t category) { return category >= max_categories; };
  const Column facts = read_column(in.getFacts(), std::ranges::count_if(categories, has_facts), ~0U);

  std::vector<Entry> entries;
  entries.reserve(count);
  auto tag = tags.begin();
  auto next_facts = facts.begin();
  for (std::size_t index = 0; index < count; ++index) {
    const auto first_tag = std::exchange(tag, tag + tag_counts[index]);
    const Day expires = day_numbered(listed[index] + durations[index]);
    codec::require(expires <= last_day && std::adjacent_find(first_tag, tag, std::greater_equal{}) == tag,
                   "a listing is not allowed");
    entries.push_back({marks[index],
                       {static_cast<std::uint8_t>(epochs[index]),
                        static_cast<std::uint8_t>(categories[index] % max_categories),
                        disputed[index] != 0,
                        by_hand[index] != 0,
                        day_numbered(listed[index]),
                        expires,
                        {first_tag, tag}}});
    if (!has_facts(categories[index])) continue;
    const Facts& given = entries.back().listing.facts = Facts::unpacked(*next_facts++);
    codec::require(!given.empty() && given.is_valid(), "a listing's facts are not allowed");
  }
  return entries;
}

void write_shares(schema::Change::Builder out, const std::vector<Entry>& entries) {
  std::map<Bytes, std::uint32_t> places;
  std::vector<Bytes> rows;
  Column choices;
  for (const Entry& entry : entries) {
    const auto [place, is_new] = places.try_emplace(row_of(entry.shares), places.size());
    if (is_new) rows.push_back(place->first);
    choices.push_back(place->second);
  }
  codec::write_blobs(out.initShareRows(codec::count(rows)), rows);
  out.setShareChoices(codec::blob(filter::encode_column(choices)));
}

void read_shares(schema::Change::Reader in, std::vector<Entry>& entries) {
  const auto rows = codec::read_each(in.getShareRows(), entries.size(),
                                     [](auto row) { return shares_from(codec::view(row)); });
  if (rows.empty()) return;
  const Column choices =
      read_column(in.getShareChoices(), entries.size(), static_cast<std::uint32_t>(rows.size() - 1));
  for (std::size_t index = 0; index < entries.size(); ++index) entries[index].shares = rows[choices[index]];
}

}  // namespace

Bytes Change::encode() const {
  return codec::encode<schema::Change>([&](schema::Change::Builder out) {
    using codec::blob;
    if (!withdrawn.empty()) out.setWithdrawn(blob(filter::encode_marks(withdrawn)));
    if (!dropped.empty()) out.setDropped(blob(filter::encode_marks(dropped)));
    if (!sealed.empty()) out.setSealed(blob(sealed));
    out.setNoMoves(no_moves);
    out.setStatesWithdrawals(states_withdrawals);
    if (guarding) out.setGuarding(blob(guarding->encode()));
    if (listed.empty()) return;
    const Columns columns{listed};
    out.setListed(blob(filter::encode_marks(columns.marks)));
    out.setEpochs(blob(filter::encode_column(columns.epochs)));
    out.setCategories(blob(filter::encode_column(columns.categories)));
    out.setDisputed(blob(filter::encode_column(columns.disputed)));
    out.setByHand(blob(filter::encode_column(columns.by_hand)));
    out.setListedDays(blob(filter::encode_column(columns.listed)));
    out.setDurations(blob(filter::encode_column(columns.durations)));
    out.setTagCounts(blob(filter::encode_column(columns.tag_counts)));
    out.setTags(blob(filter::encode_column(columns.tags)));
    if (!columns.facts.empty()) out.setFacts(blob(filter::encode_column(columns.facts)));
    if (columns.has_shares) write_shares(out, listed);
  });
}

Change Change::decode(ByteView bytes, bool with_shares) {
  return codec::decode<schema::Change>(bytes, [&](schema::Change::Reader in) {
    Change change{read_entries(in), read_marks(in.getWithdrawn()), read_marks(in.getDropped()),
                  in.getNoMoves(),  codec::bytes(in.getSealed()),  in.getStatesWithdrawals()};
    codec::require(change.size() <= max_entries, "it has too many entries");
    if (in.hasGuarding()) change.guarding = Guarding::decode(codec::view(in.getGuarding()));
    if (with_shares) read_shares(in, change.listed);
    return change;
  });
}

Change Change::open(const Update& update, const Roster& roster, const Keyring& keyring, bool with_shares) {
  const SecretKey* key = keyring.data_key(update.header().key_version);
  if (key == nullptr) {
    throw Error{
        "unreadable_update",
        fmt::format("this node was not given the data key of roster version {}", update.header().key_version),
        "have the members pass `soden member rotate-data-key`"};
  }
  try {
    const auto plain = update.decrypt(*key);
    codec::require(plain.has_value(), "it does not decrypt");
    Change change = decode(*plain, with_shares);
    const std::size_t epochs = roster.markings().size();
    const std::size_t categories = roster.categories().size();
    for (const Entry& entry : change.listed) {
      codec::require(entry.listing.epoch < epochs && entry.listing.category < categories,
                     "it names an epoch or category that the roster lacks");
      codec::require(entry.listing.facts.empty() || roster.allows_facts(),
                     "it has facts, which no vote allows");
    }
    return change;
  } catch (const Malformed& problem) {
    throw Error{"unreadable_update",
                fmt::format("update {} is unreadable: {}", update.header().seq, problem.what()),
                "ask that lender to run `soden checkpoint`"};
  }
}

}  // namespace soden
