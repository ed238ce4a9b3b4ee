#include "daemon/risk/audit.hpp"

#include <set>

#include <fmt/compile.h>
#include <nlohmann/json.hpp>
#include <sodium.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/risk/records.hpp"
#include "daemon/risk/subject.hpp"
#include "filter/sparse.hpp"

namespace soden::risk::audit {
namespace {

using Json = nlohmann::json;
using Groups = std::map<std::string, std::vector<Mark>>;

/// Over each group's name, a zero byte, and its number of marks and each mark in eight big-endian bytes.
std::string digest_of(const Groups& groups) {
  Bytes bytes;
  for (const auto& [name, marks] : groups) {
    bytes.insert(bytes.end(), name.begin(), name.end());
    bytes.resize(bytes.size() + 1 + 8 * (marks.size() + 1));
    std::uint8_t* at = &bytes[bytes.size() - 8 * (marks.size() + 1)];
    boost::endian::store_big_u64(at, marks.size());
    for (const Mark mark : marks) boost::endian::store_big_u64(at += 8, mark);
  }
  return hex_of(hash_of(bytes));
}

Groups tidied(Groups groups) {
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
  for (auto& [name, marks] : groups) {
    if (!std::ranges::is_sorted(marks)) std::ranges::sort(marks);
    marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  }
  return groups;
}

/// Marks are few enough to try. An erasure takes a record's salt away, and its hash then confirms no guess.
std::string new_salt() {
  return fmt::format("{:016x}{:016x}", system_random().next(), system_random().next());
}

std::string statement_of(const AuditEntry& audit_entry, const Groups& groups, const Head& before) {
  Json details = Json::object();
  for (const auto& [name, value] : audit_entry.details) {
    if (const auto* clock = std::get_if<VectorClock>(&value)) details[name] = clock->entries();
    if (const auto* text = std::get_if<std::string>(&value)) details[name] = *text;
    if (const auto* number = std::get_if<std::uint64_t>(&value)) details[name] = *number;
    if (const auto* texts = std::get_if<AuditEntry::Texts>(&value)) details[name] = *texts;
  }
  Json statement{{"seq", before.records + 1},      {"time", format_time(audit_entry.time)},
                 {"actor", audit_entry.actor},     {"action", audit_entry.action},
                 {"details", std::move(details)},  {"marks", digest_of(groups)},
                 {"previous", hex_of(before.hash)}};
  if (!groups.empty()) statement["salt"] = new_salt();
  return statement.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void save(Transaction& store, const Vault& vault, const Record& record) {
  const Bytes plain = codec::encode<schema::AuditRecord>([&](auto out) {
    out.setStatement(record.statement);
    codec::write_each(out.initGroups(codec::count(record.marks)), record.marks,
                      [](auto one, const auto& group) {
                        one.setName(group.first);
                        one.setMarks(codec::blob(filter::encode_marks(group.second)));
                      });
    if (record.original_hash) out.setOriginalHash(codec::blob(*record.original_hash));
  });
  store.put(table::audit, record.seq, vault.seal(plain, table::audit));
}

std::optional<Hash> hash_from_hex(std::string_view text) {
  Hash hash{};
  const bool is_read =
      text.size() == 2 * hash.size() &&
      sodium_hex2bin(hash.data(), hash.size(), text.data(), text.size(), nullptr, nullptr, nullptr) == 0;
  return is_read ? std::optional{hash} : std::nullopt;
}

/// Throws what the JSON library does, or Malformed.
Record read_exported(std::string_view line) {
  // Of two values under one key, only the last would be hashed, and a person reads the first.
  std::vector<std::set<std::string>> keys;
  const auto is_plain = [&](int depth, Json::parse_event_t event, Json& value) {
    codec::require(depth < 8, "it nests too deep");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key)
      codec::require(keys.back().insert(value.get<std::string>()).second, "it gives a key twice");
    return true;
  };
  const Json entry = Json::parse(line, is_plain);
  Record record{entry.at("record").at("seq"), entry.at("record").dump()};
  if (entry.at("record").contains("erased"))
    record.original_hash = hash_from_hex(entry.at("hash").get<std::string>());
  codec::require(entry.size() == 3 && entry.at("hash") == hex_of(record.hash()),
                 "it does not match its hash");
  for (const auto& [name, marks] : entry.at("marks").get<std::map<std::string, std::vector<std::string>>>()) {
    std::vector<Mark>& group = record.marks[name];
    for (const std::string& text : marks) {
      const auto mark = mark_from_hex(text);
      codec::require(mark.has_value(), "a mark is not 16 hex digits");
      group.push_back(*mark);
    }
  }
  return record;
}

}  // namespace

Head head(Snapshot& store) {
  const auto record = store.get(table::meta, table::audit_head_key);
  if (!record) return {};
  return read_record<schema::AuditHead>(*record, [](auto in) {
    return Head{in.getRecords(), codec::fixed<Hash>(in.getHash())};
  });
}

void append(Transaction& store, const Vault& vault, std::span<const AuditEntry> audit_entries) {
  if (audit_entries.empty()) return;
  Head last = head(store);
  for (const AuditEntry& audit_entry : audit_entries) {
    Record record{.seq = last.records + 1, .marks = tidied(audit_entry.marks)};
    record.statement = statement_of(audit_entry, record.marks, last);
    last = {record.seq, record.hash()};
    save(store, vault, record);
  }
  store.put(table::meta, table::audit_head_key, codec::encode<schema::AuditHead>([&](auto out) {
              out.setRecords(last.records);
              out.setHash(codec::blob(last.hash));
            }));
}

std::string Record::exported() const {
  std::string line = fmt::format(R"({{"hash":"{}","record":{},"marks":{{)", hex_of(hash()), statement);
  for (const auto& [name, group] : marks) {
    line += fmt::format(R"({}"{}":[)", line.back() == '{' ? "" : ",", name);
    for (const Mark mark : group) line += fmt::format(FMT_COMPILE(R"("{:016x}",)"), mark);
    line.back() = ']';  // No group is empty.
  }
  return line + "}}";
}

Record Record::open(const Vault& vault, std::uint64_t seq, ByteView sealed) {
  return read_record<schema::AuditRecord>(vault.open(sealed, table::audit), [&](auto in) {
    Record record{seq, codec::text(in.getStatement())};
    for (const auto group : in.getGroups()) {
      auto decoded = filter::decode_marks(codec::view(group.getMarks()), SIZE_MAX);
      codec::require(decoded && !decoded->empty(), "the marks of an audit record cannot be decoded");
      record.marks[codec::text(group.getName())] = std::move(*decoded);
    }
    if (in.hasOriginalHash()) record.original_hash = codec::fixed<Hash>(in.getOriginalHash());
    return record;
  });
}

bool Record::has_any(std::span<const Mark> sought) const {
  return std::ranges::any_of(marks, [&](const auto& group) {
    return std::ranges::any_of(sought,
                               [&](Mark mark) { return std::ranges::binary_search(group.second, mark); });
  });
}

void read(Snapshot& store, const Vault& vault, std::uint64_t after,
          const std::function<bool(const Record&)>& visit) {
  if (after == last_key) return;
  store.scan(table::audit, after + 1, last_key,
             [&](std::uint64_t seq, ByteView sealed) { return visit(Record::open(vault, seq, sealed)); });
}

void redact(Transaction& store, const Vault& vault, std::span<const std::uint64_t> records,
            std::span<const Mark> marks, const Actor& actor, WallTime now) {
  AuditEntry::Texts rewritten;
  for (const std::uint64_t seq : records) {
    const auto sealed = store.get(table::audit, seq);
    if (!sealed) continue;
    Record record = Record::open(vault, seq, *sealed);
    record.original_hash = record.hash();
    // A dispute and a check record go whole, and so do all of their marks.
    for (const char* group : {"disputed", "checked"}) record.marks.erase(group);
    for (auto& [name, group] : record.marks)
      std::erase_if(group, [&](Mark mark) { return std::ranges::find(marks, mark) != marks.end(); });
    record.marks = tidied(std::move(record.marks));
    Json statement = Json::parse(record.statement);
    for (const char* detail : {"reason", "reply", "dispute", "check_id"}) statement["details"].erase(detail);
    statement.update({{"erased", true}, {"marks", digest_of(record.marks)}});
    // Whoever is left may be erased in turn, when the record that vouches for this must confirm no guess
    // either.
    statement.erase("salt");
    if (!record.marks.empty()) statement["salt"] = new_salt();
    record.statement = statement.dump();
    save(store, vault, record);
    rewritten[std::to_string(seq)] = hex_of(hash_of(bytes_of(record.statement)));
  }
  if (!rewritten.empty())
    append(store, vault,
           std::array{AuditEntry{actor, "redact", {{"records", std::move(rewritten)}}, {}, now}});
}

std::uint64_t last_to_trim(Snapshot& store, const Vault& vault, WallTime before) {
  constexpr std::size_t max_bytes = 2 << 20;
  const std::string limit = format_time(before);
  std::uint64_t last = 0;
  std::size_t bytes = 0;
  // Or an idle node would trim its last trimming for ever.
  bool has_news = false;
  store.scan(table::audit, 0, last_key, [&](std::uint64_t seq, ByteView sealed) {
    const Json statement = Json::parse(Record::open(vault, seq, sealed).statement);
    if (statement.at("time").get<std::string>() >= limit) return false;
    last = seq;
    has_news |= statement.at("action") != "trim";
    return (bytes += sealed.size()) < max_bytes || !has_news;
  });
  return has_news ? last : 0;
}

void trim(Transaction& store, const Vault& vault, std::uint64_t through, WallTime now) {
  const Hash start = Record::open(vault, through, store.get(table::audit, through).value()).hash();
  for (std::uint64_t seq = through; store.get(table::audit, seq); --seq) store.erase(table::audit, seq);
  append(store, vault,
         std::array{AuditEntry{"node", "trim", {{"through", through}, {"hash", hex_of(start)}}, {}, now}});
}

Verifier::Verifier(const std::optional<std::string>& noted) {
  if (!noted) return;
  std::ranges::transform(*noted, std::back_inserter(noted_), to_lower);
  if (!hash_from_hex(noted_)) {
    throw Error{"invalid_option", phrase("bad_hash", "the hash is not 64 hex digits"),
                "give all of one that `soden audit verify` printed"};
  }
}

void Verifier::refuse(std::string_view problem, std::uint64_t seq) const {
  throw Error{"audit_broken",
              phrase("chain_breaks", "the audit chain breaks at record {}: {}",
                     seq != 0 ? seq : head_.records + 1, problem),
              "compare it with an earlier export or a backup"};
}

void Verifier::take(const Record& record) {
  const Json statement = Json::parse(record.statement);
  if (head_.records == 0 && record.seq > 1) {
    trimmed_ = record.seq - 1;
    start_ = statement.at("previous");
    start_is_vouched_ = false;
    head_ = {trimmed_, hash_from_hex(start_).value_or(Hash{})};
    if (noted_ == start_) noted_.clear();
  }
  if (record.seq != head_.records + 1 || statement.at("seq") != record.seq)
    refuse("it is missing, or out of order");
  if (statement.at("previous") != hex_of(head_.hash)) refuse("it does not follow from the record before");
  if (statement.at("marks") != digest_of(record.marks)) refuse("its marks have been altered");
  if (statement.contains("erased") != record.original_hash.has_value()) refuse("it does not match its hash");

  const Json& details = statement.at("details");
  if (record.original_hash) {
    unvouched_[record.seq] = hex_of(hash_of(bytes_of(record.statement)));
    ++erased_;
  } else if (statement.at("action") == "redact") {
    for (const auto& entry : details.at("records").items()) {
      const auto rewritten = unvouched_.find(std::strtoull(entry.key().c_str(), nullptr, 10));
      if (rewritten != unvouched_.end() && entry.value() == rewritten->second) unvouched_.erase(rewritten);
    }
  } else if (statement.at("action") == "trim") {
    start_is_vouched_ |= details.at("through") == trimmed_ && details.at("hash") == start_;
  }
  head_ = {record.seq, record.hash()};
  if (!noted_.empty() && noted_ == hex_of(head_.hash)) noted_.clear();
}

void Verifier::take_exported(std::string_view line) {
  try {
    take(read_exported(line));
  } catch (const Json::exception&) {
    refuse("its line is not one that `soden audit export` writes");
  } catch (const Malformed& problem) {
    refuse(problem.what());
  }
}

Verified Verifier::finish() const {
  if (head_.records == 0) refuse("there are no records");
  if (!start_is_vouched_)
    refuse(fmt::format("this starts at record {}, and only a whole chain can be verified", trimmed_ + 1), 1);
  if (!unvouched_.empty())
    refuse("it was rewritten, and no erasure vouches for that", unvouched_.begin()->first);
  if (!noted_.empty()) {
    refuse(fmt::format(
        "no record up to there has the hash that was noted, so the chain was cut short or rewritten{}",
        trimmed_ > 0 ? ", or the hash is older than its retention" : ""));
  }
  return {head_, trimmed_, erased_};
}

Verified verify(Snapshot& store, const Vault& vault, const std::optional<std::string>& noted) {
  Verifier verifier{noted};
  read(store, vault, 0, [&](const Record& record) {
    verifier.take(record);
    return true;
  });
  const Verified verified = verifier.finish();
  const Head& found = verified.head;
  if (const Head stored = head(store); found != stored) {
    throw Error{"audit_broken",
                phrase("chain_short", "the audit chain ends at record {}, and should end at {}",
                       found.records, stored.records),
                "compare it with an earlier export or a backup"};
  }
  return verified;
}

}  // namespace soden::risk::audit
