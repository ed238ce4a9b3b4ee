#include "daemon/risk/disputes.hpp"

#include "daemon/risk/dispute_codec.hpp"

namespace soden::risk {

std::string Dispute::name() const { return fmt::format("{:016x}", id); }

std::string_view name_of(Dispute::State state) {
  constexpr std::array<std::string_view, 5> names{"open", "upheld", "withdrawn", "lapsed", "cancelled"};
  return names.at(static_cast<std::size_t>(state));
}

void save(Transaction& store, const Vault& vault, const Dispute& dispute) {
  const Bytes plain = codec::encode<schema::Dispute>([&](auto out) {
    write_shared(out, dispute);
    out.setIncoming(dispute.incoming);
    out.setPeer(dispute.peer);
    out.setPeerName(dispute.peer_name);
    out.setReceived(milliseconds_of(dispute.received));
    out.setListings(static_cast<std::uint32_t>(dispute.listings));
    out.setClosed(milliseconds_of(dispute.closed));
  });
  store.put(table::disputes, dispute.id, vault.seal(plain, table::disputes));
}

Disputes load_disputes(Snapshot& store, const Vault& vault) {
  Disputes disputes;
  store.scan(table::disputes, 0, last_key, [&](std::uint64_t id, ByteView sealed) {
    disputes[id] = read_record<schema::Dispute>(vault.open(sealed, table::disputes), [](auto in) {
      Dispute dispute = read_shared(in);
      dispute.incoming = in.getIncoming();
      dispute.peer = in.getPeer();
      dispute.peer_name = codec::text(in.getPeerName());
      dispute.received = WallTime{Duration{in.getReceived()}};
      dispute.closed = WallTime{Duration{in.getClosed()}};
      dispute.listings = in.getListings();
      if (dispute.state == Dispute::State::upheld && dispute.settled_until == WallTime{})
        dispute.settled_until = dispute.closed + Dispute::settled_for;
      return dispute;
    });
    return true;
  });
  return disputes;
}

}  // namespace soden::risk
