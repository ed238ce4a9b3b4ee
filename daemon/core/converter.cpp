#include "daemon/core/converter.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/format.h>

#include "daemon/replica/conversion.hpp"
#include "daemon/replica/survey.hpp"
#include "daemon/replica/undo.hpp"

namespace soden {

namespace {

/// About a quarter of a second of a worker's time, and a few tens of milliseconds of the writer's.
constexpr std::size_t marks_per_piece = 2000;
constexpr std::size_t moves_per_step = 10'000;
constexpr Duration conversion_retry = 10s;

bool has_older_keys(const Guarding& guarding) { return guarding.keys.size() > (guarding.guards() ? 1U : 0U); }

}  // namespace

struct Converter::Pass {
  enum class Phase { surveying, evaluating, pairing, copying, dropping, pruning };

  Seen of;
  ListKeys keys;
  std::shared_ptr<const Finder::View> view;
  MemberId self = 0;
  bool follows_conversion = false;
  bool is_outdated = false;

  Phase phase = Phase::surveying;
  /// Of this phase's items: the first that has not been handed out, and how many are finished.
  std::size_t next = 0;
  std::size_t done = 0;
  std::size_t total = 0;
  /// Pieces that workers have. Those alone touch what follows meanwhile.
  unsigned running = 0;

  std::optional<Survey> survey;
  std::optional<OwnMarks> marks;
  std::optional<Conversion> conversion;

  void enter(Phase following) {
    phase = following;
    next = done = total = 0;
  }
};

Converter::Pause Converter::pause() {
  Pause held = pause_.lock();
  if (!held) pause_ = held = std::make_shared<char>();
  return held;
}

Converter::Pause Converter::pause_for_bulk() {
  if (pass_) pass_->is_outdated = true;
  if (lacking_ > 0 || has_older_keys(stated()) || stated().epochs.size() > 1) seen_.reset();
  return pause();
}

std::optional<ConversionProgress> Converter::progress() const {
  constexpr std::array<std::string_view, 5> names{"surveying", "evaluating", "pairing", "copying",
                                                  "dropping"};
  if (!pass_ || !stated().moving || pass_->phase == Pass::Phase::pruning) return std::nullopt;
  return ConversionProgress{std::string{names.at(static_cast<std::size_t>(pass_->phase))}, pass_->done,
                            pass_->total};
}

bool Converter::is_due() const {
  // Until a key that this node cannot open is stated to be lost, its list has no target.
  if (stated().keys.empty() || keys_.current().guard_epoch.has_value() != stated().guards()) return false;
  return !seen_ || !seen_->guarding.marks_like(stated()) || stated().moving ||
         seen_->merges != core_.merges() || seen_->day != core_.replica().today() ||
         (lacking_ > 0 && may_lack_fewer_);
}

bool Converter::has_step() const {
  return pass_ && pass_->running == 0 && pause_.expired() && core_.may_write_unasked();
}

void Converter::tend() {
  if (pass_ && (!pass_->of.guarding.marks_like(stated()) || pass_->of.merges != core_.merges())) {
    pass_.reset();
    seen_.reset();
  }
  if (!pass_ && (core_.gossip().context().now() < retry_at_ || !is_due())) return;
  if (!pause_.expired() || !core_.may_write_unasked()) return;
  try {
    pass_ ? step() : begin(false);
  } catch (const Error& error) {
    give_up(error);
  }
}

void Converter::give_up(const Error& error) {
  pass_.reset();
  seen_.reset();
  failure_ = error.what();
  retry_at_ = core_.gossip().context().now() + conversion_retry;
}

void Converter::delegate(const std::function<void(Pass&)>& work, const std::function<void(Pass&)>& then) {
  ++pass_->running;
  workers_.run(
      Urgency::bulk, [pass = pass_, work] { work(*pass); },
      [this, pass = pass_, then](const std::optional<Error>& failure) {
        --pass->running;
        if (pass != pass_) return;
        if (failure) return give_up(*failure);
        try {
          if (then) then(*pass);
        } catch (const Error& error) {
          return give_up(error);
        }
        tend();
      });
}

void Converter::begin(bool follows_conversion) {
  const Replica& replica = core_.replica();
  may_lack_fewer_ = false;
  pass_ = std::make_shared<Pass>();
  pass_->of = {stated(), core_.merges(), replica.today()};
  pass_->keys = keys_.current();
  pass_->view = replica.finder().view();
  pass_->self = replica.self();
  pass_->follows_conversion = follows_conversion;
  delegate([&store = replica.store()](Pass& pass) {
    const auto snapshot = store.read();
    Survey& survey = pass.survey.emplace(*snapshot, pass.self, *pass.view->roster, pass.keys, pass.of.day);
    // An older key may have holds under it, though no listings, and so may the other side of a fork.
    const bool may_have_holds = has_older_keys(pass.of.guarding) || pass.of.guarding.moving;
    if (survey.to_move > 0 || (may_have_holds && !pass.follows_conversion))
      pass.marks.emplace(pass.keys, std::move(survey.known), *snapshot);
    survey.known = {};
  });
}

bool Converter::spread(std::size_t total, const std::function<void(Pass&, std::size_t)>& work,
                       const std::function<void(Pass&, std::size_t)>& then) {
  Pass& pass = *pass_;
  pass.total = total;
  for (; pass.next < total && pass.running <= workers_.width(); pass.next += marks_per_piece) {
    const std::size_t first = pass.next;
    delegate([=](Pass& same) { work(same, first); },
             [=](Pass& same) {
               if (then) then(same, first);
               same.done += std::min(marks_per_piece, total - first);
             });
  }
  return pass.running == 0;
}

bool Converter::edit(std::size_t total, const std::function<void(Editor&, std::size_t)>& work) {
  Pass& pass = *pass_;
  pass.total = total;
  if (pass.done == total) return true;
  recorder_.attribute({{"node", "guard_move"}},
                      [&] { core_.edit([&](Editor& editor) { work(editor, pass.done); }); });
  pass.done = std::min(pass.done + moves_per_step, total);
  return false;
}

void Converter::announce_move() {
  Guarding next = stated();
  next.moving |= pass_->survey->to_move > 0;
  if (next.guards()) {
    std::set<std::uint8_t> epochs;
    for (const OpenMark& open : pass_->marks->open()) epochs.insert(open.epoch);
    epochs.erase(core_.replica().roster().guard_epoch().value());
    next.include({.epochs = {epochs.begin(), epochs.end()}});
  }
  if (next != stated()) core_.state(next);
  pass_->of.guarding = stated();
}

void Converter::step() {
  using enum Pass::Phase;
  Pass& pass = *pass_;
  Replica& replica = core_.replica();
  if (pass.running > 0 && pass.phase != evaluating && pass.phase != pairing) return;
  switch (pass.phase) {
    case surveying:
      lacking_ = pass.survey->lacking.size();
      if (!pass.marks) return finish();
      announce_move();
      return pass.enter(evaluating);
    case evaluating: {
      const auto evaluate = [](Pass& same, std::size_t first) {
        same.marks->evaluate(first, marks_per_piece);
      };
      const auto save = [&replica](Pass& same, std::size_t first) {
        replica.committer.commit(
            [&](Transaction& store) { same.marks->save(store, first, marks_per_piece, replica.today()); });
      };
      if (!spread(pass.marks->missing(), evaluate, save)) return;
      pass.enter(surveying);
      return delegate(
          [&store = replica.store()](Pass& same) {
            same.conversion.emplace(*same.marks, same.view->markers, *store.read(), same.self, same.of.day);
          },
          [](Pass& same) { same.enter(pairing); });
    }
    case pairing:
      if (spread(pass.conversion->copies(),
                 [](Pass& same, std::size_t first) { same.conversion->pair(first, marks_per_piece); }))
        pass.enter(copying);
      return;
    case copying:
      if (edit(pass.conversion->copies(), [&](Editor& editor, std::size_t first) {
            pass.conversion->copy(editor, first, moves_per_step);
          }))
        pass.enter(dropping);
      return;
    case dropping:
      if (!edit(pass.conversion->drops(), [&](Editor& editor, std::size_t first) {
            pass.conversion->drop(editor, first, moves_per_step);
          }))
        return;
      if (const std::uint64_t unpaired = pass.conversion->unpaired(); unpaired > 0) {
        core_.notify(
            fmt::format("{} of this lender's listings lost the tie to their national IDs when they moved, so "
                        "they give no "
                        "`same_person`; run the replacing import, or add them again",
                        unpaired));
      }
      return begin(true);
    case pruning:
      if (!prune_some()) pass_.reset();
      return;
  }
}

void Converter::finish() {
  Pass& pass = *pass_;
  if (pass.is_outdated) return begin(pass.follows_conversion);
  const Guarding before = stated();
  Guarding next = before;
  next.moving = false;
  if (lacking_ == 0 && next.guards()) {
    next.keys = {before.keys.back()};
    // Requests have listed under the newest epochs since the survey.
    std::erase_if(next.epochs, [&](std::uint8_t epoch) {
      return epoch < pass.view->roster->open_marking().epoch && !pass.survey->epochs.contains(epoch);
    });
    if (next.epochs.empty()) next.epochs = {core_.replica().roster().open_marking().epoch};
  } else if (lacking_ == 0) {
    next.keys.clear();
    next.epochs.clear();
  }
  const bool has_moved = before.moving || next.keys != before.keys;
  if (next != before) {
    const auto forget = [&](Transaction& store) {
      if (has_moved) undo::forget(store);
      if (next.keys.empty()) store.clear(table::private_index);
    };
    recorder_.record({"node", "guard_settled"}, forget, [&] { core_.state(next); });
  }
  // The older marks leave the members' disks with the updates that listed them.
  if (has_moved) core_.begin_checkpoint(false);
  seen_ = pass.of;
  seen_->guarding = pass.of.guarding = stated();
  failure_.clear();
  pass.enter(Pass::Phase::pruning);
}

bool Converter::prune_some() {
  std::vector<Mark>& unused = pass_->survey->unused;
  if (unused.empty() || pass_->is_outdated) return false;
  const Table listings = table::listings(pass_->self);
  core_.replica().committer.commit([&](Transaction& store) {
    const auto is_in_use = [&](const auto& keyed) {
      return store.get(listings, keyed.second) || store.get(table::withdrawals, keyed.second);
    };
    IndexEntry entry;
    for (std::size_t count = 0; count < marks_per_piece && !unused.empty(); ++count, unused.pop_back()) {
      const auto row = store.get(table::private_index, unused.back());
      if (!row) continue;
      entry.read(*row);
      if (std::ranges::none_of(entry.marks, is_in_use)) store.erase(table::private_index, unused.back());
    }
  });
  return true;
}

}  // namespace soden
