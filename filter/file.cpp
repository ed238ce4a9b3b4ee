// What each kind of filter keeps in its container.

#include "filter/file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "filter/container.hpp"

namespace soden::filter {
namespace {

constexpr std::array<std::string_view, std::variant_size_v<AnyFilter>> kind_names{
    "classic",   "counting",        "mcbf",        "mergecbf",       "scalable", "basket", "combined",
    "removable", "merged-counting", "merged-mcbf", "merged-mergecbf"};

struct Packer {
  Container container;

  void put(std::initializer_list<std::uint64_t> numbers) {
    container.numbers.insert(container.numbers.end(), numbers);
  }
  void put(const Words& words) { container.arrays.emplace_back(words.data(), words.size()); }
  void put(const Shape& shape) { put({shape.positions, shape.hashes}); }
  static std::uint64_t real(double value) { return std::bit_cast<std::uint64_t>(value); }

  void pack(const BloomFilter& filter) {
    put(filter.shape());
    put(filter.words());
  }
  void pack(const CountingFilter& filter) {
    put(filter.shape());
    put(filter.words());
  }
  void pack(const Mcbf& filter) {
    put({filter.geometry().blocks, filter.geometry().probes});
    put(filter.words());
  }
  void pack(const MergeCbf& filter) {
    put(filter.shape());
    put({filter.arrays()});
    put(filter.words());
    put(filter.or_barr());
  }
  void pack(const ScalableFilter& filter) {
    const Growth& growth = filter.growth();
    put({growth.first_positions, growth.first_capacity, growth.hashes, growth.doubling,
         real(growth.tightening), filter.is_combination()});
    for (const ScalableFilter::Layer& layer : filter.layers()) {
      put({layer.rank, layer.items});
      put(layer.words);
    }
  }
  void pack(const BasketFilter& filter) {
    put({filter.bits().shape().positions});
    put(filter.bits().words());
    for (const Basket& basket : filter.baskets()) {
      put({basket.items, real(basket.cost), basket.hashes, basket.name.size()});
      for (const char byte : basket.name) put({static_cast<std::uint8_t>(byte)});
    }
  }
  void pack(const CombinedFilter& filter) {
    pack(filter.records());
    for (const BloomFilter& attribute : filter.attributes()) pack(attribute);
  }
  void pack(const RemovableFilter& filter) {
    put({real(filter.target_rate())});
    pack(filter.front());
    put(filter.marks());
  }
  template <typename Filter>
  void pack(const Merged<Filter>& filter) {
    pack(filter.unsafe_counters());
  }
};

/// The reverse of Packer. Braces evaluate their arguments in order, which is the order of the file. The
/// filters' constructors throw std::invalid_argument for what makes no sense.
class Unpacker {
 public:
  Unpacker(const Container& container, std::shared_ptr<void> owner, Verify verify)
      : key_{container.key},
        numbers_{container.numbers},
        arrays_{container.arrays},
        owner_{std::move(owner)},
        verify_{verify} {}

  template <std::size_t index = 0>
  AnyFilter unpack_kind(std::uint64_t kind) {
    if constexpr (index == std::variant_size_v<AnyFilter>) {
      throw FileError{
          FileError::Reason::unknown_format,
          "the file holds a filter of kind " + std::to_string(kind) + ", which this release does not know"};
    } else {
      if (kind != index + 1) return unpack_kind<index + 1>(kind);
      AnyFilter filter = unpack(Tag<std::variant_alternative_t<index, AnyFilter>>{});
      if (!numbers_.empty() || !arrays_.empty()) refuse_damage("its header lists more than its filter has");
      return filter;
    }
  }

 private:
  template <typename Filter>
  using Tag = std::type_identity<Filter>;

  template <typename Item>
  static Item take(std::span<const Item>& items) {
    if (items.empty()) refuse_damage("its header lists less than its filter needs");
    return std::exchange(items, items.subspan(1)).front();
  }
  template <typename Number = std::uint64_t>
  Number number() {
    const std::uint64_t value = take(numbers_);
    if (value > std::uint64_t{std::numeric_limits<Number>::max()})
      refuse_damage("a number in its header is out of range");
    return static_cast<Number>(value);
  }
  double real() { return std::bit_cast<double>(number()); }
  Words array() { return {take(arrays_), owner_}; }
  Shape shape() { return {number(), number<unsigned>(), key_}; }

  BloomFilter unpack(Tag<BloomFilter>) { return {shape(), array()}; }
  CountingFilter unpack(Tag<CountingFilter>) { return {shape(), array()}; }
  Mcbf unpack(Tag<Mcbf>) { return {{number(), number<unsigned>()}, key_, array()}; }
  MergeCbf unpack(Tag<MergeCbf>) { return {shape(), number<unsigned>(), array(), array()}; }

  ScalableFilter unpack(Tag<ScalableFilter>) {
    const Growth growth{number(), number(), number<unsigned>(), number<bool>(), real()};
    const bool combination = number<bool>();
    std::vector<ScalableFilter::Layer> layers;
    while (!numbers_.empty()) layers.push_back({number(), number(), array()});
    return {growth, key_, std::move(layers), combination};
  }
  BasketFilter unpack(Tag<BasketFilter>) {
    const std::uint64_t positions = number();
    std::vector<Basket> baskets;
    while (!numbers_.empty()) {
      baskets.push_back({{}, number(), real(), number<unsigned>()});
      for (auto left = number(); left > 0; --left)
        baskets.back().name += static_cast<char>(number<std::uint8_t>());
    }
    return {std::move(baskets), positions, key_, array()};
  }
  CombinedFilter unpack(Tag<CombinedFilter>) {
    BloomFilter records = unpack(Tag<BloomFilter>{});
    std::vector<BloomFilter> attributes;
    while (!numbers_.empty()) attributes.push_back(unpack(Tag<BloomFilter>{}));
    return {std::move(attributes), std::move(records)};
  }
  RemovableFilter unpack(Tag<RemovableFilter>) {
    RemovableFilter filter{real(), unpack(Tag<Mcbf>{}), array()};
    const auto marks = filter.marks().view();
    if (verify_ == Verify::everything &&
        std::ranges::adjacent_find(marks, std::greater_equal{}) != marks.end()) {
      refuse_damage("its marks are out of order");
    }
    return filter;
  }
  template <typename Filter>
  Merged<Filter> unpack(Tag<Merged<Filter>>) {
    return Merged<Filter>{unpack(Tag<Filter>{})};
  }

  Key key_;
  std::span<const std::uint64_t> numbers_;
  std::span<const std::span<std::uint64_t>> arrays_;
  std::shared_ptr<void> owner_;
  Verify verify_;
};

}  // namespace

std::string_view kind_name(FilterRef filter) { return kind_names.at(filter.pointer.index()); }

void write(FilterRef filter, const std::function<void(std::string_view)>& sink) {
  std::visit(
      [&](const auto* one) {
        Packer packer{{filter.pointer.index() + 1, one->key()}};
        packer.pack(*one);
        packer.container.write(sink);
      },
      filter.pointer);
}

std::string to_bytes(FilterRef filter) {
  std::string bytes;
  write(filter, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

AnyFilter adopt_file(std::span<char> file, const std::shared_ptr<void>& owner, Verify verify) {
  const Container container = Container::read(file, verify);
  try {
    return Unpacker{container, owner, verify}.unpack_kind(container.kind);
  } catch (const std::invalid_argument& nonsense) {
    refuse_damage(nonsense.what());
  }
}

AnyFilter from_bytes(std::string_view bytes) {
  const auto copy = std::make_shared<Words>(words_for(8 * bytes.size()));
  const std::span file{reinterpret_cast<char*>(copy->data()), bytes.size()};
  std::ranges::copy(bytes, file.begin());
  return adopt_file(file, copy, Verify::everything);
}

}  // namespace soden::filter
