#pragma once

#include <exception>
#include <string>

#include "daemon/cli/client/http_client.hpp"
#include "daemon/cli/command.hpp"
#include "daemon/json/json.hpp"

namespace soden {

/// An error object from the daemon.
class Refusal : public std::exception {
 public:
  explicit Refusal(Json object) : object_(std::move(object)) {}

  [[nodiscard]] const Json& object() const { return object_; }
  [[nodiscard]] const Json& error() const { return object_.at("error"); }

 private:
  Json object_;
};

/// The running daemon of a folder. Calls throw Refusal, or Error if it cannot be reached.
class Remote {
 public:
  /// `patience` bounds each silence of the daemon.
  explicit Remote(const Arguments& arguments, std::optional<Duration> patience = std::nullopt);

  Json get(std::string_view target);
  /// For a reply that is not one JSON value.
  std::string get_text(std::string_view target);
  Json post(std::string_view target, const Json& body);
  /// For a request and a reply that are too large to be worth a JSON tree.
  std::string post_text(std::string_view target, std::string_view body);
  Json upload(std::string_view target, const HttpClient::Source& source,
              const HttpClient::Progress& progress);

 private:
  HttpClient client_;
};

/// The identifiers on the command line, as a person. Throws Error `usage` if there are none.
[[nodiscard]] Json person_of(const Arguments& arguments);
/// `body` with the forwarded options. Throws Error `usage` for one that is only for a file.
[[nodiscard]] Json with_forwarded(Json body, const Arguments& arguments);
/// The forwarded options, as a query.
[[nodiscard]] Query query_of(const Arguments& arguments);
/// Those that are not for a file, as a check's body has them.
[[nodiscard]] Json freshness_of(const Arguments& arguments);

/// A user's file, or standard input.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  std::size_t read(std::span<char> out);
  /// False for a pipe, which can be read only once.
  bool rewind();
  [[nodiscard]] bool is_same_file(const std::string& path) const;

  [[nodiscard]] std::uint64_t position() const { return position_; }
  /// 0 if it cannot be known.
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  FileDescriptor file_;
  std::uint64_t position_ = 0;
  std::uint64_t size_ = 0;
};

/// The CARD argument itself, or what the file of that name holds.
[[nodiscard]] std::string card_argument(const std::string& given);

}  // namespace soden
