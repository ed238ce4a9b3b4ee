#include "keys/marker.hpp"

#include <algorithm>
#include <array>

#include <boost/container/small_vector.hpp>
#include <boost/endian/conversion.hpp>
#include <sodium.h>

namespace soden {
namespace {

/// SipHash-2-4 under the first half of `key`.
std::uint64_t siphash(const SecretKey& key, ByteView message) {
  std::array<std::uint8_t, crypto_shorthash_siphash24_BYTES> hash{};
  crypto_shorthash_siphash24(hash.data(), message.data(), message.size(), key.reveal().data());
  return boost::endian::load_little_u64(hash.data());
}

class SipHashMarker final : public Marker {
 public:
  explicit SipHashMarker(const SecretKey& mark_key)
      : for_marks_{mark_key.derive("soden mark")}, for_tags_{mark_key.derive("soden tag")} {}

  void mark(std::span<const MarkInput> inputs, std::span<Mark> marks) const override {
    boost::container::small_vector<std::uint8_t, 64> message;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const auto& [kind, value] = inputs[index];
      message.resize(1 + value.size(), boost::container::default_init);
      message.front() = kind;
      std::ranges::copy(bytes_of(value), message.data() + 1);
      marks[index] = siphash(for_marks_, {message.data(), message.size()});
    }
  }

  [[nodiscard]] Tag tag(Mark identifier, Mark national_id) const override {
    std::array<std::uint8_t, 16> message{};
    boost::endian::store_little_u64(message.data(), identifier);
    boost::endian::store_little_u64(message.data() + 8, national_id);
    return static_cast<Tag>(siphash(for_tags_, message));
  }

 private:
  SecretKey for_marks_;
  SecretKey for_tags_;
};

}  // namespace

std::shared_ptr<const Marker> make_marker(const Marking& marking, const SecretKey& mark_key) {
  if (marking.scheme != Marking::siphash) return nullptr;
  return std::make_shared<SipHashMarker>(mark_key);
}

}  // namespace soden
