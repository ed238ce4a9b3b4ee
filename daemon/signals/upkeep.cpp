#include "daemon/signals/upkeep.hpp"

#include <algorithm>

#include "daemon/risk/watchlist.hpp"

namespace soden::signals {
namespace {

using Act = OwnSignals::Act;

constexpr Duration review_interval = 1h;

}  // namespace

void Upkeep::survey(Pass& pass, const Store& store, bool follows_book, WallTime now) {
  std::vector<Mark> book;
  const std::uint8_t book_epoch = risk::watchlist::state(*store.read()).oldest_epoch;
  if (follows_book && pass.act == Act::review) {
    scan_in_slices(store, table::watched, [&](Mark mark, ByteView watchers) {
      if (is_borrower(watchers)) book.push_back(mark);
    });
    if (!book.empty()) pass.oldest_epoch = std::min(pass.oldest_epoch, book_epoch);
  }
  auto borrower = book.begin();
  scan_in_slices(store, table::own_signals, [&](Mark mark, ByteView row) {
    for (; borrower != book.end() && *borrower < mark; ++borrower)
      pass.rows.push_back({0, {*borrower, book_epoch}});
    const bool is_in_book = borrower != book.end() && *borrower == mark;
    if (is_in_book) ++borrower;
    const OwnSignal own = OwnSignal::from_row(row);
    const bool is_recent = own.signal().age_at(now).has_value();
    if (is_recent || own.by_hand) pass.oldest_epoch = std::min(pass.oldest_epoch, own.epoch);
    if (pass.act == Act::restate || own.by_book != is_in_book || (own.minute != 0 && !is_recent))
      pass.rows.push_back({0, {mark, own.epoch}});
  });
  for (; borrower != book.end(); ++borrower) pass.rows.push_back({0, {*borrower, book_epoch}});
}

void Upkeep::tend(bool time_agrees) {
  if (has_step()) return commit_some();
  if (pass_ || !time_agrees || context_.now() < rests_until_) return;
  own_.tidy();
  if (own_.is_handing_over()) return;
  if (own_.key_is_due()) return begin(Act::restate, own_.begin_edition());
  const WallTime now = context_.time.wall();
  if (!must_review_ && std::chrono::abs(now - reviewed_at_) < review_interval) return;
  must_review_ = false;
  reviewed_at_ = now;
  own_.watch_epochs();
  begin(Act::review, own_.offered().back()->key);
}

void Upkeep::begin(Act act, std::shared_ptr<const ListKey> key) {
  pass_ = std::make_shared<Pass>(
      Pass{act, std::move(key), context_.now(), {}, replica_.roster().open_marking().epoch});
  on_worker([&store = replica_.store(), follows_book = own_.choice().follows_book,
             now = context_.time.wall()](Pass& pass) { survey(pass, store, follows_book, now); },
            [this] {
              // A book that changes all day must not keep a core busy with surveys.
              rests_until_ = context_.now() + 10 * (context_.now() - pass_->began);
              if (pass_->rows.empty()) return sort();
              for (unsigned worker = 0; worker < workers_.width(); ++worker) evaluate_more();
            });
}

void Upkeep::on_worker(const std::function<void(Pass&)>& work, const std::function<void()>& then) {
  workers_.run(
      Urgency::bulk, [pass = pass_, work] { work(*pass); },
      [this, pass = pass_, then](const std::optional<Error>& failure) {
        if (pass != pass_) return;
        if (!failure) return then();
        abandon();
        must_review_ = true;
        rests_until_ = context_.now() + 1s;
      });
}

void Upkeep::evaluate_more() {
  constexpr std::size_t rows_at_once = 512;
  const std::size_t first = pass_->given;
  const std::size_t count = std::min(rows_at_once, pass_->rows.size() - first);
  if (count == 0) return;
  pass_->given += count;
  const auto evaluate = [first, count](Pass& pass) {
    for (Row& row : std::span{pass.rows}.subspan(first, count)) row.guarded = pass.key->mark(row.open.mark);
  };
  on_worker(evaluate,
            [this, count] { (pass_->evaluated += count) == pass_->rows.size() ? sort() : evaluate_more(); });
}

void Upkeep::sort() {
  on_worker([](Pass& pass) { std::ranges::sort(pass.rows, {}, &Row::guarded); },
            [this] { pass_->is_evaluated = true; });
}

void Upkeep::commit_some() {
  Pass& pass = *pass_;
  const auto rest = std::span{pass.rows}.subspan(pass.committed);
  std::vector<OwnSignals::Edit> edits;
  OwnSignals::Evaluated evaluated;
  std::vector<Mark>& guarded = evaluated[pass.key->id()];
  for (const Row& row : rest.first(std::min(Delivery::usual_rows / 2, rest.size()))) {
    edits.push_back({row.open, pass.act});
    guarded.push_back(row.guarded);
  }
  if (!edits.empty()) own_.commit(edits, evaluated);
  if ((pass.committed += edits.size()) < pass.rows.size()) return;
  pass.act == Act::restate ? own_.offer_edition() : own_.raise_oldest_epoch(pass.oldest_epoch);
  pass_.reset();
}

}  // namespace soden::signals
