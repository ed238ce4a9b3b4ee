#include "daemon/services/disputes.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "daemon/core/dispute_exchange.hpp"
#include "daemon/identifiers/remarks.hpp"
#include "daemon/services/asking.hpp"

namespace soden::service {

std::vector<risk::Dispute> open_dispute(Node& node, const Person& person, const std::string& lender,
                                        std::string_view reason, const risk::Actor& actor) {
  const std::string why = checked_reason(reason, person);
  const auto inquiry = answered(node, begin_inquiry(node, {&person, 1}));
  for (const Unasked& unasked :
       unasked_in(node.finder().find({&person, 1}, node.today()), node, inquiry.get())) {
    if (lender.empty() ? unasked.lender != node.sync_state()->own().name
                       : boost::iequals(unasked.lender, lender))
      throw unasked_error(unasked);
  }
  return node.run([&](Role& role) { return role.disputes().open(person, lender, why, actor); });
}

risk::Dispute close_dispute(Node& node, const std::string& id, risk::Dispute::State outcome,
                            std::string_view reply, bool confirmed, const risk::Actor& actor) {
  const std::string remark = checked_remark(reply, "reply", {});
  return node.run([&](Role& role) { return role.disputes().close(id, outcome, remark, confirmed, actor); });
}

std::vector<risk::Dispute> disputes(Node& node, bool closed_too) {
  auto all = node.run([](Role& role) { return role.disputes().all(); });
  if (!closed_too) std::erase_if(all, [](const risk::Dispute& dispute) { return !dispute.is_open(); });
  return all;
}

std::vector<DisputeInFile> find_disputed(Node& node, FileIntake& file) {
  constexpr std::size_t max_lines_found = 100;
  node.require_writable();
  std::vector<DisputeInFile> found;
  std::multimap<Mark, std::size_t> by_mark;
  for (risk::Dispute& dispute : disputes(node, false)) {
    for (const risk::Subject& subject : dispute.subjects) by_mark.emplace(subject.mark, found.size());
    found.push_back({std::move(dispute)});
  }
  const Markers markers = node.markers();
  file.read([&](const Row& row) {
    for (const risk::Subject& subject : risk::subjects_of(row.person, markers)) {
      for (auto [entry, end] = by_mark.equal_range(subject.mark); entry != end; ++entry) {
        DisputeInFile& one = found[entry->second];
        if (one.lines.size() == max_lines_found) continue;
        one.lines.insert(row.line);
        if (!row.reference.empty()) one.references.emplace(row.reference);
      }
    }
  });
  return found;
}

}  // namespace soden::service
