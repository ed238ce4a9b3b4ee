#include "daemon/tables/lines.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <fmt/core.h>
#include <iconv.h>
#include <simdjson.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/limits.hpp"
#include "daemon/tables/records.hpp"

namespace soden::tables {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t block_bytes = std::size_t{64} << 10;

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> byte_order_marks{{
    {"\xEF\xBB\xBF", "UTF-8"},
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
}};

}  // namespace

bool read_until(const ByteSource& source, std::string& out, std::size_t size) {
  std::size_t filled = out.size();
  out.resize(size);
  while (filled < size) {
    const std::size_t count = source(std::span{out}.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  out.resize(filled);
  return filled == size;
}

void Lines::CloseConverter::operator()(void* converter) const { iconv_close(converter); }

Lines::Lines(std::string start, ByteSource source, std::string encoding)
    : source_{std::move(source)},
      encoding_{encoding.empty() ? "UTF-8" : std::move(encoding)},
      raw_{std::move(start)} {
  for (const auto& [mark, name] : byte_order_marks) {
    if (!raw_.starts_with(mark)) continue;
    raw_.erase(0, mark.size());
    encoding_ = name;
    break;
  }
  for (char& c : encoding_) c = to_upper(c);
  utf8_ = encoding_ == "UTF-8";
  // A slash would pass iconv a flag such as //IGNORE, which drops bytes silently.
  const bool named =
      std::ranges::all_of(encoding_, [](char c) { return is_letter(c) || is_digit(c) || contains("-_", c); });
  iconv_t converter = named ? iconv_open("UTF-8", encoding_.c_str()) : nullptr;
  if (converter == nullptr || reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error{"invalid_option", phrase("unknown_encoding", "--encoding names no known encoding"),
                "give one that `iconv -l` lists, such as windows-1258 or utf-16le"};
  }
  converter_.reset(converter);
  decode();
}

void Lines::decode() {
  const std::size_t start = text_.size();
  if (utf8_ && simdjson::validate_utf8(raw_)) {
    text_ += raw_;
    raw_.clear();
  } else {
    text_.resize(start + 4 * raw_.size() + 16);
    char* in = raw_.data();
    char* out = text_.data() + start;
    std::size_t in_left = raw_.size();
    std::size_t out_left = text_.size() - start;
    // EINVAL is a character cut by the end of the block, which the next block completes.
    broken_ =
        iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && (errno != EINVAL || !source_);
    // Encodings with combining marks hold their last letter back.
    if (!source_) iconv(converter_.get(), nullptr, nullptr, &out, &out_left);
    text_.resize(text_.size() - out_left);
    raw_.erase(0, raw_.size() - in_left);
  }
  if (const std::size_t nul = text_.find('\0', start); nul != std::string::npos) {
    text_.resize(nul);
    broken_ = true;
  }
}

bool Lines::refill() {
  if (broken_ || !source_) return false;
  text_.erase(0, std::exchange(position_, 0));
  if (!read_until(source_, raw_, block_bytes)) source_ = nullptr;
  decode();
  return true;
}

Error Lines::not_text() const {
  return Error{
      "invalid_file",
      phrase("not_text", "line {} has a NUL or other bytes that are not {} text", number_ + 1, encoding_),
      "save the file as CSV UTF-8, or name its encoding, as in --encoding windows-1258 or "
      "--encoding utf-16le"};
}

std::string_view Lines::next_block() {
  while (ahead().empty() && refill()) {
  }
  const std::string_view block = ahead();
  if (block.empty() && broken_) throw not_text();
  position_ = text_.size();
  number_ += std::ranges::count(block, '\n');
  return block;
}

std::optional<std::string_view> Lines::next() {
  std::size_t length = 0;
  do {
    const std::string_view rest = ahead();
    while (length < rest.size() && rest[length] != '\n' && rest[length] != '\r') ++length;
    if (length > max_row_bytes) throw row_too_large(number_ + 1);
    if (length + 1 < rest.size()) break;  // The byte after a CR has to be in sight.
  } while (refill());

  const std::string_view rest = ahead();
  if (length == rest.size()) {
    if (broken_) throw not_text();
    if (rest.empty() || rest == "\x1a") return std::nullopt;  // DOS ends files with Ctrl-Z.
    unterminated_ = true;
  } else {
    position_ += rest[length] == '\r' && rest.substr(length + 1).starts_with('\n') ? 2 : 1;
  }
  position_ += length;
  ++number_;
  return rest.substr(0, length);
}

}  // namespace soden::tables
