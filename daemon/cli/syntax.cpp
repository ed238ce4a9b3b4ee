// Syntax, over CLI11.

#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "daemon/cli/command.hpp"
#include "daemon/tables/options.hpp"

namespace soden {

std::string option_named(std::string_view key) {
  std::string name = "--" + std::string{key};
  std::ranges::replace(name, '_', '-');
  return name;
}

bool Arguments::has(std::string_view name) const {
  return std::ranges::count(forwarded, name, &Forwarded::name) > 0;
}

std::optional<std::string> Arguments::value_of(std::string_view name) const {
  const auto found = std::ranges::find(forwarded, name, &Forwarded::name);
  return found == forwarded.end() ? std::nullopt : found->value;
}

Syntax Syntax::command(const std::string& name, const std::string& help, Run run) {
  CLI::App* app = app_.require_subcommand(0, 1)->add_subcommand(name, help)->group("Commands");
  app->footer("Every command also takes --dir DIR, --json and --yes.");
  // A subcommand's callback runs before its parent's.
  app->callback([&chosen = arguments_.command, run] { chosen = chosen != nullptr ? chosen : run; });
  return {*app, arguments_};
}

template <class Value>
Syntax& Syntax::option(const std::string& name, const std::string& type, Value& value,
                       const std::string& help) {
  if constexpr (std::is_same_v<Value, std::optional<std::string>>) {
    each(name, type, help, [&value](const std::string& given) { value = given; });
  } else {
    last_ = app_.add_option(name, value, help)->type_name(type);
  }
  return *this;
}
using Text = const std::string&;
template Syntax& Syntax::option(Text, Text, std::string&, Text);
template Syntax& Syntax::option(Text, Text, std::optional<std::string>&, Text);
template Syntax& Syntax::option(Text, Text, std::vector<std::string>&, Text);
template Syntax& Syntax::option(Text, Text, unsigned&, Text);

Syntax& Syntax::repeated(const std::string& name, const std::string& type, std::vector<std::string>& values,
                         const std::string& help) {
  each(name, type, help, [&values](const std::string& given) { values.push_back(given); }).last_->take_all();
  return *this;
}

Syntax& Syntax::flag(const std::string& name, bool& value, const std::string& help) {
  last_ = app_.add_flag(name, value, help);
  return *this;
}

Syntax& Syntax::required() {
  last_->required();
  return *this;
}

Syntax& Syntax::subject(const std::string& name, const std::string& help) {
  return optional_subject(name, help).required();
}

Syntax& Syntax::optional_subject(const std::string& name, const std::string& help) {
  return option(name, "", arguments_.subject, help);
}

Syntax& Syntax::optional_file(const std::string& name, const std::string& help) {
  return option(name, name == "FILE" ? "" : "FILE", arguments_.file, help);
}

Syntax& Syntax::forward(const std::string& key, const std::string& type, const std::string& help) {
  return each(option_named(key), type, help,
              [&all = arguments_.forwarded, key, is_for_file = is_for_file_](const std::string& value) {
                all.push_back({key, value, is_for_file});
              });
}

Syntax& Syntax::forward_flag(const std::string& key, const std::string& help) {
  last_ = app_.add_flag_callback(
      option_named(key),
      [&all = arguments_.forwarded, key, is_for_file = is_for_file_] {
        all.push_back({key, {}, is_for_file});
      },
      help);
  return *this;
}

Syntax& Syntax::with_file() {
  is_for_file_ = true;
  return *this;
}

Syntax& Syntax::identifiers() {
  const std::map<Kind, std::string> helps{{Kind::phone, "A phone number"},
                                          {Kind::national_id, "A national ID number"},
                                          {Kind::email, "An email address"},
                                          {Kind::bank_account, "BANKCODE:ACCOUNT"},
                                          {Kind::device, "A device's id"}};
  for (const Kind kind : all_kinds) {
    each(option_named(name_of(kind)), "TEXT", helps.at(kind),
         [&all = arguments_.identifiers, kind](const std::string& value) { all[kind].push_back(value); });
    last_->take_all()->group("Identifiers of one person (each may repeat)");
  }
  return *this;
}

Syntax& Syntax::waiting() {
  return forward_flag("wait", "Return when every member holds the change, or name those that do not")
      .forward("timeout", "TIME", "How long --wait waits (default 30s)");
}

Syntax& Syntax::freshness() {
  return forward("mode", "async|sync", "In sync mode, say unknown in place of clear while a lender is stale")
      .forward("epsilon", "TIME", "How old a lender's heartbeat may be, such as 30s or 5m")
      .forward("max_unasked", "N", "How many guarded lists may go unasked before clear becomes unknown")
      .forward("clock", "CLOCK", "Wait for this clock: the JSON of an earlier reply, or NAME=N,NAME=N")
      .forward("timeout", "TIME", "How long --clock waits (default 5s)");
}

Syntax& Syntax::reading() {
  const std::size_t first = app_.get_options().size();
  with_file();
  for (const ReadingOption& option : reading_options()) {
    const std::string name{option.name};
    const std::string help{option.help};
    option.type.empty() ? forward_flag(name, help) : forward(name, std::string{option.type}, help);
    if (option.may_repeat) last_->take_all();
  }
  return group_from(first, "Reading a file");
}

Syntax& Syntax::taking_rows() {
  const std::size_t first = app_.get_options().size();
  reading()
      .forward_flag("skip_invalid", "Go on without the rows that cannot be read")
      .option("--rejects", "FILE", arguments_.rejects, "Save those rows, with the reasons, as CSV");
  return group_from(first, "Reading a file");
}

Syntax& Syntax::uploading() {
  return taking_rows().forward_flag("dry_run", "Say what would change, and change nothing");
}

Syntax& Syntax::each(const std::string& name, const std::string& type, const std::string& help,
                     const std::function<void(const std::string&)>& take) {
  const auto take_each = [take](const CLI::results_t& values) {
    std::ranges::for_each(values, take);
    return true;
  };
  last_ = app_.add_option(name, CLI::callback_t{take_each}, help)->type_name(type);
  return *this;
}

Syntax& Syntax::group_from(std::size_t first, const std::string& heading) {
  const auto options = app_.get_options();
  for (std::size_t i = first; i < options.size(); ++i) options[i]->group(heading);
  return *this;
}

}  // namespace soden
