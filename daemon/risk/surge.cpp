#include "daemon/risk/surge.hpp"

#include <algorithm>

#include <boost/endian/conversion.hpp>

#include "daemon/risk/events.hpp"
#include "daemon/risk/records.hpp"
#include "filter/sparse.hpp"

namespace soden::risk {
namespace {

constexpr std::chrono::hours growth_window{24};
constexpr std::chrono::hours sample_interval{1};
/// A very short list doubles on an ordinary day.
constexpr std::uint64_t least_surge = 20;

struct Growth {
  /// The size of the list before the first change of each hour.
  struct Sample {
    WallTime time;
    std::uint64_t rows = 0;
  };
  std::vector<Sample> samples;
  std::optional<Surge> surge;
};

Growth read_growth(MemberId lender, ByteView record) {
  return read_record<schema::Growth>(record, [&](auto in) {
    Growth growth;
    for (const auto sample : in.getSamples())
      growth.samples.push_back({WallTime{Duration{sample.getTime()}}, sample.getRows()});
    if (in.getSurgeSince() != 0)
      growth.surge = {lender,
                      WallTime{Duration{in.getSurgeSince()}},
                      in.getSurgeBefore(),
                      in.getSurgeListings(),
                      in.getSurgeCoversAll(),
                      WallTime{Duration{in.getSurgeLatest()}}};
    return growth;
  });
}

Growth growth_of(Snapshot& store, MemberId lender) {
  const auto record = store.get(table::growth, lender);
  return record ? read_growth(lender, *record) : Growth{};
}

void save_growth(Transaction& store, MemberId lender, const Growth& growth) {
  store.put(table::growth, lender, codec::encode<schema::Growth>([&](auto out) {
              codec::write_each(out.initSamples(codec::count(growth.samples)), growth.samples,
                                [](auto one, const Growth::Sample& sample) {
                                  one.setTime(milliseconds_of(sample.time));
                                  one.setRows(sample.rows);
                                });
              if (!growth.surge) return;
              out.setSurgeSince(milliseconds_of(growth.surge->since));
              out.setSurgeBefore(growth.surge->before);
              out.setSurgeListings(growth.surge->listings);
              out.setSurgeCoversAll(growth.surge->covers_all);
              out.setSurgeLatest(milliseconds_of(growth.surge->latest));
            }));
}

/// A key of `table::arrivals`: the lender, the millisecond, and room for 256 changes within it.
std::uint64_t arrival_key(MemberId lender, WallTime time) {
  return std::uint64_t{lender} << 52 | static_cast<std::uint64_t>(milliseconds_of(time)) << 8;
}
std::uint64_t last_arrival_key(MemberId lender) { return arrival_key(lender, {}) | last_key >> 12; }

std::vector<std::uint64_t> keys_of(Snapshot& store, Table table, std::uint64_t first, std::uint64_t last) {
  std::vector<std::uint64_t> keys;
  store.scan(table, first, last, [&](std::uint64_t key, ByteView) {
    keys.push_back(key);
    return true;
  });
  return keys;
}

void note_arrival(Transaction& store, MemberId lender, std::vector<Mark> marks, WallTime now) {
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  std::uint64_t key = arrival_key(lender, now);
  while (store.get(table::arrivals, key)) ++key;
  store.put(table::arrivals, key, filter::encode_marks(marks));
}

void forget_arrivals(Transaction& store, MemberId lender, std::uint64_t last) {
  for (const std::uint64_t key : keys_of(store, table::arrivals, arrival_key(lender, {}), last))
    store.erase(table::arrivals, key);
}

std::vector<MemberId> lenders_of_unaccepted(Snapshot& store, Mark mark) {
  std::vector<MemberId> lenders;
  for (ByteView row = store.get(table::unaccepted, mark).value_or(ByteView{}); row.size() >= 2;
       row = row.subspan(2))
    lenders.push_back(boost::endian::load_little_u16(row.data()));
  return lenders;
}

/// Stands in a row of `table::unaccepted` for a lender that had the mark before its surge, and has dropped it
/// since. If that comes back, as by an undo, it is no new listing.
MemberId formerly(MemberId lender) { return lender | 0x8000; }

/// Returns whether that changed anything.
bool set_unaccepted(Transaction& store, MemberId lender, Mark mark, bool is_unaccepted) {
  std::vector<MemberId> lenders = lenders_of_unaccepted(store, mark);
  if ((std::erase(lenders, lender) > 0) == is_unaccepted) return false;
  if (is_unaccepted) lenders.push_back(lender);
  Bytes row(2 * lenders.size());
  for (std::size_t index = 0; index < lenders.size(); ++index)
    boost::endian::store_little_u16(&row[2 * index], static_cast<std::uint16_t>(lenders[index]));
  row.empty() ? store.erase(table::unaccepted, mark) : store.put(table::unaccepted, mark, row);
  return true;
}

/// Brings the surge up to date with what the lender now has under `marks`.
void follow_marks(Transaction& store, Surge& surge, std::span<const Mark> marks, bool may_be_new) {
  for (const Mark mark : marks) {
    const bool is_listed = store.get(table::listings(surge.lender), mark).has_value();
    if (is_listed) {
      const bool is_new = may_be_new && !surge::includes(store, formerly(surge.lender), mark);
      if (is_new && set_unaccepted(store, surge.lender, mark, true)) ++surge.listings;
    } else if (set_unaccepted(store, surge.lender, mark, false)) {
      --surge.listings;
    } else if (!may_be_new) {
      set_unaccepted(store, formerly(surge.lender), mark, true);
    }
  }
}

Surge begin_surge(Transaction& store, Surge surge) {
  for (const std::uint64_t key : keys_of(store, table::arrivals, arrival_key(surge.lender, surge.since),
                                         last_arrival_key(surge.lender))) {
    const ByteView run = store.get(table::arrivals, key).value();
    const auto marks = filter::decode_marks(run, 8 * run.size());
    if (!marks) throw_damaged("a lender's recent listings cannot be decoded");
    follow_marks(store, surge, *marks, true);
  }
  return surge;
}

void end_surge(Transaction& store, MemberId lender) {
  if (surge::all(store).size() <= 1) {
    store.clear(table::unaccepted);
  } else {
    for (const Mark mark : keys_of(store, table::unaccepted, 0, last_mark)) {
      for (const MemberId entry : {lender, formerly(lender)}) set_unaccepted(store, entry, mark, false);
    }
  }
  forget_arrivals(store, lender, last_arrival_key(lender));
  store.erase(table::growth, lender);
}

bool is_leap(std::uint64_t added, std::uint64_t before, const SurgeRule& rule) {
  return before > 0 && added >= least_surge &&
         100 * static_cast<double>(added) > rule.percent * static_cast<double>(before);
}

/// Returns whether the samples have changed.
bool take_sample(Transaction& store, MemberId lender, Growth& growth, std::uint64_t rows, WallTime now) {
  auto& samples = growth.samples;
  if (!samples.empty() && now >= samples.back().time && now - samples.back().time < sample_interval)
    return false;
  std::erase_if(samples, [&](const Growth::Sample& sample) {
    return sample.time > now || now - sample.time >= growth_window;
  });
  samples.push_back({now, rows});
  forget_arrivals(store, lender, arrival_key(lender, samples.front().time) - 1);
  return true;
}

}  // namespace

bool surge::notice(Transaction& store, const Roster& roster, MemberId lender, const Effects& effects,
                   const SurgeRule& rule, WallTime now) {
  Growth growth = growth_of(store, lender);
  const bool has_lapsed = rule.detects && growth.surge && growth.surge->has_lapsed(rule, now);
  if (has_lapsed) {
    end_surge(store, lender);
    growth = {};
  }
  const LenderState state = LenderState::load(store, lender);
  // A list that changes its key has each listing twice for a while. What it really gained shows afterwards.
  if (state.guarding.moving && !growth.surge) return has_lapsed;
  const Contents& contents = state.contents;
  const std::uint64_t rows = contents.rows();
  const bool has_new_sample =
      take_sample(store, lender, growth, rows + effects.removed.size() - effects.added.size(), now);
  // A list that moves to a new mark key may add marks one update before it drops the old ones.
  const std::uint64_t older_rows = rows == 0 ? 0 : rows - contents.rows_by_epoch.back();
  const std::uint64_t may_move = state.guarding.epochs.size() > 1 ? rows : older_rows;
  const bool may_shrink = effects.may_have_moves && effects.removed.empty();
  const std::uint64_t settled = rows - (may_shrink ? std::min(may_move, effects.added.size()) : 0);
  const auto [since, before] = growth.samples.front();
  const bool leaps = rule.detects && !state.guarding.moving && !effects.added.empty() && settled > before &&
                     is_leap(settled - before, before, rule) &&
                     (!growth.surge || since > growth.surge->latest);

  if (!growth.surge && !effects.added.empty() && growth.samples.back().rows > 0)
    note_arrival(store, lender, effects.added, now);
  if (!growth.surge && leaps) growth.surge = begin_surge(store, {lender, since, before});
  if (growth.surge) {
    follow_marks(store, *growth.surge, effects.added, true);
    follow_marks(store, *growth.surge, effects.removed, false);
    if (rule.detects && !leaps && !effects.removed.empty() &&
        !is_leap(growth.surge->listings, growth.surge->before, rule)) {
      end_surge(store, lender);
      return true;
    }
  }
  if (leaps) {
    growth.surge->latest = now;
    events::raise(store, Event::Type::surge, roster.find(lender)->name,
                  {{"before", before}, {"added", settled - before}}, now);
  }
  if (has_new_sample || growth.surge) save_growth(store, lender, growth);
  return leaps || has_lapsed;
}

void surge::accept(Transaction& store, MemberId lender) { end_surge(store, lender); }

void surge::impose(Transaction& store, const std::vector<Surge>& told) {
  for (const Surge& own : all(store)) {
    const auto is_same = [&](const Surge& other) {
      return other.lender == own.lender && other.since == own.since;
    };
    if (std::ranges::none_of(told, is_same)) end_surge(store, own.lender);
  }
  for (Surge surge : told) {
    Growth growth = growth_of(store, surge.lender);
    if (growth.surge) continue;
    // It has noted every arrival only if it had the list by then, and a day has not passed since.
    const auto was_empty = [&](const Growth::Sample& sample) {
      return sample.rows == 0 && sample.time + sample_interval > surge.since;
    };
    surge.covers_all = LenderState::load(store, surge.lender).contents.rows() == 0 ||
                       std::ranges::any_of(growth.samples, was_empty) ||
                       (!growth.samples.empty() && growth.samples.back().time - surge.since >= growth_window);
    growth.surge = begin_surge(store, surge);
    save_growth(store, surge.lender, growth);
  }
}

std::vector<Surge> surge::all(Snapshot& store) {
  std::vector<Surge> surges;
  store.scan(table::growth, 0, last_key, [&](std::uint64_t lender, ByteView record) {
    if (const auto surge = read_growth(static_cast<MemberId>(lender), record).surge) surges.push_back(*surge);
    return true;
  });
  return surges;
}

bool surge::includes(Snapshot& store, MemberId lender, Mark mark) {
  return std::ranges::count(lenders_of_unaccepted(store, mark), lender) > 0;
}

}  // namespace soden::risk
