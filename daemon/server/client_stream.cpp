#include "daemon/server/client_stream.hpp"

#include <sys/socket.h>

namespace soden {

void ClientStream::start_tls(std::shared_ptr<asio::ssl::context> context,
                             std::function<void(const boost::system::error_code&)> done) {
  context_ = std::move(context);
  tls_ = std::make_unique<asio::ssl::stream<Socket&>>(socket_, *context_);
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [this, done = std::move(done)](const boost::system::error_code& failure) {
                          may_notify_ = !failure;
                          done(failure);
                        });
}

// Asio's own shutdown would wait for the client's answer, so the alert is taken from OpenSSL and sent here.
void ClientStream::notify_close() {
  if (!std::exchange(may_notify_, false) || !socket_.is_open()) return;
  BIO* const alert = BIO_new(BIO_s_mem());
  if (alert == nullptr) return;
  SSL_set0_wbio(tls_->native_handle(), alert);
  SSL_shutdown(tls_->native_handle());
  ERR_clear_error();
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(alert, &bytes);
  ::send(socket_.native_handle(), bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void ClientStream::tls_read(asio::mutable_buffer into, Done done) {
  tls_->async_read_some(into, std::move(done));
}
void ClientStream::tls_write(asio::const_buffer from, Done done) {
  may_notify_ = false;
  tls_->async_write_some(
      from, [this, done = std::move(done)](const boost::system::error_code& failure, std::size_t bytes) {
        may_notify_ = !failure;
        done(failure, bytes);
      });
}

}  // namespace soden
