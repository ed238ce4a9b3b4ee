#include "keys/marker.hpp"

#include <array>
#include <vector>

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
    std::string message;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      message.assign(1, static_cast<char>(inputs[index].kind));
      message.append(inputs[index].value);
      marks[index] = siphash(for_marks_, bytes_of(message));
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
