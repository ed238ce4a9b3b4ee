#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "daemon/guard/inquiry.hpp"
#include "daemon/services/answers.hpp"
#include "daemon/services/node.hpp"

namespace soden::service {

// How services get the guarded marks that a search needs. A null inquiry is one that was not needed.

/// Sets the node to get what its cache lacks for these people. It does not wait.
[[nodiscard]] std::shared_ptr<Inquiry> begin_inquiry(Node& node, std::span<const Person> people,
                                                     bool is_background = false);
/// The same for open marks.
[[nodiscard]] std::shared_ptr<Inquiry> begin_inquiry(Node& node, std::vector<Want> wants, bool is_background);

[[nodiscard]] Wait until_answered(const std::shared_ptr<Inquiry>& inquiry);
/// Blocks until a wait is over, or its time is.
void block(Node& node, const Wait& wait);
/// Blocks for an inquiry, and returns it.
std::shared_ptr<Inquiry> answered(Node& node, std::shared_ptr<Inquiry> inquiry);

/// Names the lists that a search after `inquiry` went without, and says why.
[[nodiscard]] std::vector<Unasked> unasked_in(const Found& found, const Node& node, const Inquiry* inquiry);
[[nodiscard]] std::map<std::string, std::uint64_t> spent_by(const Inquiry* inquiry, const Node& node);
/// For a job that would be wrong without that list.
[[nodiscard]] Error unasked_error(const Unasked& unasked);

}  // namespace soden::service
