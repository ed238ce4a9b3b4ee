#include "daemon/http/request.hpp"

#include <future>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>
#include <fmt/format.h>

#include "daemon/http/api.hpp"
#include "daemon/http/replies.hpp"
#include "daemon/server/memory.hpp"

namespace soden {
namespace {

/// A body, with what simdjson sets aside to parse it, over the body alone.
constexpr std::size_t parsed_size_factor = 16;
/// How often a file's reader looks at the process's memory.
constexpr std::size_t bytes_between_looks = 1 << 20;

}  // namespace

HttpConnection::Request::Request(HttpConnection& connection, const Route& route)
    : service_{connection.service_},
      executor_{connection.stream_.get_executor()},
      connection_{connection.weak_from_this()},
      account_{connection.account_},
      grant_{connection.grant_},
      is_upload_{route.input.max_body == Input::streamed} {}

Api& HttpConnection::Request::api() const { return service_.api; }
Node& HttpConnection::Request::node() const { return service_.api.node; }

template <class Change>
void HttpConnection::Request::tell(Change change) {
  asio::dispatch(executor_, [self = shared_from_this(), change = std::move(change)]() mutable {
    change(*self);
    const auto connection = self->connection_.lock();
    if (connection && connection->request_.lock() == self) connection->wake();
  });
}

std::size_t HttpConnection::Request::read(std::span<char> out) {
  const auto on_stall = [this] {
    if (pool_of(upload_lane_).must_make_way()) refuse(Shortage::threads);
  };
  const std::size_t size = pipe.read(
      out, [this] { tell([](Request&) {}); }, on_stall);
  if (size == 0 && std::exchange(was_queued_, false)) require_client();
  // What a file becomes is not in the budget, since the largest list must go through.
  const std::size_t before = std::exchange(bytes_read_, bytes_read_ + size);
  if (before / bytes_between_looks != bytes_read_ / bytes_between_looks && spare_memory_for_clients() == 0)
    refuse(Shortage::memory);
  return size;
}

void HttpConnection::Request::require_client() {
  std::promise<bool> is_there;
  auto answer = is_there.get_future();
  asio::post(executor_, [weak = connection_, is_there = std::move(is_there)]() mutable {
    const auto connection = weak.lock();
    is_there.set_value(connection && !connection->has_hung_up());
  });
  if (answer.get()) return;
  throw Error{"bad_request", "the client hung up while its file waited, so nothing was changed",
              "keep the connection open both ways until the reply"};
}

void HttpConnection::Request::report_progress(std::uint64_t done, std::uint64_t total) {
  tell([done, total](Request& self) { self.progress = fmt::format("{}/{}", done, total); });
}

void HttpConnection::Request::reply(Reply reply) {
  tell([reply = std::move(reply)](Request& self) mutable { self.outcome = std::move(reply); });
}

void HttpConnection::Request::fail(const std::exception_ptr& failure) {
  reply(explain_failure(failure, api().budget, grant_.actor));
}

void HttpConnection::Request::on(Lane lane, Step step) {
  if (!is_upload_ || lane < Lane::uploads) return submit(lane, std::move(step), false);
  tell([lane, step = std::move(step)](Request& self) mutable {
    self.upload_lane_ = lane;
    if (!self.is_abandoned_) self.upload_step_ = std::move(step);
  });
}

void HttpConnection::Request::start_upload(bool is_whole) {
  if (upload_step_) submit(upload_lane_, std::exchange(upload_step_, nullptr), !is_whole);
}

void HttpConnection::Request::submit(Lane lane, Step step, bool may_stall) {
  const auto run = [self = shared_from_this(), lane, step = std::move(step)](bool was_queued) {
    self->was_queued_ = was_queued;
    self->attempt([&] {
      if (lane == Lane::batches && !self->hold_parsed_body()) throw overloaded_error(Shortage::memory);
      step();
    });
  };
  if (!pool_of(lane).submit({grant_.actor, may_stall, run})) refuse(Shortage::threads);
}

void HttpConnection::Request::on_serving_thread(Step step) {
  asio::post(executor_, [self = shared_from_this(), step = std::move(step)] { self->attempt(step); });
}

void HttpConnection::Request::after(Wait wait, Step step) {
  asio::dispatch(executor_, [self = shared_from_this(), wait = std::move(wait), step = std::move(step)] {
    if (wait.is_over(*self->node().sync_state()) || !self->may_wait_ || !self->hold_parsed_body())
      return self->attempt(step);
    const auto timer = std::make_shared<asio::steady_timer>(self->executor_, wait.timeout);
    auto waiter = self->node().await(
        wait, [timer] { asio::post(timer->get_executor(), [timer] { timer->cancel(); }); });
    self->wait_timer_ = timer;
    self->account_->begin_waiting(Clock::now());
    timer->async_wait([self, waiter = std::move(waiter), step](const boost::system::error_code&) {
      if (!self->is_abandoned_) self->account_->end_waiting();
      self->attempt(step);
    });
  });
}

void HttpConnection::Request::end_waits() {
  may_wait_ = false;
  if (const auto timer = wait_timer_.lock()) timer->cancel();
}

void HttpConnection::Request::abandon(const std::exception_ptr& failure) {
  is_abandoned_ = true;
  upload_step_ = nullptr;  // It holds this request.
  pipe.close(failure);
  end_waits();
}

void HttpConnection::Request::attempt(const Step& step) {
  try {
    step();
  } catch (...) {
    fail(std::current_exception());
  }
}

LanePool& HttpConnection::Request::pool_of(Lane lane) const {
  return service_.lanes.at(static_cast<std::size_t>(lane));
}

bool HttpConnection::Request::hold_parsed_body() {
  return is_upload_ || account_->try_hold(whole_body.size() * parsed_size_factor);
}

void HttpConnection::Request::refuse(Shortage shortage) const {
  api().budget.count_refusal(shortage, grant_.actor);
  throw overloaded_error(shortage);
}

}  // namespace soden
