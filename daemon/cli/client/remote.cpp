#include "daemon/cli/client/remote.hpp"

#include <charconv>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "daemon/http/fields.hpp"
#include "daemon/identifiers/printable.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/runtime/folder.hpp"

namespace soden {
namespace {

std::string accepted_text(Reply reply) {
  if (reply.status >= 400) throw Refusal{Json::parse(reply.body)};
  return std::move(reply.body);
}

Json accepted_json(Reply reply) { return Json::parse(accepted_text(std::move(reply))); }

Json clock_argument(const std::string& text) {
  if (text.starts_with('{')) {
    (void)Fields{text};
    Json object = Json::parse(text);
    return object.contains("clock") && object["clock"].is_object() ? object["clock"] : object;
  }
  Json clock = Json::object();
  std::istringstream entries{text + ','};
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::size_t equals = entry.find('=');
    const char* end = entry.data() + entry.size();
    std::uint64_t seq = 0;
    const auto number = std::from_chars(entry.data() + (equals + 1), end, seq);
    if (equals == std::string::npos || number.ec != std::errc{} || number.ptr != end) {
      throw Error{"usage", "--clock is not a clock", "write it like lender1=12,lender2=3, or as JSON"};
    }
    clock[entry.substr(0, equals)] = seq;
  }
  return clock;
}

}  // namespace

Remote::Remote(const Arguments& arguments, std::optional<Duration> patience)
    : client_{Folder{arguments.dir}.socket_file(), patience} {
  if (const char* token = std::getenv("SODEN_TOKEN")) client_.authorise(printable(trimmed(token)));
  // A script's `soden run &` may be just ahead. Once that has its socket, connections wait while it loads.
  for (int attempt = 0;; ++attempt) {
    try {
      client_.connect();
      return;
    } catch (const Error& error) {
      // "No node here" is the better message, where it is true. The sockets' group may not read the settings.
      if (::access(Folder{arguments.dir}.config_file().c_str(), F_OK) != 0)
        (void)Folder{arguments.dir}.config_text();
      if (error.code() != "node_down" || attempt == 20) throw;
    }
    std::this_thread::sleep_for(Duration{25});
  }
}

Json Remote::get(std::string_view target) { return accepted_json(client_.get(target)); }

std::string Remote::get_text(std::string_view target) { return accepted_text(client_.get(target)); }

std::string Remote::post_text(std::string_view target, std::string_view body) {
  return accepted_text(client_.post(target, body));
}

Json Remote::post(std::string_view target, const Json& body) {
  try {
    return accepted_json(client_.post(target, body.dump()));
  } catch (const Json::type_error&) {
    throw Error{"usage", "an argument is not UTF-8", "set the terminal to UTF-8"};
  }
}

Json Remote::upload(std::string_view target, const HttpClient::Source& source,
                    const HttpClient::Progress& progress) {
  return accepted_json(client_.upload(target, source, progress));
}

Json person_of(const Arguments& arguments) {
  if (arguments.identifiers.empty()) {
    throw Error{"usage", "no identifier is given",
                "give --phone, --national-id, --email, --bank-account or --device"};
  }
  Json person = Json::object();
  for (const auto& [kind, values] : arguments.identifiers) person[name_of(kind)] = values;
  return person;
}

Json with_forwarded(Json body, const Arguments& arguments) {
  for (const auto& [name, value, is_for_file] : arguments.forwarded) {
    if (is_for_file)
      throw Error{"usage", option_named(name) + " is only for a file", "name a file, or leave it out"};
    body[name] = value ? Json(*value) : Json(true);
  }
  return body;
}

Query query_of(const Arguments& arguments) {
  Query query;
  for (const auto& option : arguments.forwarded) query.emplace(option.name, option.value.value_or("true"));
  return query;
}

Json freshness_of(const Arguments& arguments) {
  Json options = Json::object();
  for (const auto& [name, value, is_for_file] : arguments.forwarded) {
    if (!is_for_file)
      options[name] = !value ? Json(true) : name == "clock" ? clock_argument(*value) : Json(*value);
  }
  return options;
}

InputFile::InputFile(const std::string& path)
    : path_{path}, file_{path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)} {
  struct stat status {};
  if (!file_ || ::fstat(file_.get(), &status) != 0) fail();
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::size_t InputFile::read(std::span<char> out) {
  const auto size = ::read(file_.get(), out.data(), out.size());
  if (size < 0) fail();
  position_ += size;
  return size;
}

bool InputFile::rewind() {
  position_ = 0;
  return size_ > 0 && ::lseek(file_.get(), 0, SEEK_SET) == 0;
}

bool InputFile::is_same_file(const std::string& path) const {
  struct stat own {};
  struct stat other {};
  return ::fstat(file_.get(), &own) == 0 && ::stat(path.c_str(), &other) == 0 && own.st_dev == other.st_dev &&
         own.st_ino == other.st_ino;
}

void InputFile::fail() const {
  throw Error{"file_unreadable", fmt::format("cannot read {}: {}", path_, errno_text()), "check the path"};
}

std::string card_argument(const std::string& given) {
  std::error_code not_a_path;
  if (!std::filesystem::is_regular_file(given, not_a_path)) return given;
  std::string text(8192, '\0');  // Longer than any card.
  text.resize(InputFile{given}.read(text));
  return text;
}

}  // namespace soden
