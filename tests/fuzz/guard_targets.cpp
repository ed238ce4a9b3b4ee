// Guarded lists: what members say of them, and the rows that a node keeps.

#include "daemon/guard/quota.hpp"
#include "daemon/replica/private_index.hpp"
#include "daemon/risk/covers.hpp"
#include "daemon/store/memory_store.hpp"
#include "tests/fuzz/consortium.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/replica/offline_member.hpp"

namespace soden::fuzz {
namespace {

/// The same ask and its honest answer in every run.
struct Exchange {
  Exchange() {
    for (const Mark open : {1, 2}) {
      blinded.push_back(voprf::blind(guarded_input({}, open), voprf::random_scalar(random)));
      ask.elements.push_back(blinded.back().element);
    }
    answer.evaluations = {key.server().blind_evaluate(ask.elements, voprf::random_scalar(random)).value()};
  }

  [[nodiscard]] static const Exchange& get() {
    static const Exchange exchange;
    return exchange;
  }

  SeededRandom random{1};
  ListKey key{SecretKey{random}, {}};
  std::vector<voprf::Blinded> blinded;
  Ask ask{7, {key.id()}};
  Answer answer{.id = 7, .standing = Standing{50'000, 49'998}};
};

void try_word(const Ask& ask) {
  expect(ask.elements.size() <= Ask::max_elements && ask.keys.size() <= Guarding::max_keys,
         "an ask is bounded");
  const auto evaluation = Exchange::get().key.server().blind_evaluate(ask.elements, voprf::Scalar{1});
  expect(!evaluation || evaluation->elements.size() == ask.elements.size(), "all or nothing is evaluated");
}

void try_word(const Answer& answer) {
  const Exchange& exchange = Exchange::get();
  expect(!answer.refusal || !name_of(*answer.refusal).empty(), "every refusal has a name");
  for (const voprf::Evaluation& evaluation : answer.evaluations) {
    const auto outputs = voprf::finalize(exchange.blinded, evaluation, exchange.key.server().public_key());
    if (!outputs) continue;
    expect(guarded_mark(outputs->at(0)) == exchange.key.mark(1) &&
               guarded_mark(outputs->at(1)) == exchange.key.mark(2),
           "an answer that is believed gives the lister's own marks");
  }
}

void try_word(const SignalSync& sync) {
  expect(matter_of(sync) == Matter::signals, "only signals are copied directly");
}

bool run_word(ByteView input) {
  const auto word = attempt([&] { return decode_word(input); }).value_or(std::nullopt);
  if (!word) return false;
  const Bytes encoded = encode_word(*word);
  expect(encode_word(decode_word(encoded).value()) == encoded, "a word survives being encoded again");
  std::visit([](const auto& one) { try_word(one); }, *word);
  return true;
}

std::vector<Bytes> word_seeds() {
  return {encode_word(Exchange::get().ask), encode_word(Exchange::get().answer), encode_word(Ask{1, {2, 3}}),
          encode_word(Answer{1, Why::quota})};
}

Guarding rotating_list() {
  return {3, Guarding::Mode::guarded, true, {{{1}, 1, {}}, {{2}, 3, Bytes(9, 4)}}, {0, 2}, Bytes(5, 6)};
}

bool run_guarding(ByteView input) {
  const auto guarding = attempt([&] { return Guarding::decode(input); });
  if (!guarding) return false;
  expect(Guarding::decode(guarding->encode()) == *guarding, "list keys survive being encoded again");
  const Guarding merged = merge_guardings(*guarding, rotating_list());
  for (const Guarding::Key& key : guarding->keys) {
    expect(std::ranges::count(merged.keys, key.public_key, &Guarding::Key::public_key) > 0 && merged.guards(),
           "the repair of a fork loses no key and opens no list");
  }
  return true;
}

std::vector<Bytes> guarding_seeds() { return {Guarding{}.encode(), rotating_list().encode()}; }

SecretKey quotas_key() { return Consortium::get().ada.seed().derive("soden quotas"); }

/// The input is sealed first, since no fuzzer gets past a seal.
bool run_quotas(ByteView input) {
  const Identity& ada = Consortium::get().ada;
  SeededRandom random{1};
  const Bytes sealed = quotas_key().encrypt(input, {}, random);
  const auto quotas = attempt<Error>([&] { return DailyQuotas::open(sealed, ada).value(); });
  if (!quotas) return false;
  expect(DailyQuotas::open(quotas->seal(ada, random), ada).value().stated == quotas->stated,
         "quotas survive being sealed again");
  return true;
}

std::vector<Bytes> quotas_seeds() {
  SeededRandom random{1};
  const DailyQuotas quotas{{{DailyQuotas::others, 0}, {2, 70'000}}};
  return {quotas_key().decrypt(quotas.seal(Consortium::get().ada, random), {}).value()};
}

/// A lister, whose store has member 2's account.
struct Accountant {
  [[nodiscard]] static Accountant& get() {
    static Accountant accountant;
    return accountant;
  }
  Quota start() { return {member.replica, assembly[1], time}; }

  test::Assembly assembly{2};
  test::OfflineMember member{assembly, 1};
  SystemTime time;
};

void put_row(Store& store, Table table, ByteView row) {
  const auto transaction = store.write();
  transaction->put(table, 2, row);
  transaction->commit();
}

bool run_quota_account(ByteView input) {
  Accountant& lister = Accountant::get();
  put_row(*lister.member.store, table::accounts, input);
  Quota quota = lister.start();
  if (!attempt<Error>([&] { return quota.charge(2, 1000); })) return false;
  const Account live = quota.account(2);
  const Account stored = lister.start().account(2);
  expect(stored.used >= live.used && stored.granted <= live.granted, "a crash refills no account");
  return true;
}

std::vector<Bytes> quota_account_seeds() {
  Accountant lister;
  Quota quota = lister.start();
  quota.grant(2, 5000);
  (void)quota.charge(2, DailyQuotas::usual - 500);
  return {copy_of(lister.member.store->read()->get(table::accounts, 2).value())};
}

bool run_index_entry(ByteView input) {
  IndexEntry entry;
  const auto row = attempt<Error>([&] {
    entry.read(input);
    return entry.to_row();
  });
  if (row) expect(std::ranges::equal(*row, input), "an entry of the private index has one row");
  return row.has_value();
}

std::vector<Bytes> index_entry_seeds() { return {IndexEntry{test::march_14, 1, {{2, 3}, {4, 5}}}.to_row()}; }

bool run_covers(ByteView input) {
  using namespace risk::watchlist;
  MemoryStore store;
  put_row(store, table::covers, input);
  const auto transaction = store.write();
  const auto covers = attempt<Error>([&] { return covers_of(*transaction, 2); });
  if (!covers) return false;
  save_covers(*transaction, 3, *covers);
  expect(covers_of(*transaction, 3) == *covers, "covers survive being stored again");
  forget_covers(*transaction, 3);
  expect(!has_rows(*transaction, table::covered), "covers that are forgotten leave nothing");
  return true;
}

std::vector<Bytes> covers_seeds() {
  MemoryStore store;
  const auto transaction = store.write();
  const Listing told{.listed = first_day, .expires = last_day};
  risk::watchlist::save_covers(*transaction, 2, {{1, {{{2, 3}, {4, 5}}, told}}, {6, {{{7, 8}}}}});
  return {copy_of(transaction->get(table::covers, 2).value())};
}

}  // namespace

std::vector<Target> guard_targets() {
  return {{"word", run_word, word_seeds},
          {"guarding", run_guarding, guarding_seeds},
          {"quotas", run_quotas, quotas_seeds},
          {"quota_account", run_quota_account, quota_account_seeds},
          {"index_entry", run_index_entry, index_entry_seeds},
          {"covers", run_covers, covers_seeds}};
}

}  // namespace soden::fuzz
