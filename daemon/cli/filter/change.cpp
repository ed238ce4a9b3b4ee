#include "daemon/cli/filter/change.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/cli/filter/arguments.hpp"
#include "daemon/cli/filter/describe.hpp"
#include "daemon/cli/filter/entries.hpp"
#include "daemon/cli/filter/files.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::filter_command {

std::uint64_t add_lines(const FilterArguments& options, filter::AnyFilter& any) {
  return std::visit(
      [&]<typename Filter>(Filter& one) -> std::uint64_t {
        if constexpr (std::is_same_v<Filter, filter::CombinedFilter>) {
          const std::size_t width = one.attributes().size();
          return read_entries(options, {.key = one.key(), .attributes = width}, [&](const EntryBatch& batch) {
            for (std::size_t i = 0; i < batch.marks.size(); i += width) one.add({&batch.marks[i], width});
          });
        } else if constexpr (std::is_same_v<Filter, filter::RemovableFilter>) {
          std::vector<std::uint64_t> marks = read_marks(options, one.key());
          const std::uint64_t read = marks.size();
          one.add(std::move(marks));
          return read;
        } else if constexpr (std::is_same_v<Filter, filter::BasketFilter>) {
          return read_entries(options, {one.key(), one.baskets()}, [&](const EntryBatch& batch) {
            for (std::size_t i = 0; i < batch.marks.size(); ++i) one.add(batch.baskets[i], batch.marks[i]);
          });
        } else if constexpr (requires { one.add(std::span<const std::uint64_t>{}); }) {
          return read_entries(options, {one.key()}, [&](const EntryBatch& batch) { one.add(batch.marks); });
        } else {
          return read_entries(options, {one.key()}, [&](const EntryBatch& batch) {
            for (const std::uint64_t mark : batch.marks) one.add(mark);
          });
        }
      },
      any);
}

namespace {

int add(const Arguments& arguments) {
  const FilterArguments& options = filter_arguments;
  const FilterWriter writer{options.path};
  filter::AnyFilter any = filter::open(options.path);
  const std::uint64_t read = add_lines(options, any);
  writer.save(any);
  report_saved(arguments, any, options.path, "Read " + entries_text(read), {{"read", read}});
  return 0;
}

int remove(const Arguments& arguments) {
  const FilterArguments& options = filter_arguments;
  const FilterWriter writer{options.path};
  filter::AnyFilter any = filter::open(options.path);
  auto* const removable = std::get_if<filter::RemovableFilter>(&any);
  if (removable == nullptr) {
    throw Error{"not_removable",
                fmt::format("{} is a {} filter, in which removing one entry could erase others", options.path,
                            filter::kind_name(any)),
                "build it again without those lines, or with --removable"};
  }
  std::vector<std::uint64_t> marks = read_marks(options, removable->key());
  const std::uint64_t read = marks.size();
  const std::uint64_t removed = removable->remove(std::move(marks));
  if (removed > 0) writer.save(any);
  const std::string skipped =
      removed == read ? "" : fmt::format(", and skipped {} absent or repeated", grouped(read - removed));
  report_saved(arguments, any, options.path, "Removed " + entries_text(removed) + skipped,
               {{"read", read}, {"removed", removed}, {"skipped", read - removed}});
  return 0;
}

const Command filter_add{Heading::filters, "filter add", "Add lines to a filter", with_remedies<add>,
                         [](Syntax syntax) { reading_lines(on_filter(syntax)); }};
const Command filter_remove{Heading::filters, "filter remove", "Take lines out of a removable filter",
                            with_remedies<remove>, [](Syntax syntax) { reading_lines(on_filter(syntax)); }};

}  // namespace
}  // namespace soden::filter_command
