#include "daemon/store/block_directory.hpp"

#include "daemon/store/interpolation.hpp"

namespace soden {
namespace {

constexpr std::size_t least_lookups = 256;
/// So many blocks are listed in the time of one search of the tree.
constexpr std::size_t blocks_per_lookup = 16;

}  // namespace

BlockDirectory::BlockDirectory(Snapshot& beneath, Table blocks) {
  beneath.scan(blocks, 0, UINT64_MAX, [&](std::uint64_t key, ByteView value) {
    keys_.push_back(key);
    values_.push_back(value);
    return true;
  });
  keys_.shrink_to_fit();
  values_.shrink_to_fit();
}

std::optional<Snapshot::Row> BlockDirectory::seek(std::uint64_t key) const {
  const std::size_t index =
      lower_bound_near(filter::below(key, size()), size(), key, [this](std::size_t at) { return keys_[at]; });
  if (index == size()) return std::nullopt;
  return Snapshot::Row{keys_[index], values_[index]};
}

std::shared_ptr<const BlockDirectory> BlockDirectories::find(Snapshot& beneath, Table blocks,
                                                             std::size_t lookups) {
  const auto version = beneath.version_of(blocks);
  if (!version) return nullptr;
  std::unique_lock lock{mutex_};
  Entry& entry = entries_[blocks];
  if (*version < entry.version) return nullptr;
  if (*version > entry.version)
    entry = {.version = *version, .blocks_when_last_made = entry.blocks_when_last_made};
  if (entry.directory) return entry.directory;
  entry.lookups += lookups;
  if (entry.lookups < least_lookups + entry.blocks_when_last_made / blocks_per_lookup) return nullptr;
  entry.lookups = 0;
  lock.unlock();
  auto directory = std::make_shared<const BlockDirectory>(beneath, blocks);
  lock.lock();
  entry.blocks_when_last_made = directory->size();
  if (entry.version == *version) entry.directory = directory;
  return directory;
}

}  // namespace soden
