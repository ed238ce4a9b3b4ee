#include "daemon/cli/logging.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/identifiers/printable.hpp"
#include "daemon/json/json.hpp"

namespace soden {
namespace {

/// A message may quote a peer, who must not be able to forge a line or drive a terminal.
class TextFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    const std::string text = printable({message.payload.data(), message.payload.size()});
    spdlog::details::log_msg shown = message;
    shown.payload = text;
    pattern_.format(shown, out);
  }
  [[nodiscard]] std::unique_ptr<spdlog::formatter> clone() const override {
    return std::make_unique<TextFormatter>();
  }

 private:
  spdlog::pattern_formatter pattern_{"%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc};
};

class JsonFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    const auto text = [](spdlog::string_view_t view) { return std::string_view{view.data(), view.size()}; };
    out.append(dump({{"time", format_time(std::chrono::floor<Duration>(message.time))},
                     {"level", text(spdlog::level::to_string_view(message.level))},
                     {"message", text(message.payload)}}) +
               '\n');
  }
  [[nodiscard]] std::unique_ptr<spdlog::formatter> clone() const override {
    return std::make_unique<JsonFormatter>();
  }
};

}  // namespace

void start_logging(const std::string& level_name, bool as_json) {
  const auto level = spdlog::level::from_str(level_name);
  if (level == spdlog::level::off)
    throw Error{"usage", "there is no such log level", "use debug, info, warning or error"};
  spdlog::set_default_logger(spdlog::stderr_logger_mt("soden"));
  spdlog::set_formatter(std::make_unique<TextFormatter>());
  if (as_json) spdlog::set_formatter(std::make_unique<JsonFormatter>());
  spdlog::set_level(level);
}

}  // namespace soden
