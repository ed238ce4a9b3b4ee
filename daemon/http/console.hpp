#pragma once

#include <map>
#include <mutex>

#include "daemon/http/server.hpp"

namespace soden {

/// Serves the console's page and the API on loopback, to browsers that have signed in by a link. Any thread
/// may call it.
class Console {
 public:
  explicit Console(Api& api) : api_{api} {}

  /// Serves from now on, and returns a link that signs in once. Port 0 is the one that it has, or any that is
  /// free.
  [[nodiscard]] std::string open(unsigned port, const Grant& grant);
  void wind_down();

 private:
  struct Pass {
    Grant grant;
    Duration expires{};
  };
  using Passes = std::map<Hash, Pass>;

  [[nodiscard]] std::vector<Route> routes();
  /// Exchanges a link's code for a secret that is good for a working day. Throws Error `unauthorized`.
  [[nodiscard]] std::string sign_in(std::string_view code);
  void sign_out(std::string_view secret);
  [[nodiscard]] std::optional<Grant> grant_of_session(std::string_view secret);

  Api& api_;
  std::mutex mutex_;
  bool is_winding_down_ = false;
  Passes codes_;
  Passes sessions_;
  unsigned port_ = 0;
  /// Last, so that its threads end before the rest goes.
  std::unique_ptr<HttpServer> server_;
};

}  // namespace soden
