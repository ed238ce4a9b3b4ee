// A thousand nodes in one process would each check the same signatures. The simulator is linked so that the
// shipping code's calls to libsodium come here, where each distinct check is made once and remembered.

#include <string>
#include <unordered_map>

#include <sodium.h>

extern "C" decltype(crypto_sign_verify_detached) __real_crypto_sign_verify_detached;
extern "C" decltype(crypto_sign_verify_detached) __wrap_crypto_sign_verify_detached;

extern "C" int __wrap_crypto_sign_verify_detached(const unsigned char* signature,
                                                  const unsigned char* message, unsigned long long size,
                                                  const unsigned char* key) {
  constexpr std::size_t max_bytes = 64 << 20;
  thread_local std::unordered_map<std::string, int> results;
  thread_local std::size_t bytes = 0;

  std::string question{reinterpret_cast<const char*>(signature), crypto_sign_BYTES};
  question.append(reinterpret_cast<const char*>(key), crypto_sign_PUBLICKEYBYTES);
  question.append(reinterpret_cast<const char*>(message), size);
  if (const auto known = results.find(question); known != results.end()) return known->second;
  if ((bytes += question.size()) > max_bytes) {
    results.clear();
    bytes = 0;
  }
  return results[std::move(question)] = __real_crypto_sign_verify_detached(signature, message, size, key);
}
