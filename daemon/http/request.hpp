#pragma once

// Part of the inside of HttpServer.

#include "daemon/http/connection.hpp"
#include "daemon/http/upload_pipe.hpp"

namespace soden {

/// The Exchange that a connection gives a route. It may outlive the connection.
class HttpConnection::Request final : public Exchange, public std::enable_shared_from_this<Request> {
 public:
  Request(HttpConnection& connection, const Route& route);

  [[nodiscard]] Api& api() const override;
  [[nodiscard]] Node& node() const override;
  [[nodiscard]] const std::string& body() const override { return whole_body; }
  [[nodiscard]] const Query& query() const override { return options; }
  [[nodiscard]] std::string header(std::string_view name) const override {
    return std::string{(*headers)[{name.data(), name.size()}]};
  }
  [[nodiscard]] const Grant& grant() const override { return grant_; }

  std::size_t read(std::span<char> out) override;
  void require_client() override;
  void report_progress(std::uint64_t done, std::uint64_t total) override;
  void reply(Reply reply) override;
  void fail(const std::exception_ptr& failure) override;
  void on(Lane lane, Step step) override;
  void on_serving_thread(Step step) override;
  void after(Wait wait, Step step) override;

  void attempt(const Step& step);

  // The serving thread's.

  [[nodiscard]] bool is_upload() const { return is_upload_; }
  /// Gives an upload its thread, if the route has asked for one. The connection first reads as much as the
  /// pipe holds, so that a small file which stalls holds no thread.
  void start_upload(bool is_whole);
  /// From now on every wait times out at once.
  void end_waits();
  /// The connection will pass on no more of the body, and no reply.
  void abandon(const std::exception_ptr& failure);

  // Set before the handler runs.
  std::string whole_body;
  Query options;
  const boost::beast::http::fields* headers = nullptr;

  UploadPipe pipe;

  // The serving thread's.
  std::optional<std::string> progress;
  std::optional<Reply> outcome;

 private:
  /// Makes a change on the serving thread, and has the connection look at it.
  template <class Change>
  void tell(Change change);
  void submit(Lane lane, Step step, bool may_stall);
  [[nodiscard]] LanePool& pool_of(Lane lane) const;
  /// Charges for the body once it is parsed. False if there is no room.
  [[nodiscard]] bool hold_parsed_body();
  [[noreturn]] void refuse(Shortage shortage) const;

  HttpService& service_;
  Socket::executor_type executor_;
  std::weak_ptr<HttpConnection> connection_;
  std::shared_ptr<ClientBudget::Account> account_;
  Grant grant_;
  bool is_upload_;

  // The serving thread's.
  Step upload_step_;
  std::weak_ptr<asio::steady_timer> wait_timer_;
  bool may_wait_ = true;
  bool is_abandoned_ = false;

  // An upload's thread's, once it has one.
  Lane upload_lane_ = Lane::uploads;
  bool was_queued_ = false;
  std::size_t bytes_read_ = 0;
};

}  // namespace soden
