#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct z_stream_s;

namespace soden::tables {

/// One file of a zip archive, packed as it is written, so that only its packed bytes are ever held.
class ZipPart {
 public:
  explicit ZipPart(std::string name, std::string_view start = {});
  ZipPart(ZipPart&&) noexcept = default;
  ZipPart& operator=(ZipPart&&) noexcept = default;
  ~ZipPart();

  void write(std::string_view bytes);

 private:
  friend std::string zip_of_parts(std::vector<ZipPart> parts);
  struct Source;

  void pack(std::string_view bytes, int flush);

  std::string name_;
  std::unique_ptr<z_stream_s> stream_;
  std::string packed_;
  std::uint64_t size_ = 0;
  std::uint32_t checksum_ = 0;
};

/// The archive, made in memory.
[[nodiscard]] std::string zip_of_parts(std::vector<ZipPart> parts);

}  // namespace soden::tables
