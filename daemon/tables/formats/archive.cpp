#include "daemon/tables/formats/archive.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <fmt/format.h>
#include <zip.h>
#include <zlib.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/limits.hpp"
#include "daemon/tables/lines.hpp"
#include "daemon/tables/records.hpp"

namespace soden::tables {
namespace {

std::size_t most_unpacked_from(std::size_t packed) {
  return std::clamp(packed * max_expansion, small_unpacked_bytes, max_unpacked_bytes);
}

Error expands_too_far() {
  return Error{"too_large",
               fmt::format("the file unpacks to more than {} GiB, or to over {} times its size",
                           max_unpacked_bytes >> 30, max_expansion),
               "unpack it, or save it as CSV, which may be of any size"};
}

bool is_clutter(std::string_view name) {
  const std::string_view file = name.substr(name.find_last_of("/\\") + 1);
  return file.empty() || name.starts_with("__MACOSX") || file == ".DS_Store" || file == "Thumbs.db" ||
         file == "desktop.ini";
}

class Inflater {
 public:
  Inflater(std::string start, ByteSource rest) : rest_{std::move(rest)}, block_{std::move(start)} {
    constexpr int gzip_only = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc{};
    offer_block();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::size_t read(std::span<char> buffer) {
    const auto room = static_cast<uInt>(std::min(buffer.size(), max_row_bytes));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      if (stream_.avail_in == 0 && rest_) {
        block_.clear();
        if (!read_until(rest_, block_, std::size_t{64} << 10)) rest_ = nullptr;
        offer_block();
      }
      if (member_ended_) {
        if (stream_.avail_in == 0) return 0;
        inflateReset(&stream_);  // `cat a.gz b.gz` is one valid file.
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      member_ended_ = status == Z_STREAM_END;
      if (status != Z_OK && !member_ended_) throw damaged_file("it does not unpack to its checksum");
    }
    const std::size_t count = room - stream_.avail_out;
    if ((unpacked_ += count) > most_unpacked_from(offered_ - stream_.avail_in)) throw expands_too_far();
    return count;
  }

 private:
  void offer_block() {
    stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_in = static_cast<uInt>(block_.size());
    offered_ += block_.size();
  }

  ByteSource rest_;
  std::string block_;
  z_stream stream_{};
  std::size_t offered_ = 0;
  std::size_t unpacked_ = 0;
  bool member_ended_ = false;
};

}  // namespace

Archive::Archive(std::string bytes) : bytes_{std::move(bytes)} {
  zip_source_t* source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc{};
  archive_ = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive_ == nullptr) {
    zip_source_free(source);
    throw damaged_file("its table of contents is unreadable");
  }
}

Archive::~Archive() { zip_discard(archive_); }

std::int64_t Archive::locate(std::string_view name) const {
  std::string spelling{name};
  const zip_int64_t index = zip_name_locate(archive_, spelling.c_str(), ZIP_FL_NOCASE);
  if (index >= 0) return index;
  std::ranges::replace(spelling, '/', '\\');
  return zip_name_locate(archive_, spelling.c_str(), ZIP_FL_NOCASE);
}

ByteSource Archive::open(std::string_view name) {
  const std::int64_t index = locate(name);
  if (index < 0) throw damaged_file("a part is missing");
  return open_at(index, max_unpacked_bytes);
}

ByteSource Archive::open_only_file() {
  std::vector<std::uint64_t> files;
  const zip_int64_t entries = zip_get_num_entries(archive_, 0);
  for (zip_int64_t index = 0; index < entries; ++index) {
    const char* name = zip_get_name(archive_, index, 0);
    if (name == nullptr || !is_clutter(name)) files.push_back(index);
  }
  if (files.size() != 1) {
    throw Error{
        "invalid_file",
        phrase("zip_of_many", "the zip archive is no workbook, and holds {} files, not one", files.size()),
        "unpack it, and give the list alone"};
  }
  return open_at(files.front(), most_unpacked_from(bytes_.size()));
}

ByteSource Archive::open_at(std::uint64_t index, std::size_t limit) {
  zip_stat_t declared;
  if (zip_stat_index(archive_, index, 0, &declared) != 0) throw damaged_file("a part is missing");
  if (declared.encryption_method != ZIP_EM_NONE)
    throw Error{"invalid_file", phrase("has_password", "the zip archive has a password"),
                "unpack it, and give the list alone"};
  // This only makes the refusal quick. The size may be a lie, so the source counts too.
  if (declared.size > limit || declared.size + unpacked_ > limit) throw expands_too_far();

  zip_file_t* opened = zip_fopen_index(archive_, index, 0);
  if (opened == nullptr) throw damaged_file("a part is packed in an unknown way");
  const std::shared_ptr<zip_file_t> file{opened,
                                         [owner = shared_from_this()](zip_file_t* f) { zip_fclose(f); }};
  return [this, file, limit](std::span<char> buffer) {
    const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size());
    if (count < 0) throw damaged_file("a part does not unpack to its checksum");
    if ((unpacked_ += count) > limit) throw expands_too_far();
    return static_cast<std::size_t>(count);
  };
}

ByteSource gunzip(std::string start, ByteSource rest) {
  return [inflater = std::make_shared<Inflater>(std::move(start), std::move(rest))](std::span<char> buffer) {
    return inflater->read(buffer);
  };
}

}  // namespace soden::tables
