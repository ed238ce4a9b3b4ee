#include "daemon/cli/filter/commands.hpp"
#include "daemon/cli/syntax.hpp"

namespace soden {
namespace {

template <int (*command)(const Arguments&)>
int with_remedies(const Arguments& arguments) {
  try {
    return command(arguments);
  } catch (const std::exception&) {
    filter_command::rethrow_with_remedy();
  }
}

void declare_filter_commands(const Commands& declare) {
  using namespace filter_command;
  FilterArguments& a = declare.arguments.filter;
  const auto on_filter = [&](Syntax syntax) {
    return syntax.option("FILTER", "", a.path, "A filter file").required();
  };
  const auto writing = [&](Syntax syntax) {
    return syntax.option("-o,--out", "FILTER", a.out, "The filter file to write").required();
  };
  const auto reading_lines = [&](Syntax syntax) {
    return syntax.option("FILE", "", a.files, "Files with an entry a line (default: -, standard input)")
        .repeated("--entry", "TEXT", a.entries, "An entry, as a line would give it; may repeat")
        .option("--encoding", "NAME", a.encoding, "Such as windows-1258 (default UTF-8)");
  };
  const auto combining = [&](Syntax syntax) {
    return on_filter(syntax)
        .option("OTHER", "", a.others, "Filters of the same kind, size and key")
        .required();
  };
  const std::string rate_help = "The false-positive rate (default 0.001)";

  declare("plan", with_remedies<plan>, "Say how large each kind of filter would be")
      .option("--items", "N", a.items, "How many entries")
      .required()
      .option("--fpr", "P", a.rate, rate_help);
  reading_lines(writing(declare("build", with_remedies<build>, "Make a filter of lines")))
      .option("--items", "N", a.items, "How many entries to make room for; without it the filter is scalable")
      .option("--fpr", "P", a.rate, rate_help)
      .flag("--removable", a.removable, "Keep each entry's hash too, so that `remove` is safe")
      .repeated("--cost", "BASKET=COST", a.costs,
                "What a basket's false positives cost; lines are BASKET,ENTRY")
      .option("--key", "TEXT", a.key, "Vary the hashes; it is no secret");
  reading_lines(on_filter(declare("query", with_remedies<query>, "Print the lines that may be in a filter")))
      .flag("--absent", a.absent, "Print those that are surely not in it")
      .flag("--count", a.count, "Print only how many")
      .flag("--no-verify", a.no_verify, "Start at once, without checking the whole file for damage");
  reading_lines(on_filter(declare("add", with_remedies<add>, "Add lines to a filter")));
  reading_lines(on_filter(
      declare("remove", with_remedies<filter_command::remove>, "Take lines out of a removable filter")));
  combining(writing(declare("merge", with_remedies<merge>, "Make a filter of what any of them holds")));
  combining(
      writing(declare("intersect", with_remedies<intersect>, "Make a filter of what all of them hold")));
  combining(declare("distance", with_remedies<distance>,
                    "Estimate what two filters share, and how far apart they are"));
  on_filter(declare("info", with_remedies<info>, "Check a filter file, and describe it"));
}

}  // namespace

void declare_filter(const Commands& declare) {
  CLI::App* app =
      declare.parent.add_subcommand("filter", "Build and use Bloom filters of lines; needs no node");
  declare_filter_commands({*app->group(declare.heading), declare.arguments, "Commands"});
}

}  // namespace soden
