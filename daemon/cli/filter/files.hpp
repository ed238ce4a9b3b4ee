#pragma once

#include <string>

#include "filter/file.hpp"
#include "keys/descriptor.hpp"
#include "keys/error.hpp"

namespace soden::filter_command {

/// The sole right to replace a filter file. Take it before reading the file, or two commands at once would
/// each save their own change and lose the other's. Readers need none.
class FilterWriter {
 public:
  /// Waits for any other writer. Throws Error if the file holds something other than a filter, which a slip
  /// of the hand must not destroy.
  explicit FilterWriter(std::string path);

  [[nodiscard]] bool replaces() const { return static_cast<bool>(locked_); }
  /// Ctrl-C waits until it is done, and so leaves no partial file.
  void save(const filter::AnyFilter& filter) const;

 private:
  std::string path_;
  FileDescriptor locked_;
};

/// That a command does not work on this kind of filter.
[[nodiscard]] Error unsupported(const std::string& action, const filter::AnyFilter& filter,
                                const std::string& remedy);

/// What a merge by maximum holds, or any other filter itself. Only for reading.
template <typename Filter>
const Filter& unwrapped(const Filter& filter) {
  return filter;
}
template <typename Filter>
const Filter& unwrapped(const filter::Merged<Filter>& merged) {
  return merged.unsafe_counters();
}

}  // namespace soden::filter_command
