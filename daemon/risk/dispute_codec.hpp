#pragma once

// The part of a dispute that both the store and a letter hold.

#include "daemon/identifiers/text.hpp"
#include "daemon/risk/disputes.hpp"
#include "daemon/risk/records.hpp"

namespace soden::risk {

inline void write_shared(schema::Dispute::Builder out, const Dispute& dispute) {
  out.setId(dispute.id);
  out.setOpened(milliseconds_of(dispute.opened));
  write_subjects(out, dispute.subjects);
  out.setReason(dispute.reason);
  out.setState(static_cast<std::uint8_t>(dispute.state));
  out.setReply(dispute.reply);
  out.setSettledUntil(milliseconds_of(dispute.settled_until));
}

inline Dispute read_shared(schema::Dispute::Reader in) {
  Dispute dispute{.id = in.getId(),
                  .opened = WallTime{Duration{in.getOpened()}},
                  .reason = codec::text(in.getReason()),
                  .state = Dispute::State{in.getState()},
                  .reply = codec::text(in.getReply()),
                  .settled_until = WallTime{Duration{in.getSettledUntil()}}};
  codec::require(in.getMarks().size() <= Dispute::max_subjects &&
                     std::max(dispute.reason.size(), dispute.reply.size()) <= Dispute::max_text_bytes &&
                     dispute.state <= Dispute::State::cancelled,
                 "a dispute is out of bounds");
  // Another lender's words must not pass for further lines of a table.
  codec::require(!has_control(dispute.reason + dispute.reply), "a dispute has control characters");
  dispute.subjects = read_subjects(in);
  return dispute;
}

}  // namespace soden::risk
