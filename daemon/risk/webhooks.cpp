#include "daemon/risk/webhooks.hpp"

#include <fmt/format.h>

#include "daemon/risk/records.hpp"

namespace soden::risk {
namespace {

Webhook open_webhook(const Vault& vault, std::uint64_t id, ByteView sealed) {
  return read_record<schema::Webhook>(vault.open(sealed, table::webhooks), [&](auto in) {
    return Webhook{id,
                   codec::text(in.getUrl()),
                   SecretKey{codec::view(in.getSecret())},
                   codec::text(in.getAuthority()),
                   {in.getTypes()},
                   WallTime{Duration{in.getCreated()}},
                   in.getCursor()};
  });
}

}  // namespace

std::string Webhook::name() const { return fmt::format("{:08x}", id); }

std::vector<Webhook> load_webhooks(Snapshot& store, const Vault& vault) {
  std::vector<Webhook> all;
  store.scan(table::webhooks, 0, last_key, [&](std::uint64_t id, ByteView sealed) {
    all.push_back(open_webhook(vault, id, sealed));
    return true;
  });
  return all;
}

std::optional<Webhook> load_webhook(Snapshot& store, const Vault& vault, std::uint64_t id) {
  const auto sealed = store.get(table::webhooks, id);
  return sealed ? std::optional{open_webhook(vault, id, *sealed)} : std::nullopt;
}

void save_webhook(Transaction& store, const Vault& vault, const Webhook& webhook) {
  const Bytes plain = codec::encode<schema::Webhook>([&](auto out) {
    out.setUrl(webhook.url);
    out.setSecret(codec::blob(webhook.secret.reveal()));
    out.setAuthority(webhook.authority);
    out.setTypes(webhook.types.bits);
    out.setCreated(milliseconds_of(webhook.created));
    out.setCursor(webhook.cursor);
  });
  store.put(table::webhooks, webhook.id, vault.seal(plain, table::webhooks));
}

}  // namespace soden::risk
