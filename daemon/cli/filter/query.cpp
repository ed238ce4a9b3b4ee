#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "daemon/cli/filter/arguments.hpp"
#include "daemon/cli/filter/entries.hpp"
#include "daemon/cli/filter/files.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::filter_command {
namespace {

void answer_batch(const filter::AnyFilter& any, const EntryBatch& batch, std::span<bool> answers) {
  std::visit(
      [&]<typename Filter>(const Filter& one) {
        if constexpr (std::is_same_v<Filter, filter::CombinedFilter>) {
          const std::size_t width = one.attributes().size();
          for (std::size_t i = 0; i < answers.size(); ++i)
            answers[i] = one.may_contain({&batch.marks[i * width], width});
        } else if constexpr (std::is_same_v<Filter, filter::BasketFilter>) {
          for (std::size_t i = 0; i < answers.size(); ++i)
            answers[i] = one.may_contain(batch.baskets[i], batch.marks[i]);
        } else if constexpr (requires { unwrapped(one).may_contain(batch.marks, answers); }) {
          unwrapped(one).may_contain(batch.marks, answers);
        } else {
          for (std::size_t i = 0; i < answers.size(); ++i) answers[i] = one.may_contain(batch.marks[i]);
        }
      },
      any);
}

/// Prints the chosen lines as they come, since there may be a billion, and then the counts.
class QueryOutput {
 public:
  explicit QueryOutput(const Arguments& arguments) : arguments_{arguments} {}

  void take(std::string_view lines, std::span<const bool> answers) {
    queried_ += answers.size();
    found_ += std::ranges::count(answers, true);
    if (filter_arguments.count) return;
    std::string text;
    for (const bool answer : answers) {
      const std::string_view line = lines.substr(0, lines.find('\n'));
      lines.remove_prefix(line.size() + 1);
      if (answer == filter_arguments.absent) continue;
      if (arguments_.json) {
        text += std::exchange(started_, true) ? "," : json_start;
        text += dump(line);
      } else {
        text.append(line) += '\n';
      }
    }
    print_data(text);
  }

  void finish() const {
    const std::uint64_t absent = queried_ - found_;
    const Json counts{{"queried", queried_}, {"found", found_}, {"absent", absent}};
    if (filter_arguments.count) {
      print_result(arguments_, counts, std::to_string(filter_arguments.absent ? absent : found_));
    } else if (arguments_.json) {
      print(fmt::format("{}],{}\n", started_ ? "" : json_start, dump(counts).substr(1)));
    }
  }

 private:
  static constexpr const char* json_start = R"({"lines":[)";

  const Arguments& arguments_;
  bool started_ = false;
  std::uint64_t queried_ = 0;
  std::uint64_t found_ = 0;
};

int query(const Arguments& arguments) {
  const FilterArguments& options = filter_arguments;
  const filter::AnyFilter any =
      filter::open(options.path, options.no_verify ? filter::Verify::header : filter::Verify::everything);
  EntryFormat format{std::visit([](const auto& one) { return one.key(); }, any), {}, !options.count};
  if (const auto* with_baskets = std::get_if<filter::BasketFilter>(&any))
    format.baskets = with_baskets->baskets();
  if (const auto* combined = std::get_if<filter::CombinedFilter>(&any))
    format.attributes = combined->attributes().size();

  QueryOutput output{arguments};
  std::array<bool, EntryBatch::max_size> room{};
  read_entries(options, format, [&](const EntryBatch& batch) {
    const auto answers =
        std::span{room}.first(batch.marks.size() / std::max<std::size_t>(format.attributes, 1));
    answer_batch(any, batch, answers);
    output.take(batch.lines, answers);
  });
  output.finish();
  return 0;
}

const Command filter_query{Heading::filters, "filter query", "Print the lines that may be in a filter",
                           with_remedies<query>, [](Syntax syntax) {
                             reading_lines(on_filter(syntax))
                                 .flag("--absent", filter_arguments.absent,
                                       "Print those that are surely not in it")
                                 .flag("--count", filter_arguments.count, "Print only how many")
                                 .flag("--no-verify", filter_arguments.no_verify,
                                       "Start at once, without checking the whole file for damage");
                           }};

}  // namespace
}  // namespace soden::filter_command
