#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/cli/filter/arguments.hpp"
#include "daemon/cli/filter/change.hpp"
#include "daemon/cli/filter/describe.hpp"
#include "daemon/cli/filter/entries.hpp"
#include "daemon/cli/filter/files.hpp"
#include "daemon/cli/filter/values.hpp"
#include "daemon/cli/terminal.hpp"
#include "filter/sizing.hpp"

namespace soden::filter_command {
namespace {

using namespace filter;

struct Built {
  AnyFilter filter;
  std::uint64_t read = 0;
};

Built built_by_adding(const FilterArguments& options, AnyFilter empty) {
  const std::uint64_t read = add_lines(options, empty);
  return {std::move(empty), read};
}

/// The hashes depend on every basket's size, so the marks wait in memory until all are read.
Built built_with_baskets(const FilterArguments& options, std::optional<std::uint64_t> items, double rate,
                         Key key) {
  std::vector<Basket> baskets = baskets_option(options);
  std::vector<std::vector<std::uint64_t>> marks(baskets.size());
  const std::uint64_t read = read_entries(options, {key, baskets}, [&](const EntryBatch& batch) {
    for (std::size_t i = 0; i < batch.marks.size(); ++i) marks[batch.baskets[i]].push_back(batch.marks[i]);
  });
  std::uint64_t total = 0;
  for (auto& some : marks) {
    std::ranges::sort(some);
    some.erase(std::unique(some.begin(), some.end()), some.end());
    total += some.size();
  }
  // Entries still to come are expected in the same proportions.
  const std::uint64_t room = items.value_or(total);
  for (std::size_t i = 0; i < baskets.size(); ++i) {
    const double share = total == 0 ? 1 / static_cast<double>(baskets.size())
                                    : static_cast<double>(marks[i].size()) / static_cast<double>(total);
    baskets[i].items = std::max(std::llround(share * static_cast<double>(room)), 1LL);
  }
  const std::uint64_t positions = shape_for(room, rate).positions;
  BasketFilter filled{with_best_hashes(baskets, positions), positions, key};
  for (std::size_t i = 0; i < baskets.size(); ++i) {
    for (const std::uint64_t mark : marks[i]) filled.add(i, mark);
  }
  return {std::move(filled), read};
}

/// Those that only `--kind` makes.
AnyFilter empty_of_kind(const FilterArguments& options, std::uint64_t items, double rate, Key key) {
  constexpr unsigned max_attributes = 64;
  if (options.kind == "mcbf") return Mcbf{geometry_for(items, rate), key};
  const Shape shape = shape_for(items, rate, key);
  if (options.kind == "counting") return CountingFilter{shape};
  if (options.kind == "mergecbf")
    return MergeCbf{shape,
                    small_number_option("--arrays", options.arrays.value_or("16"), MergeCbf::max_arrays)};
  return CombinedFilter{small_number_option("--attributes", options.attributes.value(), max_attributes),
                        shape};
}

void require_options_of_kind(const FilterArguments& options) {
  const auto require = [](bool holds, const std::string& cause, const char* remedy) {
    if (!holds) throw Error{"invalid_option", cause, remedy};
  };
  require(!options.arrays || options.kind == "mergecbf", "--arrays is for a mergeCBF", "add --kind mergecbf");
  require(options.attributes.has_value() == (options.kind == "combined"),
          "--attributes and --kind combined go together", "give both, as in --kind combined --attributes 2");
  if (options.kind.empty()) return;
  constexpr std::array<std::string_view, 4> kinds{"counting", "mcbf", "mergecbf", "combined"};
  require(std::ranges::count(kinds, options.kind) > 0, "--kind is not counting, mcbf, mergecbf or combined",
          "the other kinds are chosen by --items, --removable and --cost");
  require(!options.removable && options.costs.empty(), "--removable and --cost choose a kind of their own",
          "drop them, or --kind");
  require(options.items.has_value(), fmt::format("a filter of kind {} needs its size", options.kind),
          "add --items N");
}

Built built_as_asked(const FilterArguments& options) {
  const auto items = items_option(options);
  const double rate = rate_option(options);
  const Key key = key_option(options);
  require_options_of_kind(options);
  if (!options.kind.empty())
    return built_by_adding(options, empty_of_kind(options, items.value(), rate, key));
  if (options.removable && !options.costs.empty()) {
    throw Error{"invalid_option", "a basket filter cannot be removable", "drop --cost or --removable"};
  }
  if (!options.costs.empty()) return built_with_baskets(options, items, rate, key);
  if (options.removable) return built_by_adding(options, RemovableFilter{rate, items.value_or(0), key});
  if (items) return built_by_adding(options, BloomFilter{shape_for(*items, rate, key)});
  return built_by_adding(options, ScalableFilter{growth_for(rate), key});
}

int plan(const Arguments& arguments) {
  const std::uint64_t items = items_option(filter_arguments).value();
  const double rate = rate_option(filter_arguments);
  const Shape classic = shape_for(items, rate);
  const Growth growth = growth_for(rate);
  const std::uint64_t classic_bytes = (classic.positions + 7) / 8;

  Json result{{"items", items},
              {"fpr", rate},
              {"bits", classic.positions},
              {"hashes", classic.hashes},
              {"bytes", classic_bytes}};
  std::vector<std::vector<std::string>> rows{{"KIND", "BITS", "HASHES", "SIZE", "BITS/ENTRY", "FOR"}};
  const auto show = [&](const char* kind, std::uint64_t bits, unsigned hashes, std::uint64_t bytes,
                        const char* use) {
    result["kinds"][kind] = {{"bits", bits}, {"hashes", hashes}, {"bytes", bytes}};
    rows.push_back({kind, grouped(bits), grouped(hashes), size_text(bytes),
                    fmt::format("{:.1f}", 8 * static_cast<double>(bytes) / static_cast<double>(items)), use});
  };
  show("classic", classic.positions, classic.hashes, classic_bytes, "a known size: build --items");
  show("scalable", 8 * growth.bytes_for(items), growth.hashes, growth.bytes_for(items),
       "an unknown size: build");
  show("counting", classic.positions, classic.hashes, 4 * classic_bytes, "counters: build --kind counting");
  show("mergecbf", classic.positions, classic.hashes, 17 * classic_bytes,
       "the original: build --kind mergecbf");
  try {
    const Geometry blocked = geometry_for(items, rate);
    const std::uint64_t bytes = 5 * blocked.positions() / 8;
    show("mcbf", blocked.positions(), blocked.probes, bytes, "the fastest queries: build --kind mcbf");
    show("removable", blocked.positions(), blocked.probes, bytes + 8 * items,
         "safe removal: build --removable");
  } catch (const std::invalid_argument& too_large) {
    note(arguments, fmt::format("mcbf and removable: {}", too_large.what()));
  }
  print_result(arguments, result, tabulated(rows));
  return 0;
}

int build(const Arguments& arguments) {
  const FilterWriter writer{filter_arguments.out};
  const Built built = built_as_asked(filter_arguments);
  if (built.read == 0 && writer.replaces() && !arguments.yes) {
    throw Error{"empty_input",
                fmt::format("there are no entries, so {} was left as it is", filter_arguments.out),
                "check the export, or pass --yes to empty the filter"};
  }
  writer.save(built.filter);
  report_saved(arguments, built.filter, filter_arguments.out, "Read " + entries_text(built.read),
               {{"read", built.read}});
  return 0;
}

const Command filter_plan{
    Heading::filters, "filter plan", "Say how large each kind of filter would be", with_remedies<plan>,
    [](Syntax syntax) {
      with_rate(syntax.option("--items", "N", filter_arguments.items, "How many entries").required());
    }};
const Command filter_build{
    Heading::filters, "filter build", "Make a filter of lines", with_remedies<build>, [](Syntax syntax) {
      with_rate(reading_lines(writing(syntax)))
          .option("--items", "N", filter_arguments.items,
                  "How many entries to make room for; without it the filter is scalable")
          .option("--kind", "counting|mcbf|mergecbf|combined", filter_arguments.kind,
                  "Make one of these; it needs --items")
          .option("--arrays", "N", filter_arguments.arrays, "How many bit arrays a mergeCBF has (default 16)")
          .option("--attributes", "N", filter_arguments.attributes,
                  "How many cells each line of a combined filter has")
          .flag("--removable", filter_arguments.removable,
                "Keep each entry's hash too, so that `remove` is safe")
          .repeated("--cost", "BASKET=COST", filter_arguments.costs,
                    "What a basket's false positives cost; lines are BASKET,ENTRY")
          .option("--key", "TEXT", filter_arguments.key, "Vary the hashes; it is no secret");
    }};

}  // namespace
}  // namespace soden::filter_command
