#include "daemon/risk/check_records.hpp"

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include "daemon/replica/listing.hpp"
#include "daemon/risk/records.hpp"

namespace soden::risk {

std::string check_id_text(std::uint64_t id) { return fmt::format("{:016x}", id); }

namespace checks {
namespace {

constexpr unsigned random_bits = 22;

// One reference has many records. In its index a key is the top of the reference's hash, over the end of a
// record's id or the next number that is free, and the value is the whole id.
constexpr std::uint64_t slot_mask = (1 << 24) - 1;

std::uint64_t first_slot(const Vault& vault, std::string_view reference) {
  return vault.id_of(reference) & ~slot_mask;
}

std::uint64_t id_in_slot(ByteView row) {
  if (row.size() != sizeof(std::uint64_t)) throw_damaged("the id of a check has the wrong length");
  return boost::endian::load_little_u64(row.data());
}

/// The first slot, from where `id` belongs, whose row `is_it`.
std::optional<std::uint64_t> probe(Snapshot& store, std::uint64_t first, std::uint64_t id,
                                   const auto& is_it) {
  for (std::uint64_t step = 0; step <= slot_mask; ++step) {
    // An odd multiplier spreads the consecutive ids of a batch.
    const std::uint64_t slot = first | ((id * 0x9e3779 + step) & slot_mask);
    if (is_it(store.get(table::check_references, slot))) return slot;
  }
  return std::nullopt;
}

Bytes encode_check(const CheckRecord& record) {
  return codec::encode<schema::CheckRecord>([&](auto out) {
    out.setTime(milliseconds_of(record.time));
    out.setActor(record.actor);
    out.setReference(record.reference);
    write_subjects(out, record.subjects);
    out.setAnswer(record.answer);
    out.setVerdict(record.verdict);
    out.setDecision(static_cast<std::uint8_t>(record.decision));
    out.setPolicy(record.policy);
    if (record.model_trained) out.setModelTrained(milliseconds_of(*record.model_trained));
    out.setAuditRecord(record.audit_record);
    out.setByRisk(record.grounds.by_risk);
    out.setInDoubt(record.grounds.in_doubt);
    out.setByApplications(record.grounds.by_applications);
    out.setByBorrowing(record.grounds.by_borrowing);
    if (!record.signals.empty())
      out.setApplied({record.signals.applied.data(), record.signals.applied.size()});
    out.setBorrowing(record.signals.borrowing);
    codec::write_each(out.initListings(codec::count(record.grounds.listings)), record.grounds.listings,
                      [](auto one, const Match& match) {
                        one.setKind(static_cast<std::uint8_t>(match.kind));
                        one.setLender(match.lender);
                        one.setCategory(match.category);
                        one.setListed(number_of(match.listed));
                        one.setExpires(number_of(match.expires));
                        one.setDisputed(match.disputed);
                        one.setProtective(match.protective);
                        one.setFacts(match.facts.packed());
                      });
  });
}

}  // namespace

std::uint64_t id_at(WallTime time) {
  return static_cast<std::uint64_t>(milliseconds_of(time)) << random_bits;
}

void append(Transaction& store, const Vault& vault, const Policy& policy, std::span<CheckRecord> records) {
  if (records.empty()) return;
  const std::string policy_id = policy.id();
  if (const std::uint64_t key = vault.id_of(policy_id); !store.get(table::policies, key))
    store.put(table::policies, key, vault.seal(bytes_of(policy.text), table::policies));

  std::vector<AuditEntry> entries;
  const std::uint64_t audited = audit::head(store).records;
  std::uint64_t id = id_at(records.front().time) | system_random().below(1 << (random_bits - 1));
  for (CheckRecord& record : records) {
    while (store.get(table::checks, id)) ++id;
    record.id = id;
    record.policy = policy_id;
    record.audit_record = audited + entries.size() + 1;
    store.put(table::checks, id, vault.seal(encode_check(record), table::checks));

    const auto slot =
        probe(store, first_slot(vault, record.reference), id, [](const auto& row) { return !row; });
    if (!slot)
      throw Error{"limit_exceeded", "too many checks have that reference", "give each application its own"};
    std::array<std::uint8_t, sizeof id> row{};
    boost::endian::store_little_u64(row.data(), id);
    store.put(table::check_references, *slot, row);

    entries.push_back({record.actor,
                       "check_record",
                       {{"check_id", check_id_text(id)},
                        {"policy", policy_id},
                        {"verdict", record.verdict},
                        {"decision", std::string{name_of(record.decision)}}},
                       {{"checked", marks_of(record.subjects)}},
                       record.time});
  }
  audit::append(store, vault, entries);
}

void erase(Transaction& store, const Vault& vault, std::uint64_t id) {
  const auto record = find(store, vault, id);
  if (!record) return;
  const auto slot = probe(store, first_slot(vault, record->reference), id,
                          [&](const auto& row) { return row && id_in_slot(*row) == id; });
  if (slot) store.erase(table::check_references, *slot);
  store.erase(table::checks, id);
}

CheckRecord open(const Vault& vault, std::uint64_t id, ByteView sealed) {
  return read_record<schema::CheckRecord>(vault.open(sealed, table::checks), [&](auto in) {
    const auto read_listing = [](auto one) {
      Match match{kind_numbered(one.getKind()),   codec::text(one.getLender()),
                  codec::text(one.getCategory()), day_numbered(one.getListed()),
                  day_numbered(one.getExpires()), one.getDisputed()};
      match.protective = one.getProtective();
      match.facts = Facts::unpacked(one.getFacts());
      return match;
    };
    CheckRecord record{id,
                       WallTime{Duration{in.getTime()}},
                       codec::text(in.getActor()),
                       codec::text(in.getReference()),
                       read_subjects(in),
                       codec::text(in.getAnswer()),
                       codec::text(in.getVerdict()),
                       static_cast<Decision>(in.getDecision()),
                       {codec::read_each(in.getListings(), sealed.size(), read_listing), in.getByRisk(),
                        in.getInDoubt(), in.getByApplications(), in.getByBorrowing()},
                       codec::text(in.getPolicy())};
    if (in.getModelTrained() != 0) record.model_trained = WallTime{Duration{in.getModelTrained()}};
    record.audit_record = in.getAuditRecord();
    std::ranges::copy(codec::read_each(in.getApplied(), record.signals.applied.size(), std::identity{}),
                      record.signals.applied.begin());
    record.signals.borrowing = in.getBorrowing();
    return record;
  });
}

std::optional<CheckRecord> find(Snapshot& store, const Vault& vault, std::uint64_t id) {
  const auto sealed = store.get(table::checks, id);
  return sealed ? std::optional{open(vault, id, *sealed)} : std::nullopt;
}

std::vector<CheckRecord> under_reference(Snapshot& store, const Vault& vault, std::string_view reference,
                                         std::size_t most) {
  std::vector<std::uint64_t> ids;
  const std::uint64_t first = first_slot(vault, reference);
  store.scan(table::check_references, first, first | slot_mask, [&](std::uint64_t, ByteView row) {
    ids.push_back(id_in_slot(row));
    return true;
  });
  std::ranges::sort(ids);
  std::vector<CheckRecord> records;
  for (; !ids.empty() && records.size() < most; ids.pop_back()) {
    if (auto record = find(store, vault, ids.back()); record && record->reference == reference)
      records.push_back(std::move(*record));
  }
  std::ranges::reverse(records);
  return records;
}

std::string policy_text(Snapshot& store, const Vault& vault, const std::string& id) {
  const auto sealed = store.get(table::policies, vault.id_of(id));
  if (!sealed) throw_damaged("the policy of a recorded check is missing");
  return vault.open_text(*sealed, table::policies);
}

}  // namespace checks

}  // namespace soden::risk
