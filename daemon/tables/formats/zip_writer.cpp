#include "daemon/tables/formats/zip_writer.hpp"

#include <array>
#include <new>

#include <zip.h>
#include <zlib.h>

namespace soden::tables {

/// Hands libzip a part that is packed already.
struct ZipPart::Source {
  const ZipPart& part;
  std::size_t position = 0;

  static zip_int64_t serve(void* state, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& [whole, read] = *static_cast<Source*>(state);
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_OPEN) read = 0;
    if (command == ZIP_SOURCE_READ) {
      const std::size_t count = whole.packed_.copy(static_cast<char*>(data), size, read);
      read += count;
      return static_cast<zip_int64_t>(count);
    }
    if (command != ZIP_SOURCE_STAT) return 0;
    auto& facts = *static_cast<zip_stat_t*>(data);
    zip_stat_init(&facts);
    facts.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
    facts.size = whole.size_;
    facts.comp_size = whole.packed_.size();
    facts.comp_method = ZIP_CM_DEFLATE;
    facts.crc = whole.checksum_;
    return sizeof(facts);
  }
};

ZipPart::ZipPart(std::string name, std::string_view start)
    : name_{std::move(name)}, stream_{std::make_unique<z_stream>()} {
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc{};
  write(start);
}

ZipPart::~ZipPart() {
  if (stream_) deflateEnd(stream_.get());
}

void ZipPart::write(std::string_view bytes) {
  if (bytes.empty()) return;
  size_ += bytes.size();
  checksum_ = static_cast<std::uint32_t>(
      crc32_z(checksum_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  pack(bytes, Z_NO_FLUSH);
}

void ZipPart::pack(std::string_view bytes, int flush) {
  stream_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream_->avail_in = static_cast<uInt>(bytes.size());
  std::array<char, 4096> block{};
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(block.data());
    stream_->avail_out = static_cast<uInt>(block.size());
    deflate(stream_.get(), flush);
    packed_.append(block.data(), block.size() - stream_->avail_out);
  } while (stream_->avail_out == 0);
}

// In memory, libzip fails only for lack of it.
std::string zip_of_parts(std::vector<ZipPart> parts) {
  const auto require = [](bool has_worked) {
    if (!has_worked) throw std::bad_alloc{};
  };
  std::vector<ZipPart::Source> sources;
  sources.reserve(parts.size());
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> buffer{
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free};
  require(buffer != nullptr);
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive{
      zip_open_from_source(buffer.get(), ZIP_TRUNCATE, nullptr), zip_discard};
  require(archive != nullptr);
  zip_source_keep(buffer.get());  // The archive frees it too.
  for (ZipPart& part : parts) {
    part.pack({}, Z_FINISH);
    sources.push_back({part});
    zip_source_t* source = zip_source_function(archive.get(), ZipPart::Source::serve, &sources.back());
    require(source != nullptr && zip_file_add(archive.get(), part.name_.c_str(), source, 0) >= 0);
  }
  require(zip_close(archive.get()) == 0);
  std::ignore = archive.release();

  zip_stat_t facts;
  require(zip_source_stat(buffer.get(), &facts) == 0 && zip_source_open(buffer.get()) == 0);
  std::string bytes(facts.size, '\0');
  require(zip_source_read(buffer.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  zip_source_close(buffer.get());
  return bytes;
}

}  // namespace soden::tables
