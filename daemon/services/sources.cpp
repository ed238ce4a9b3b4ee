#include "daemon/services/sources.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/remarks.hpp"
#include "daemon/identifiers/text.hpp"

namespace soden::service {
namespace {

constexpr std::size_t samples_per_column = 3;
constexpr std::size_t cells_sampled = 200;

bool is_continuation_byte(char byte) { return (byte & 0xc0) == 0x80; }

/// Keeps the first three and the last two characters of what could be an identifier or a name, and the start
/// of any other text.
std::string masked_sample(std::string_view cell, Field field, bool is_common) {
  constexpr std::size_t max_characters = 24;
  const bool is_term = field == Field::category || field == Field::listed || field == Field::expires;
  const bool is_identifier = field != Field::ignore && field <= Field::device;
  const bool hides =
      is_identifier || (!is_term && (!is_common || std::ranges::count_if(cell, is_digit) >= 7 ||
                                     cell.find('@') != std::string_view::npos));
  const std::size_t length = cell.size() - std::ranges::count_if(cell, is_continuation_byte);
  const std::size_t shown_first = std::min<std::size_t>(3, length / 3);
  std::string sample;
  std::size_t characters = 0;
  for (const char byte : cell) {
    if (!is_continuation_byte(byte) && ++characters > max_characters) return sample + "...";
    const bool is_shown = !hides || characters <= shown_first || (length >= 8 && characters + 2 > length);
    if (is_shown) sample += byte;
    if (!is_shown && !is_continuation_byte(byte)) sample += '*';
  }
  return sample;
}

risk::Source::Pairs columns_of(const Layout& layout) {
  risk::Source::Pairs columns;
  for (const Column& column : layout.columns)
    columns.emplace_back(trimmed(column.header), name_of(column.field));
  return columns;
}

}  // namespace

SourcePreview preview_source(const Node& node, FileIntake& file) {
  node.require_writable();
  const auto state = node.sync_state();
  SourcePreview preview;
  std::map<std::size_t, std::map<std::string, std::size_t>> seen;
  const auto take = [&](const Row& row) {
    ++preview.people;
    for (const Identifier& identifier : row.person)
      ++preview.identifiers[std::string{name_of(identifier.kind)}];
    if (row.category) ++preview.categories[state->categories.at(*row.category)];
    const auto& columns = file.layout().columns;
    preview.columns.resize(columns.size());
    for (std::size_t index = 0; index < std::min(row.cells.size(), columns.size()); ++index) {
      const std::string_view cell = trimmed(row.cells[index]);
      if (!cell.empty() && ++preview.columns[index].filled <= cells_sampled) ++seen[index][std::string{cell}];
    }
  };
  // The file's report counts what is taken back.
  file.read(take, {}, [](const Person&) {});
  preview.columns.resize(file.layout().columns.size());
  for (auto& [index, counts] : seen) {
    while (!counts.empty() && preview.columns[index].samples.size() < samples_per_column) {
      const auto commonest = counts.extract(
          std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; }));
      // What three rows share is a word such as a status, and nobody's name.
      preview.columns[index].samples.push_back(
          masked_sample(commonest.key(), file.layout().columns[index].field, commonest.mapped() >= 3));
    }
  }
  return preview;
}

risk::Source save_source(Node& node, risk::Source source, FileIntake& file, const risk::Actor& actor) {
  for (const auto& [name, value] : file.options().choices) {
    if (!seems_to_name_someone(value)) continue;
    throw Error{
        "bad_request",
        fmt::format(
            "`{}` has what looks like a phone number, an ID or an email address, which a node must not store",
            name),
        "leave those rows out of the export, or withdraw them with `soden remove`"};
  }
  source.choices.assign(file.options().choices.begin(), file.options().choices.end());
  source.columns = columns_of(file.layout());
  source.saved = node.now();
  const auto config = node.decision_config();
  const auto write = [&](Transaction& store) {
    const auto all = risk::load_sources(store, config->vault());
    if (const auto earlier = all.find(source.name); earlier != all.end()) {
      std::tie(source.last_import, source.imports) =
          std::tie(earlier->second.last_import, earlier->second.imports);
    } else if (all.size() == max_sources) {
      throw Error{"limit_exceeded", fmt::format("a node can have {} sources", max_sources), "remove one"};
    } else if (store.get(table::sources, risk::id_of_source(source.name))) {
      throw Error{"already_exists", "that name cannot be told from another source's", "use another"};
    }
    risk::save_source(store, config->vault(), source);
  };
  const risk::Guards& guards = source.guards;
  node.run([&](Role& role) {
    role.recorder().record(
        {actor,
         "source_save",
         {{"name", source.name},
          {"guards", fmt::format("growth {}%, removal {}%, rejected {}%", guards.max_growth,
                                 guards.max_removal, guards.max_rejected)}}},
        write);
  });
  return source;
}

void remove_source(Node& node, const std::string& name, const risk::Actor& actor) {
  (void)source_named(node, name);
  const std::lock_guard turn{node.bulk_turn};
  for (std::optional<Mark> next = 0; next;) {
    node.run([&](Role& role) {
      role.core().edit([&](Editor& editor) { next = editor.pass_on_holds(risk::id_of_source(name), *next); });
    });
  }
  node.run([&](Role& role) {
    role.recorder().record({actor, "source_remove", {{"name", name}}}, [&](Transaction& store) {
      store.erase(table::sources, risk::id_of_source(name));
    });
  });
}

std::map<std::string, risk::Source> sources(const Node& node) {
  node.require_own_node();
  return risk::load_sources(*node.store().read(), node.decision_config()->vault());
}

risk::Source source_named(const Node& node, const std::string& name) {
  auto source = sources(node).extract(name);
  if (source.empty())
    throw Error{"unknown_source", "no source has that name",
                "see `soden source list`, or save it with `soden source save`"};
  return std::move(source.mapped());
}

IntakeOptions intake_of(const risk::Source& source, IntakeOptions options) {
  if (!options.choices.empty()) {
    throw Error{"bad_request",
                fmt::format("a source is read as it was saved, so `{}` cannot be given",
                            options.choices.begin()->first),
                "leave it out, or save the source again with it"};
  }
  options.choices.insert(source.choices.begin(), source.choices.end());
  options.skip_invalid = true;
  return options;
}

void require_same_columns(const risk::Source& source, const Layout& layout) {
  const risk::Source::Pairs columns = columns_of(layout);
  const auto [now, saved] = std::ranges::mismatch(columns, source.columns);
  if (now == columns.end() && saved == source.columns.end()) return;
  const auto shown = [](const risk::Source::Pairs& all, auto column) {
    return column == all.end() ? "missing" : fmt::format("\"{}\", read as {}", column->first, column->second);
  };
  throw Error{
      "source_changed",
      phrase("columns_changed",
             "the header is not the one saved for {}: column {} was {}, and is {}, so nothing was changed",
             source.name, now - columns.begin() + 1, shown(source.columns, saved), shown(columns, now)),
      "correct the export, or look at it and run `soden source save` again"};
}

}  // namespace soden::service
