#include "daemon/webhooks/delivery.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>
#include <sodium.h>

#include "daemon/identifiers/dates.hpp"

namespace soden::webhooks {
namespace {

class Url {
 public:
  explicit Url(const std::string& text) {
    constexpr std::size_t longest = 2000;
    if (text.size() > longest || text.find('\0') != std::string::npos ||
        curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK)
      throw Error{"bad_request", phrase("not_a_url", "that is not a URL"),
                  "write it like https://risk.example/soden"};
  }

  [[nodiscard]] std::string part(CURLUPart which) const {
    char* text = nullptr;
    curl_url_get(url_.get(), which, &text, which == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    const std::unique_ptr<char, void (*)(void*)> owner{text, curl_free};
    return text != nullptr ? text : "";
  }

  void drop(CURLUPart which) { curl_url_set(url_.get(), which, nullptr, 0); }

  [[nodiscard]] bool is_loopback() const {
    const std::string host = part(CURLUPART_HOST);
    in_addr numeric{};
    return host == "localhost" || host == "[::1]" ||
           (host.starts_with("127.") && ::inet_pton(AF_INET, host.c_str(), &numeric) == 1);
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

std::string base64_of(ByteView bytes) {
  std::string text(sodium_base64_ENCODED_LEN(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

std::string signature_of(const SecretKey& secret, std::string_view content) {
  static_assert(SecretKey::size == crypto_auth_hmacsha256_KEYBYTES);
  std::array<std::uint8_t, crypto_auth_hmacsha256_BYTES> tag{};
  crypto_auth_hmacsha256(tag.data(), bytes_of(content).data(), content.size(), secret.reveal().data());
  return "v1," + base64_of(tag);
}

std::size_t discard_reply(char* /*bytes*/, std::size_t /*size*/, std::size_t count, void* /*context*/) {
  return count;
}

int is_stopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

std::string origin_of(const std::string& url) {
  const Url parsed{url};
  const std::string scheme = parsed.part(CURLUPART_SCHEME);
  if (scheme != "https" && (scheme != "http" || !parsed.is_loopback()))
    throw Error{"bad_request",
                phrase("url_needs_tls", "events name borrowers, so a receiver beyond loopback needs TLS"),
                "give an https:// URL"};
  return fmt::format("{}://{}:{}", scheme, parsed.part(CURLUPART_HOST), parsed.part(CURLUPART_PORT));
}

std::string shown_url(const std::string& url) {
  Url parsed{url};
  if (parsed.part(CURLUPART_PASSWORD).empty()) return url;
  parsed.drop(CURLUPART_PASSWORD);
  return parsed.part(CURLUPART_URL);
}

std::string secret_text(const SecretKey& secret) { return "whsec_" + base64_of(secret.reveal()); }

Courier::Courier() : curl_{curl_easy_init(), curl_easy_cleanup} {
  if (!curl_) throw std::bad_alloc{};
}

Attempt Courier::post(const risk::Webhook& webhook, const Message& message, WallTime now,
                      std::stop_token stop) {
  const std::string body =
      dump({{"type", message.type}, {"timestamp", format_time(message.time)}, {"data", message.data}});
  const auto seconds = milliseconds_of(now) / 1000;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{nullptr, curl_slist_free_all};
  for (const std::string& header :
       {std::string{"Content-Type: application/json"}, "webhook-id: " + message.id,
        fmt::format("webhook-timestamp: {}", seconds),
        "webhook-signature: " +
            signature_of(webhook.secret, fmt::format("{}.{}.{}", message.id, seconds, body))})
    headers.reset(curl_slist_append(headers.release(), header.c_str()));

  CURL* curl = curl_.get();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_URL, webhook.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "soden");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(patience.count()));
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard_reply);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  // A proxy that the environment names would carry plain HTTP off the machine.
  if (Url{webhook.url}.is_loopback()) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (std::string pem = webhook.authority; !pem.empty()) {
    curl_blob authority{pem.data(), pem.size(), CURL_BLOB_COPY};
    curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &authority);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }

  Attempt attempt;
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) return {curl_easy_strerror(code)};
  curl_off_t retry_after = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &attempt.status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  attempt.retry_after = std::chrono::seconds{std::clamp<curl_off_t>(retry_after, 0, 3600)};
  if (attempt.status / 100 != 2) attempt.failure = fmt::format("it replied {}", attempt.status);
  return attempt;
}

}  // namespace soden::webhooks
