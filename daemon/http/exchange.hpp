#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>

#include "daemon/config/access.hpp"
#include "daemon/http/http.hpp"
#include "daemon/services/limits.hpp"
#include "daemon/services/node.hpp"

namespace soden {

struct Api;

/// Threads for work that would hold up checks. Work waits only behind its own kind. Those from `uploads` on
/// read files.
enum class Lane { batches, short_calls, long_calls, uploads, screenings, removals };

/// One request, which must be answered once. Any thread may use it.
class Exchange {
 public:
  /// A step that throws answers the request with that error.
  using Step = std::function<void()>;

  virtual ~Exchange() = default;

  [[nodiscard]] virtual Api& api() const = 0;
  [[nodiscard]] virtual Node& node() const = 0;
  /// Empty on an upload's route.
  [[nodiscard]] virtual const std::string& body() const = 0;
  /// Empty unless the route takes one.
  [[nodiscard]] virtual const Query& query() const = 0;
  /// Only while the route's handler is running.
  [[nodiscard]] virtual std::string header(std::string_view name) const = 0;
  /// Who is asking.
  [[nodiscard]] virtual const Grant& grant() const = 0;
  [[nodiscard]] const risk::Actor& actor() const { return grant().actor; }
  /// Blocks for more of an upload. Returns 0 only at the end of a whole body: one cut short throws Error.
  virtual std::size_t read(std::span<char> out) = 0;
  /// Throws Error if the client has hung up. For a lane, before a change that has had to wait.
  virtual void require_client() = 0;

  /// Sends an interim reply, unless a newer one overtakes it.
  virtual void report_progress(std::uint64_t done, std::uint64_t total) = 0;
  virtual void reply(Reply reply) = 0;
  virtual void fail(const std::exception_ptr& failure) = 0;

  /// Throws Error `overloaded` if the client has too many batches or files waiting.
  virtual void on(Lane lane, Step step) = 0;
  virtual void on_serving_thread(Step step) = 0;
  /// Runs `step` on the serving thread when the wait is over, has timed out or must make way, or the
  /// node stops.
  virtual void after(Wait wait, Step step) = 0;
};

using Call = std::shared_ptr<Exchange>;

/// What a route reads besides its path.
struct Input {
  /// As `max_body`: the handler reads the body as it arrives.
  static constexpr std::size_t streamed = ~std::size_t{0};

  std::size_t max_body = max_request_bytes;
  bool takes_query = false;
};
inline constexpr Input takes_query{0, true};
inline constexpr Input takes_file{Input::streamed, true};

struct Route {
  /// Runs on the serving thread, so it must not block.
  using Handler = std::function<void(const Call&)>;

  std::string method;
  std::string path;
  /// What a client must be allowed.
  Scope scope = Scope::admin;
  /// For the OpenAPI document.
  std::string summary;
  Handler handle;
  Input input;
};

}  // namespace soden
