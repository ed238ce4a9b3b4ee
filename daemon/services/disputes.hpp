#pragma once

#include <set>

#include "daemon/risk/disputes.hpp"
#include "daemon/services/file_intake.hpp"

namespace soden::service {

// See `DisputeExchange` for these two.
std::vector<risk::Dispute> open_dispute(Node& node, const Person& person, const std::string& lender,
                                        std::string_view reason, const risk::Actor& actor);
risk::Dispute close_dispute(Node& node, const std::string& id, risk::Dispute::State outcome,
                            std::string_view reply, bool confirmed, const risk::Actor& actor);

/// Oldest first.
[[nodiscard]] std::vector<risk::Dispute> disputes(Node& node, bool closed_too);

struct DisputeInFile {
  risk::Dispute dispute;
  std::set<std::uint64_t> lines;
  /// What those lines have in a column of references, if the file has one.
  std::set<std::string> references;
};
/// A dispute carries only marks, so the lender's own file is what tells it whom each open one is about.
[[nodiscard]] std::vector<DisputeInFile> find_disputed(Node& node, FileIntake& file);

}  // namespace soden::service
