#pragma once

// Filters as files, which are the same on every machine. docs/filters.md gives the layout.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "filter/basket.hpp"
#include "filter/bloom.hpp"
#include "filter/combined.hpp"
#include "filter/counting.hpp"
#include "filter/mcbf.hpp"
#include "filter/merge_cbf.hpp"
#include "filter/removable.hpp"
#include "filter/scalable.hpp"

namespace soden::filter {

inline constexpr unsigned file_format = 1;
inline constexpr std::string_view file_magic = "\x89SODENF\n";

/// A file's kind is its place here, from 1, so new kinds go last.
template <template <typename...> typename List>
using EveryKind =
    List<BloomFilter, CountingFilter, Mcbf, MergeCbf, ScalableFilter, BasketFilter, CombinedFilter,
         RemovableFilter, Merged<CountingFilter>, Merged<Mcbf>, Merged<MergeCbf>>;
using AnyFilter = EveryKind<std::variant>;

/// Any filter, or an AnyFilter, as an argument that is not copied.
class FilterRef {
 public:
  template <typename... Filters>
  using Pointers = std::variant<const Filters*...>;

  template <typename Filter>
  FilterRef(const Filter& filter) : pointer{&filter} {}
  FilterRef(const AnyFilter& any) {
    std::visit([this](const auto& filter) { pointer = &filter; }, any);
  }

  EveryKind<Pointers> pointer;
};

/// Such as "classic", "scalable" or "merged-mcbf".
[[nodiscard]] std::string_view kind_name(FilterRef filter);

/// `what()` gives the reason in words, after the path if there is one.
class FileError : public std::runtime_error {
 public:
  enum class Reason { unreadable, unwritable, not_a_filter, unknown_format, damaged, other_kind };

  FileError(Reason reason, const std::string& message) : std::runtime_error{message}, reason_{reason} {}
  [[nodiscard]] Reason reason() const noexcept { return reason_; }

 private:
  Reason reason_;
};

enum class Verify {
  everything,  ///< Reads the whole file once.
  header,      ///< Takes no time. Damage to the arrays goes unseen and may give wrong answers, but is
               ///< memory-safe.
};

/// Replaces the file whole and durably, or throws FileError and leaves it as it was. A link is followed, and
/// permissions are kept. Whoever has the old file open, this filter included, goes on reading the old one.
void save(FilterRef filter, const std::filesystem::path& path);

/// Maps the file, so that pages load when needed and processes share them. The filter may be changed, which
/// does not change the file. While it lives, the file may be replaced, as `save` does, but not written over
/// in place. Throws FileError.
[[nodiscard]] AnyFilter open(const std::filesystem::path& path, Verify verify = Verify::everything);

/// The same for one kind. A merged filter does not open as the kind that it came from, which could remove.
template <typename Filter>
[[nodiscard]] Filter open_as(const std::filesystem::path& path, Verify verify = Verify::everything) {
  AnyFilter any = open(path, verify);
  if (auto* filter = std::get_if<Filter>(&any)) return std::move(*filter);
  throw FileError{FileError::Reason::other_kind,
                  path.string() + " holds another kind of filter: " + std::string{kind_name(any)}};
}

/// Hands the file's bytes to `sink`, in pieces.
void write(FilterRef filter, const std::function<void(std::string_view)>& sink);
[[nodiscard]] std::string to_bytes(FilterRef filter);
/// Safe on any input, and allocates little more than its size. Throws FileError.
[[nodiscard]] AnyFilter from_bytes(std::string_view bytes);

}  // namespace soden::filter
