#include "daemon/tables/outline.hpp"

#include <algorithm>

#include "daemon/tables/cells.hpp"
#include "daemon/tables/formats/open.hpp"
#include "daemon/tables/survey.hpp"

namespace soden {
namespace {

void keep_first_rows(std::span<const tables::Record> records, std::uint64_t first_line, Outline& outline) {
  constexpr std::size_t rows_in_outline = 6;
  outline.rows.clear();
  for (const tables::Record& record : records) {
    if (outline.rows.size() == rows_in_outline) return;
    if (record.line >= first_line && std::ranges::any_of(record.cells, tables::is_filled))
      outline.rows.emplace_back(record.cells.begin(), record.cells.end());
  }
}

bool is_about_the_file(const Error& error) {
  return error.code() == "ambiguous_file" || error.code() == "invalid_file" ||
         error.code() == "invalid_option";
}

}  // namespace

Outline outline_of(ByteSource source, FileOptions options) {
  Outline outline;
  options.on_sheet = [&](const std::string& name) { outline.sheets.push_back(name); };
  try {
    const tables::Settings settings{options};
    const auto records = tables::open_records(std::move(source), settings);
    tables::Sample sample;
    sample.fill(*records);
    keep_first_rows(sample.records(), 0, outline);
    const tables::Plan plan = tables::survey(sample.records(), records->format(), settings);
    keep_first_rows(sample.records(), plan.first_line, outline);
    outline.layout = plan.layout;
    tables::require_columns(plan.layout, options.content);
  } catch (const Error& error) {
    if (!is_about_the_file(error)) throw;
    outline.problem = error;
  }
  return outline;
}

}  // namespace soden
