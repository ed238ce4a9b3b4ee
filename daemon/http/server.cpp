#include "daemon/http/server.hpp"

#include "daemon/http/api.hpp"
#include "daemon/http/connection.hpp"

namespace soden {

HttpServer::HttpServer(std::vector<ListeningSocket> listeners, unsigned threads, std::vector<Route> routes,
                       Api& api)
    : service_{new HttpService{std::move(routes), api}} {
  const auto connect = [this](ServedConnection::Socket socket, const ListeningSocket& listener) {
    return std::make_shared<HttpConnection>(*service_, std::move(socket), listener);
  };
  for (ListeningSocket& listener : listeners)
    servers_.push_back(std::make_unique<SocketServer>(std::move(listener), threads, api.budget, connect));
}

HttpServer::~HttpServer() {
  wind_down();
  for (auto& lane : service_->lanes) lane.join();
}

void HttpServer::wind_down() {
  service_->winding_down = true;
  for (const auto& server : servers_) server->wind_down();
}

}  // namespace soden
