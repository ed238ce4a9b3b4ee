#include "daemon/api/http_server.hpp"

#include "daemon/api/http_connection.hpp"

namespace soden {

HttpServer::HttpServer(const FileDescriptor& listener, unsigned threads, std::vector<Route> routes,
                       Explain explain)
    : service_{new HttpService{std::move(routes), explain}},
      server_{std::make_unique<SocketServer>(listener, threads, [this](ServedConnection::Socket socket) {
        return std::make_shared<HttpConnection>(*service_, std::move(socket));
      })} {}

HttpServer::~HttpServer() {
  wind_down();
  for (auto& lane : service_->lanes) lane.join();
}

void HttpServer::wind_down() {
  service_->winding_down = true;
  server_->wind_down();
}

}  // namespace soden
