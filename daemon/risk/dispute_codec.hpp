#pragma once

// The part of a dispute that both the store and a letter hold.

#include "daemon/identifiers/text.hpp"
#include "daemon/risk/disputes.hpp"
#include "daemon/risk/records.hpp"

namespace soden::risk {

inline void write_shared(schema::Dispute::Builder out, const Dispute& dispute) {
  out.setId(dispute.id);
  out.setOpened(milliseconds_of(dispute.opened));
  auto marks = out.initMarks(codec::count(dispute.subjects));
  auto kinds = out.initKinds(marks.size());
  for (unsigned index = 0; index < marks.size(); ++index) {
    marks.set(index, dispute.subjects[index].mark);
    kinds[index] = static_cast<std::uint8_t>(dispute.subjects[index].kind);
  }
  out.setReason(dispute.reason);
  out.setState(static_cast<std::uint8_t>(dispute.state));
  out.setReply(dispute.reply);
}

inline Dispute read_shared(schema::Dispute::Reader in) {
  Dispute dispute{.id = in.getId(),
                  .opened = WallTime{Duration{in.getOpened()}},
                  .reason = codec::text(in.getReason()),
                  .state = Dispute::State{in.getState()},
                  .reply = codec::text(in.getReply())};
  const auto marks = in.getMarks();
  const auto kinds = in.getKinds();
  codec::require(marks.size() == kinds.size() && marks.size() <= Dispute::max_subjects &&
                     std::max(dispute.reason.size(), dispute.reply.size()) <= Dispute::max_text_bytes &&
                     dispute.state <= Dispute::State::cancelled,
                 "a dispute is out of bounds");
  // Another lender's words must not pass for further lines of a table.
  codec::require(!has_control(dispute.reason + dispute.reply), "a dispute has control characters");
  for (unsigned index = 0; index < marks.size(); ++index)
    dispute.subjects.push_back({marks[index], kind_numbered(kinds[index])});
  return dispute;
}

}  // namespace soden::risk
