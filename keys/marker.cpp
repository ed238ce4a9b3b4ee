#include "keys/marker.hpp"

#include <algorithm>
#include <array>

#include <boost/container/small_vector.hpp>
#include <boost/endian/conversion.hpp>
#include <sodium.h>

#include "keys/siphash_lanes.hpp"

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
    for (std::size_t first = 0; first < inputs.size(); first += siphash_lanes::count) {
      const auto some = inputs.subspan(first, std::min(siphash_lanes::count, inputs.size() - first));
      if (some.size() == siphash_lanes::count && siphash_lanes::are_supported()) {
        mark_in_lanes(some, &marks[first]);
      } else {
        for (std::size_t index = 0; index < some.size(); ++index)
          marks[first + index] = mark_one(some[index]);
      }
    }
  }

  [[nodiscard]] Tag tag(Mark identifier, Mark national_id) const override {
    std::array<std::uint8_t, 16> message{};
    boost::endian::store_little_u64(message.data(), identifier);
    boost::endian::store_little_u64(message.data() + 8, national_id);
    return static_cast<Tag>(siphash(for_tags_, message));
  }

 private:
  [[nodiscard]] Mark mark_one(const MarkInput& input) const {
    boost::container::small_vector<std::uint8_t, 64> message(1 + input.value.size(),
                                                             boost::container::default_init);
    message.front() = input.kind;
    std::ranges::copy(bytes_of(input.value), message.data() + 1);
    return siphash(for_marks_, {message.data(), message.size()});
  }

  void mark_in_lanes(std::span<const MarkInput> inputs, Mark* marks) const {
    using boost::endian::load_little_u64;
    // Nearly every phone and national ID does.
    const auto fits_lane = [](const MarkInput& input) {
      return input.value.size() >= 8 && input.value.size() <= 14;
    };
    siphash_lanes::Words first{};
    siphash_lanes::Words second{};
    bool all_fit = true;
    for (std::size_t lane = 0; lane < inputs.size(); ++lane) {
      all_fit &= fits_lane(inputs[lane]);
      if (!fits_lane(inputs[lane])) continue;
      const ByteView value = bytes_of(inputs[lane].value);
      const std::uint64_t length = 1 + value.size();
      first[lane] = load_little_u64(value.data()) << 8 | inputs[lane].kind;
      second[lane] = load_little_u64(&value[value.size() - 8]) >> (8 * (16 - length)) | length << 56;
    }
    const std::uint8_t* key = for_marks_.reveal().data();
    siphash_lanes::hash({load_little_u64(key), load_little_u64(key + 8)}, first, second, marks);
    for (std::size_t lane = 0; !all_fit && lane < inputs.size(); ++lane) {
      if (!fits_lane(inputs[lane])) marks[lane] = mark_one(inputs[lane]);
    }
  }

  SecretKey for_marks_;
  SecretKey for_tags_;
};

}  // namespace

std::shared_ptr<const Marker> make_marker(const Marking& marking, const SecretKey& mark_key) {
  if (marking.scheme != Marking::siphash) return nullptr;
  return std::make_shared<SipHashMarker>(mark_key);
}

}  // namespace soden
