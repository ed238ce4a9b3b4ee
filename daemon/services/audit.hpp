#pragma once

#include <set>

#include "daemon/risk/allowlist.hpp"
#include "daemon/risk/disputes.hpp"
#include "daemon/risk/watchlist.hpp"
#include "daemon/services/answers.hpp"
#include "daemon/services/node.hpp"
#include "daemon/services/signals.hpp"

namespace soden::service {

// Each sees every check that has been answered so far.

/// The records after number `after`, as the lines of an export, until they fill a page.
[[nodiscard]] std::string audit_page(Node& node, std::uint64_t after);
/// The statements of up to `most` records before number `before`, newest first.
[[nodiscard]] std::vector<std::string> latest_statements(Node& node, std::uint64_t before,
                                                         std::uint64_t most);
/// Throws Error if the chain is broken, or no longer has the hash that was `noted`.
[[nodiscard]] risk::audit::Verified verify_audit(Node& node, const std::optional<std::string>& noted);

/// All that a node holds about one person.
struct Dossier {
  struct Record {
    std::string statement;
    /// What it did to these identifiers, by their kinds. It names nobody else's.
    std::map<std::string, std::set<std::string_view>> about;
  };

  /// Every lender's stored listings, whether or not they are muted or have expired.
  Matches listings;
  std::vector<risk::Allowance> allowances;
  std::set<std::string> references;
  std::vector<risk::Event> events;
  std::vector<risk::Dispute> disputes;
  std::vector<Record> records;
  /// The guarded lists whose listings may be missing here.
  std::vector<Unasked> unasked;
  std::vector<risk::CheckRecord> checks;
  Published signals;
};
/// Looking someone up is itself recorded, since an auditor asks about it.
[[nodiscard]] Dossier dossier(Node& node, const Person& person, const risk::Actor& actor);

/// Records that a link to the console was given out.
void record_console_link(Node& node, const risk::Actor& actor);

}  // namespace soden::service
