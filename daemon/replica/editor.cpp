#include "daemon/replica/editor.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/replica/undo.hpp"

namespace soden {
namespace {

/// Five years on. From 29 February that is 1 March.
Day default_expiry_of(Day listed) {
  return std::min(Day{std::chrono::year_month_day{listed} + std::chrono::years{5}}, last_day);
}

/// Keeps the least `Tally::max_lines` of the lines that it is given, in order.
void keep_line(std::vector<std::uint32_t>& lines, std::uint32_t line) {
  const bool full = lines.size() == Tally::max_lines;
  // A row may have several identifiers, and is named once.
  if ((full && line >= lines.back()) || std::ranges::binary_search(lines, line)) return;
  if (full) lines.pop_back();
  lines.insert(std::ranges::upper_bound(lines, line), line);
}

/// Once there are too many for a listing, more do not change that.
std::vector<Tag> merge_tags(std::vector<Tag> tags, const std::vector<Tag>& kept) {
  const bool was_shared = std::ranges::equal(tags, tags_of_many) || std::ranges::equal(kept, tags_of_many);
  tags.insert(tags.end(), kept.begin(), kept.end());
  std::ranges::sort(tags);
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  if (was_shared || tags.size() > max_tags) return {tags_of_many.begin(), tags_of_many.end()};
  return tags;
}

}  // namespace

std::uint32_t Editor::Case::first_line() const { return std::ranges::min(claims, {}, &Claim::line).line; }

Editor::Editor(const Store& store, MemberId self, const Roster& roster, Day today, Fork fork)
    : store_{store.read()},
      listings_{table::listings(self)},
      today_{today},
      default_expiry_{default_expiry_of(today)},
      precedence_{roster.precedence()},
      has_listings_{has_rows(*store_, listings_)},
      has_withdrawals_{has_rows(*store_, table::withdrawals)},
      has_shares_{has_rows(*store_, table::shares)},
      guard_epoch_{roster.guard_epoch()},
      fork_{fork} {
  const auto& categories = roster.categories();
  const auto named_default = std::ranges::find(categories, "default", &Category::name);
  if (named_default != categories.end())
    default_category_ = static_cast<std::uint8_t>(named_default - categories.begin());
}

template <class Visit>
void Editor::for_each_case(const Batch& batch, std::span<const Claim> claims, const Visit& visit) {
  Case subject;
  while (!claims.empty()) {
    const Mark mark = claims.front().mark;
    const auto end = std::ranges::find_if(claims, [&](const Claim& claim) { return claim.mark != mark; });
    subject.claims = {claims.begin(), end};
    subject.aliases = batch.aliases_of(mark);
    claims = {end, claims.end()};
    look_up(subject);
    visit(subject);
  }
}

void Editor::edit(Intent intent, const Batch& batch, std::span<const Claim> claims, Tally& tally) {
  for_each_case(batch, claims, [&](const Case& subject) {
    if (subject.claims.size() > 1) {
      // One row makes a claim for each of its national IDs, and that is no repeat.
      std::vector<std::uint32_t> lines;
      for (const Claim& claim : subject.claims) lines.push_back(claim.line);
      std::ranges::sort(lines);
      tally.repeats += std::unique(lines.begin(), lines.end()) - lines.begin() - 1;
    }
    intent == Intent::remove ? withdraw(batch.open_epoch(), subject, tally)
                             : list(intent, batch, subject, tally);
  });
}

void Editor::require_live(const Batch& batch) {
  for (const auto& run : batch.runs()) {
    for_each_case(batch, run, [&](const Case& subject) {
      const Listing listing = combine(Intent::add, batch.epoch(), subject, subject.live);
      if (listing.is_live(today_)) return;
      throw Error{"invalid_date",
                  fmt::format("a listing from {} ends on {}, which has passed, so nothing was listed",
                              format_day(listing.listed), format_day(listing.expires)),
                  "give a later day listed, or an expiry"};
    });
  }
}

Shares Editor::shares_of(Mark mark) const {
  return has_shares_ ? shares_in(*store_, table::shares, mark) : Shares{};
}

void Editor::look_up(Case& subject) {
  subject.rows.clear();
  subject.live.reset();
  subject.shares.clear();
  subject.moves = false;
  if (!has_listings_) return;
  const auto look = [&](Mark mark) {
    const auto row = store_->get(listings_, mark);
    if (!row) return;
    subject.rows.push_back(mark);
    Listing listing = Listing::from_row(*row);
    // A fork across a move can leave an identifier under two marks.
    const bool moves = mark != subject.mark();
    const auto rank = [](const Listing& one, bool is_alias) {
      return std::tuple{one.by_hand, !is_alias, one.epoch};
    };
    if (listing.is_live(today_) &&
        (!subject.live || rank(listing, moves) > rank(*subject.live, subject.moves))) {
      subject.moves = moves;
      subject.live = std::move(listing);
      subject.shares = shares_of(mark);
    }
  };
  look(subject.mark());
  for (const Batch::Alias& alias : subject.aliases) look(alias.older);
}

void Editor::withdraw(std::uint8_t epoch, const Case& subject, Tally& tally) {
  std::ranges::copy(subject.rows, std::back_inserter(draft_.change.withdrawn));
  // Another branch may hold the identifier under any of its marks, and `undo` may be about to bring it back.
  const auto may_return = [&](Mark mark) { return undo::would_list(*store_, mark); };
  if (subject.rows.empty() ? fork_ != Fork::none || may_return(subject.mark()) ||
                                 std::ranges::any_of(subject.aliases, may_return, &Batch::Alias::older)
                           : !subject.aliases.empty()) {
    Withdrawal withdrawal{.day = today_, .epoch = epoch, .sources = sources_in(subject.shares)};
    if (subject.live && !subject.live->by_hand && subject.shares.empty()) withdrawal.sources = {no_source};
    draft_.withdrawals.records.emplace_back(subject.mark(), withdrawal);
    for (const Batch::Alias& alias : subject.aliases)
      draft_.withdrawals.records.emplace_back(alias.older, withdrawal);
  }
  if (subject.live) {
    ++tally.removed;
  } else {
    ++tally.not_listed;
    keep_line(tally.not_listed_lines, subject.first_line());
  }
}

std::optional<Withdrawal> Editor::hold_on(Mark mark) const {
  auto withdrawal = withdrawal_in(*store_, table::withdrawals, mark);
  return withdrawal && withdrawal->held ? withdrawal : std::nullopt;
}

// Listing an identifier cannot release its hold under a list key that has been retired, and a fork can bring
// that key back. But `remove` holds the open mark too. Only a dispute withdraws a guarded mark alone.
std::optional<Withdrawal> Editor::hold_on(Mark mark, Mark open) const {
  auto hold = hold_on(mark);
  return hold && (hold->epoch == guard_epoch_ || hold_on(open)) ? hold : std::nullopt;
}

bool Editor::is_held_back(const Case& subject) {
  const auto is_held = [&](Mark mark) { return hold_on(mark).has_value(); };
  return has_withdrawals_ && !subject.live &&
         (is_held(subject.mark()) || std::ranges::any_of(subject.aliases, is_held, &Batch::Alias::older));
}

// Each claim stands for the listing that it would make alone. Of those, the prevailing category, the earliest
// day listed and the latest expiry are kept.
Listing Editor::combine(Intent intent, std::uint8_t epoch, const Case& subject,
                        const std::optional<Listing>& old) const {
  Listing next{.epoch = epoch,
               .disputed = old && old->disputed && !subject.moves,
               .by_hand = intent == Intent::add || (old && old->by_hand),
               .listed = last_day};
  std::vector<Tag> tags;
  for (const Claim& claim : subject.claims) {
    // A victim takes nothing over from the debt that they were listed for.
    const bool keeps = old && (claim.category == Claim::no_category ||
                               !precedence_.protects(claim.category) || precedence_.protects(old->category));
    std::uint8_t category = keeps ? old->category : default_category_;
    Day listed = keeps ? old->listed : today_;
    Day expires = keeps ? old->expires : default_expiry_;
    Facts facts = keeps && intent != Intent::replace ? old->facts : Facts{};
    if (claim.facts != Claim::no_facts) facts = Facts::unpacked(claim.facts);
    if (claim.category != Claim::no_category) category = claim.category;
    if (claim.listed != 0) listed = day_numbered(claim.listed);
    if (claim.listed != 0 && !keeps) expires = default_expiry_of(listed);
    if (claim.expires != 0) expires = day_numbered(claim.expires);
    const bool is_first = &claim == subject.claims.data();
    next.category = is_first ? category : precedence_.prevailing(next.category, category);
    next.facts = is_first ? facts : next.facts.with(facts);
    next.listed = std::min({next.listed, listed, expires});
    next.expires = std::max(next.expires, expires);
    if (claim.has_tag) tags.push_back(claim.tag);
  }
  // Tags are keyed, so those under another mark mean nothing under this one.
  const bool keeps_tags = old && !subject.moves && intent != Intent::replace;
  if (keeps_tags || !tags.empty())
    next.tags = merge_tags(std::move(tags), keeps_tags ? old->tags : next.tags);
  return next;
}

std::pair<Listing, Shares> Editor::combine_shares(Intent intent, const Batch& batch,
                                                  const Case& subject) const {
  const SourceId source = batch.source.id;
  Shares others = subject.shares;
  if (others.size() == 1)
    others.front() = {others.front().source, subject.live->category, subject.live->listed,
                      subject.live->expires, subject.live->facts};
  // What the file leaves out is kept from the source's own share, or from a listing that no source has.
  std::optional<Listing> old = subject.live;
  const auto own = std::ranges::find(others, source, &Share::source);
  if (own != others.end()) {
    std::tie(old->category, old->listed, old->expires, old->facts) =
        std::tie(own->category, own->listed, own->expires, own->facts);
    others.erase(own);
  } else if (!others.empty()) {
    old.reset();
  }
  Listing next = combine(intent, batch.epoch(), subject, old);
  next.by_hand = false;
  if (!others.empty() && !subject.moves) {
    next.tags = merge_tags(std::move(next.tags), subject.live->tags);
    next.disputed = subject.live->disputed;
  }
  others.push_back({source, next.category, next.listed, next.expires, next.facts});
  Shares shares = merge_shares(std::move(others), next, precedence_, today_);
  return {std::move(next), std::move(shares)};
}

void Editor::join_hold(const ImportSource& source, const Case& subject) {
  const auto join = [&](Mark mark) {
    auto hold = withdrawal_in(*store_, table::withdrawals, mark);
    if (!hold || !hold->held || std::ranges::count(hold->sources, source.id) > 0) return;
    if (hold->sources.empty()) hold->sources = source.all;
    if (std::ranges::count(hold->sources, source.id) == 0) hold->sources.push_back(source.id);
    draft_.withdrawals.records.emplace_back(mark, std::move(*hold));
  };
  join(subject.mark());
  for (const Batch::Alias& alias : subject.aliases) join(alias.older);
}

// An export goes on naming the loans that a thief took, after someone has reported the victim.
bool Editor::is_protected(Intent intent, const Batch& batch, const Case& subject, const Listing& next) const {
  if (!subject.live || !precedence_.protects(subject.live->category)) return false;
  if (intent == Intent::add) return batch.is_from_file && !precedence_.protects(next.category);
  const bool is_its_own = batch.source.id != no_source ? has_share(subject.shares, batch.source.id)
                                                       : intent == Intent::replace && subject.shares.empty();
  return subject.live->by_hand || (!is_its_own && !precedence_.protects(next.category));
}

void Editor::list(Intent intent, const Batch& batch, const Case& subject, Tally& tally) {
  const std::uint8_t epoch = batch.epoch();
  const bool has_source = batch.source.id != no_source;
  const bool held_back = is_held_back(subject);
  if (held_back && (intent == Intent::replace || has_source)) {
    if (!batch.source.all.empty()) join_hold(batch.source, subject);
    ++tally.held_back;
    return keep_line(tally.held_back_lines, subject.first_line());
  }
  auto [next, shares] = has_source ? combine_shares(intent, batch, subject)
                                   : std::pair{combine(intent, epoch, subject, subject.live),
                                               intent == Intent::add ? Shares{} : subject.shares};
  if (has_source && !next.is_live(today_) && !has_share(subject.shares, batch.source.id)) {
    ++tally.expired;  // It takes nothing over.
    return;
  }
  const bool moves = subject.moves;
  if ((intent == Intent::replace && next.by_hand) || is_protected(intent, batch, subject, next)) {
    // The file has no say in it, but can move one that has no national IDs, since the file's may be
    // another's.
    const Listing& old = subject.live.value();
    if (!moves || !old.tags.empty()) {
      ++tally.unchanged;
      if (moves) tally.count_unmoved(old);
      return;
    }
    next = {epoch, old.category, false, old.by_hand, old.listed, old.expires, {}, old.facts};
    shares = subject.shares;
  }
  if (next.is_shared() && next.is_live(today_)) {
    ++tally.shared;
    keep_line(tally.shared_lines, subject.first_line());
  }
  if (next == subject.live && subject.rows.size() == 1 && !moves) {
    ++tally.unchanged;
    const bool restates =
        intent == Intent::add ? fork_ != Fork::none : intent == Intent::import && fork_ == Fork::likely;
    if (restates || shares != subject.shares)
      draft_.change.listed.push_back({subject.mark(), std::move(next), std::move(shares)});
    return;
  }
  if (!next.is_live(today_)) {
    ++(subject.live ? tally.removed : tally.expired);
    if (subject.live) std::ranges::copy(subject.rows, std::back_inserter(draft_.change.dropped));
    return;
  }
  ++(subject.live ? tally.changed : tally.added);
  if (!subject.live) keep_line(tally.added_lines, subject.first_line());
  if (held_back && intent == Intent::import) ++tally.relisted;
  if (subject.live && subject.live->by_hand && !next.by_hand) ++tally.taken_over;
  has_moves_ |= moves || subject.rows.size() > 1;
  if (moves) {
    ++tally.moved;
    keep_line(tally.moved_lines, subject.first_line());
  }
  draft_.change.listed.push_back({subject.mark(), std::move(next), std::move(shares)});
  std::ranges::remove_copy(subject.rows, std::back_inserter(draft_.change.dropped), subject.mark());
  for (const Batch::Alias& alias : subject.aliases) {
    if (has_withdrawals_ && store_->get(table::withdrawals, alias.older))
      draft_.withdrawals.released.push_back(alias.older);
  }
}

void Editor::drop_imported(SourceId source, std::span<const Mark> marks, Tally& tally) {
  for (const Mark mark : marks) {
    const auto row = store_->get(listings_, mark);
    if (!row) continue;
    Listing listing = Listing::from_row(*row);
    Shares shares = shares_of(mark);
    if (listing.by_hand || (source == no_source ? !shares.empty() : !has_share(shares, source))) continue;
    std::erase_if(shares, [&](const Share& share) { return share.source == source; });
    const Listing before = listing;
    shares = merge_shares(std::move(shares), listing, precedence_, today_);
    if (shares.empty()) {
      draft_.change.dropped.push_back(mark);
      ++tally.removed;
    } else {
      if (listing != before) ++tally.changed;
      draft_.change.listed.push_back({mark, std::move(listing), std::move(shares)});
    }
  }
}

void Editor::end_holds(const ImportSource& source, bool plain_imports_are_over, std::span<const Mark> marks,
                       Tally& tally) {
  for (const Mark mark : marks) {
    auto hold = withdrawal_in(*store_, table::withdrawals, mark);
    if (!hold || !hold->held) continue;
    if (hold->sources.empty()) hold->sources = source.all;
    std::erase(hold->sources, source.id);
    if (plain_imports_are_over) std::erase(hold->sources, no_source);
    if (hold->sources.empty()) {
      hold = {hold->origin, today_, hold->epoch, false};
      ++tally.holds_ended;
    }
    draft_.withdrawals.records.emplace_back(mark, std::move(*hold));
  }
}

std::optional<Mark> Editor::pass_on_holds(SourceId source, Mark first) {
  constexpr std::size_t rows_per_call = 50'000;
  std::size_t rows = 0;
  std::optional<Mark> next;
  store_->scan(table::withdrawals, first, last_mark, [&](Mark mark, ByteView row) {
    if (rows++ == rows_per_call) next = mark;
    Withdrawal hold = Withdrawal::from_row(row);
    if (!next && hold.held && std::erase(hold.sources, source) > 0)
      draft_.withdrawals.records.emplace_back(mark, std::move(hold));
    return !next;
  });
  return next;
}

void Editor::restore(std::span<const Mark> marks, Tally& tally) {
  for (const Mark mark : marks) {
    auto record = undo::record_of(*store_, mark);
    const undo::State now = undo::state_of(*store_, listings_, mark);
    if (!record || now == record->before) continue;
    // Dropping a disputed listing has closed its dispute as withdrawn.
    const bool has_conceded = record->before.listing && record->before.listing->disputed && !now.listing;
    if (has_conceded || !record->is_as_left(now)) {
      ++tally.left_alone;
      continue;
    }
    auto& [listing, shares, withdrawal] = record->before;
    if (listing && listing->is_live(today_)) {
      listing->disputed = now.listing && now.listing->disputed;
      if (listing != now.listing) ++(now.listing ? tally.changed : tally.added);
      draft_.change.listed.push_back({mark, std::move(*listing), std::move(shares)});
      continue;
    }
    if (now.listing) {
      draft_.change.dropped.push_back(mark);
      ++tally.removed;
    }
    if (withdrawal) draft_.withdrawals.records.emplace_back(mark, std::move(*withdrawal));
  }
}

void Editor::drop_added(std::span<const Mark> marks, Tally& tally) {
  for (const Mark mark : marks) {
    const auto row = store_->get(listings_, mark);
    if (!row) continue;
    const bool is_by_hand = Listing::from_row(*row).by_hand;
    if (!is_by_hand) draft_.change.dropped.push_back(mark);
    ++(is_by_hand ? tally.left_alone : tally.removed);
  }
}

void Editor::set_disputed(Mark mark, bool disputed) {
  auto listing = live_listing(*store_, listings_, mark, today_);
  if (listing && std::exchange(listing->disputed, disputed) != disputed)
    draft_.change.listed.push_back({mark, std::move(*listing), shares_of(mark)});
}

void Editor::withdraw(Mark mark) {
  if (live_listing(*store_, listings_, mark, today_)) draft_.change.withdrawn.push_back(mark);
}

void Editor::copy(Mark from, Mark to, Mark open, std::uint8_t epoch, std::vector<Tag> tags) {
  auto listing = live_listing(*store_, listings_, from, today_);
  if (!listing || live_listing(*store_, listings_, to, today_) || hold_on(to, open)) return;
  listing->epoch = epoch;
  listing->disputed = false;  // A dispute names marks, and lapses with them.
  listing->tags = merge_tags(std::move(tags), {});
  draft_.change.listed.push_back({to, std::move(*listing), shares_of(from)});
  has_moves_ = true;
}

void Editor::retire(Mark from, Mark to, Mark open) {
  const bool lives_on = live_listing(*store_, listings_, to, today_).has_value();
  if (const auto row = store_->get(listings_, from)) {
    if (lives_on || hold_on(to, open) || !Listing::from_row(*row).is_live(today_)) drop({&from, 1});
    return;
  }
  const auto hold = hold_on(from, open);
  if (!hold) return;
  if (lives_on && std::ranges::count(draft_.change.withdrawn, to) == 0) draft_.change.withdrawn.push_back(to);
  auto& records = draft_.withdrawals.records;
  if (!hold_on(open) && std::ranges::count(records, open, &std::pair<Mark, Withdrawal>::first) == 0)
    records.emplace_back(open, *hold);
}

void Editor::drop(std::span<const Mark> marks) {
  std::ranges::copy(marks, std::back_inserter(draft_.change.dropped));
  has_moves_ = true;
}

Draft Editor::take() {
  Change& change = draft_.change;
  if (!std::ranges::is_sorted(change.listed, {}, &Entry::mark))
    std::ranges::sort(change.listed, {}, &Entry::mark);
  std::ranges::sort(change.withdrawn);
  std::ranges::sort(change.dropped);
  change.no_moves = !std::exchange(has_moves_, false);
  std::ranges::sort(draft_.withdrawals.records, {}, &std::pair<Mark, Withdrawal>::first);
  std::ranges::sort(draft_.withdrawals.released);
  return std::exchange(draft_, {});
}

}  // namespace soden
