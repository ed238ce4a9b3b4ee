#include "daemon/guard/quota.hpp"

#include <algorithm>

#include "daemon/guard/asks.capnp.h"
#include "daemon/replica/layout.hpp"
#include "keys/capnp.hpp"

namespace soden {

namespace {

SecretKey quota_key(const Identity& identity) { return identity.seed().derive("soden quotas"); }

Bytes account_row(const Account& account) {
  return codec::encode<schema::Account>([&](auto out) {
    out.setDay(number_of(account.day));
    out.setUsed(account.used);
    out.setGranted(account.granted);
    out.setAsked(account.asked);
    out.setRefused(account.refused);
  });
}

Account read_account(ByteView row) {
  return codec::decode<schema::Account>(row, [](auto in) {
    return Account{day_numbered(in.getDay()), in.getUsed(), in.getGranted(), in.getAsked(), in.getRefused()};
  });
}

}  // namespace

std::uint64_t DailyQuotas::of(MemberId member) const {
  for (const MemberId key : {member, others}) {
    if (const auto found = stated.find(key); found != stated.end()) return found->second;
  }
  return usual;
}

Bytes DailyQuotas::seal(const Identity& identity, Random& random) const {
  const Bytes plain = codec::encode<schema::Quotas>([&](auto out) {
    codec::write_each(out.initEntries(codec::count(stated)), stated, [](auto one, const auto& entry) {
      one.setMember(entry.first);
      one.setDaily(entry.second);
    });
  });
  return quota_key(identity).encrypt(plain, {}, random);
}

std::optional<DailyQuotas> DailyQuotas::open(ByteView sealed, const Identity& identity) {
  if (sealed.empty()) return DailyQuotas{};
  const auto plain = quota_key(identity).decrypt(sealed, {});
  if (!plain) return std::nullopt;
  return read_stored([&] {
    return codec::decode<schema::Quotas>(*plain, [](auto in) {
      DailyQuotas quotas;
      for (const auto entry : in.getEntries()) quotas.stated[entry.getMember()] = entry.getDaily();
      return quotas;
    });
  });
}

std::uint64_t Account::take(std::uint64_t units, std::uint64_t daily) {
  const std::uint64_t of_today = std::min(units, daily - std::min(used, daily));
  const std::uint64_t of_grants = std::min(units - of_today, granted);
  used += of_today;
  granted -= of_grants;
  return of_today + of_grants;
}

const DailyQuotas& Quota::daily() {
  const Guarding& stated = replica_.lender_state(replica_.self()).guarding;
  const Bytes& sealed = matter_ == Matter::list ? stated.sealed_quotas : stated.signals.sealed_quotas;
  if (sealed != opened_) {
    daily_ = DailyQuotas::open(sealed, identity_).value_or(DailyQuotas{});
    opened_ = sealed;
  }
  return daily_;
}

Bytes Quota::sealed_with(MemberId member, std::uint64_t quota, Random& random) {
  DailyQuotas quotas = daily();
  quotas.stated[member] = quota;
  std::erase_if(quotas.stated, [&](const auto& entry) {
    return entry.first != DailyQuotas::others && replica_.roster().find(entry.first) == nullptr;
  });
  return quotas.seal(identity_, random);
}

bool Quota::is_ready() const {
  const LocalState& local = replica_.local();
  return !local.progress.catching_up && !local.progress.own_feed_missing && !(local.*forgotten());
}

Quota::Books& Quota::books_of(MemberId member) {
  const Day today = replica_.today();
  if (!books_.contains(member)) {
    const auto snapshot = replica_.store().read();
    const auto row = snapshot->get(accounts(), member);
    const Account stored = row ? read_stored([&] { return read_account(*row); }) : Account{today};
    books_[member] = {stored, stored};
  }
  Account& live = books_[member].live;
  if (live.day < today) live = {.day = today, .granted = live.granted};
  // A clock that was far ahead must neither refill the account nor freeze it.
  if (live.day > today + std::chrono::days{1}) live.day = today;
  return books_[member];
}

void Quota::store(MemberId member, const Account& account) {
  replica_.committer.commit([&](Transaction& store) { store.put(accounts(), member, account_row(account)); });
  books_[member].stored = account;
}

Standing Quota::standing(MemberId member) {
  const std::uint64_t quota = daily().of(member);
  return {quota, books_of(member).live.left(quota)};
}

std::uint64_t Quota::charge(MemberId member, std::uint64_t units) {
  const std::uint64_t quota = daily().of(member);
  Books& books = books_of(member);
  Account next = books.live;
  const std::uint64_t taken = next.take(units, quota);
  next.asked += taken;
  next.refused += units - taken;
  const bool outruns_store =
      next.day > books.stored.day || next.used > books.stored.used || next.granted < books.stored.granted;
  if ((taken > 0 && outruns_store) || next.day < books.stored.day) {
    Account ahead = next;
    ahead.take(std::max(quota, next.granted) / 100, quota);
    store(member, ahead);
  }
  books.live = next;
  return taken;
}

void Quota::grant(MemberId member, std::uint64_t units) {
  Account next = books_of(member).live;
  next.granted = std::min(next.granted + units, DailyQuotas::most);
  store(member, next);
  books_[member].live = next;
}

void Quota::allow_for_forgotten_asks() {
  if (!(replica_.local().*forgotten())) return;
  if (matter_ == Matter::list ? replica_.roster().guard_epoch().has_value()
                              : replica_.lender_state(replica_.self()).guarding.signals.version > 0) {
    using std::chrono::minutes;
    constexpr auto minutes_a_day = static_cast<std::uint64_t>(minutes{std::chrono::days{1}}.count());
    const auto gone =
        static_cast<std::uint64_t>(std::chrono::floor<minutes>(time_.wall().time_since_epoch()).count()) %
        minutes_a_day;
    for (const auto& [id, member] : replica_.roster().members()) {
      Account& live = books_of(id).live;
      live.used = std::max(live.used, daily().of(id) * gone / minutes_a_day);
      live.granted = 0;
    }
    write_back();
  }
  replica_.change_local([&](LocalState& local) { local.*forgotten() = false; });
}

void Quota::write_back() {
  if (std::ranges::all_of(books_, [](const auto& entry) { return entry.second.live == entry.second.stored; }))
    return;
  replica_.committer.commit([&](Transaction& store) {
    for (const auto& [member, books] : books_) store.put(accounts(), member, account_row(books.live));
  });
  for (auto& [member, books] : books_) books.stored = books.live;
}

}  // namespace soden
