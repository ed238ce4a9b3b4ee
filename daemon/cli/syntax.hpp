#pragma once

// A thin layer over CLI11, for the files that declare commands.

#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "daemon/cli/arguments.hpp"

namespace soden {

/// "national_id" as "--national-id".
inline std::string option_named(std::string_view key) {
  std::string name = "--" + std::string{key};
  std::ranges::replace(name, '_', '-');
  return name;
}

/// Declares one command's arguments.
class Syntax {
 public:
  Syntax(CLI::App& app, Arguments& arguments) : app_{app}, arguments_{arguments} {}

  template <class Value>
  Syntax& option(const std::string& name, const std::string& type, Value& value, const std::string& help) {
    last_ = app_.add_option(name, value, help)->type_name(type);
    return *this;
  }
  Syntax& option(const std::string& name, const std::string& type, std::optional<std::string>& value,
                 const std::string& help) {
    return each(name, type, help, [&value](const std::string& given) { value = given; });
  }
  /// An option that may repeat, with one value each time.
  Syntax& repeated(const std::string& name, const std::string& type, std::vector<std::string>& values,
                   const std::string& help) {
    return each(name, type, help, [&values](const std::string& given) { values.push_back(given); })
        .repeatable();
  }
  Syntax& flag(const std::string& name, bool& value, const std::string& help) {
    last_ = app_.add_flag(name, value, help);
    return *this;
  }

  Syntax& required() {
    last_->required();
    return *this;
  }
  Syntax& repeatable() {
    last_->take_all();
    return *this;
  }
  Syntax& subject(const std::string& name, const std::string& help) {
    return option(name, "", arguments_.subject, help).required();
  }
  Syntax& file(const std::string& help) { return option("FILE", "", arguments_.file, help).required(); }

  Syntax& forward(const std::string& key, const std::string& type, const std::string& help) {
    return each(option_named(key), type, help,
                [&forwarded = arguments_.forwarded, key](const std::string& value) {
                  forwarded.emplace(key, value);
                });
  }
  Syntax& forward_flag(const std::string& key, const std::string& help) {
    app_.add_flag_callback(
        option_named(key), [&forwarded = arguments_.forwarded, key] { forwarded.emplace(key, "true"); },
        help);
    return *this;
  }

  Syntax& identifiers() {
    const std::map<Kind, std::string> helps{{Kind::phone, "A phone number"},
                                            {Kind::national_id, "A national ID number"},
                                            {Kind::email, "An email address"},
                                            {Kind::bank_account, "BANKCODE:ACCOUNT"},
                                            {Kind::device, "A device's id"}};
    for (const Kind kind : all_kinds) {
      each(option_named(name_of(kind)), "TEXT", helps.at(kind),
           [&all = arguments_.identifiers, kind](const std::string& value) { all[kind].push_back(value); });
      repeatable().last_->group("Identifiers of one person (each may repeat)");
    }
    return *this;
  }
  Syntax& waiting() {
    return forward_flag("wait", "Return when every member holds the change, or name those that do not")
        .forward("timeout", "TIME", "How long --wait waits (default 30s)");
  }
  Syntax& freshness() {
    return forward("mode", "async|sync",
                   "In sync mode, say unknown in place of clear while a lender is stale")
        .forward("epsilon", "TIME", "How old a lender's heartbeat may be, such as 30s or 5m")
        .forward("clock", "CLOCK", "Wait for this clock: the JSON of an earlier reply, or NAME=N,NAME=N")
        .forward("timeout", "TIME", "How long --clock waits (default 5s)");
  }
  Syntax& reading() {
    const std::size_t first = app_.get_options().size();
    forward("column", "FIELD=COLUMN", "Read this header, or position from 1, as FIELD; may repeat")
        .repeatable()
        .forward("encoding", "NAME", "Such as windows-1258 (default UTF-8)")
        .forward("sheet", "SHEET", "A workbook's sheet, by name or position")
        .forward("date_format", "dmy|mdy|ymd", "The order of a date's parts")
        .forward("separator", "CHAR", "What separates cells: one character, tab, or none");
    return group_from(first, "Reading a file");
  }
  Syntax& uploading() {
    return taking_rows().forward_flag("dry_run", "Say what would change, and change nothing");
  }
  Syntax& taking_rows() {
    const std::size_t first = app_.get_options().size();
    reading()
        .forward_flag("skip_invalid", "Go on without the rows that cannot be read")
        .option("--rejects", "FILE", arguments_.rejects, "Save those rows, with the reasons, as CSV");
    return group_from(first, "Reading a file");
  }

 private:
  Syntax& each(const std::string& name, const std::string& type, const std::string& help,
               const std::function<void(const std::string&)>& take) {
    const auto take_each = [take](const CLI::results_t& values) {
      std::ranges::for_each(values, take);
      return true;
    };
    last_ = app_.add_option(name, CLI::callback_t{take_each}, help)->type_name(type);
    return *this;
  }
  Syntax& group_from(std::size_t first, const std::string& heading) {
    const auto options = app_.get_options();
    for (std::size_t i = first; i < options.size(); ++i) options[i]->group(heading);
    return *this;
  }

  CLI::App& app_;
  Arguments& arguments_;
  CLI::Option* last_ = nullptr;
};

/// Declares commands under one heading of the help.
struct Commands {
  CLI::App& parent;
  Arguments& arguments;
  std::string heading;

  Syntax operator()(const std::string& name, int (*command)(const Arguments&),
                    const std::string& help) const {
    CLI::App* app = parent.add_subcommand(name, help)->group(heading);
    app->footer("Every command also takes --dir DIR, --json and --yes.");
    // A subcommand's callback runs before its parent's.
    app->callback([&chosen = arguments.command, command] { chosen = chosen != nullptr ? chosen : command; });
    return {*app, arguments};
  }

  /// The subcommands of one that is already declared. `nullptr` declares one that does nothing itself.
  [[nodiscard]] Commands under(const std::string& name) const {
    return {*parent.get_subcommand(name)->require_subcommand(0, 1), arguments, "Commands"};
  }
};

// In decision_syntax.cpp and access_syntax.cpp.
void declare_decisions(const Commands& declare);
void declare_access(const Commands& declare);

// In manual.cpp.
[[nodiscard]] std::string man_page_of(const CLI::App& root);
[[nodiscard]] std::string completion_of(const CLI::App& root);

}  // namespace soden
