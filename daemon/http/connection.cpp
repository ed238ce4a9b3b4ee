#include "daemon/http/connection.hpp"

#include <algorithm>
#include <limits>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <poll.h>

#include "daemon/http/api.hpp"
#include "daemon/http/replies.hpp"
#include "daemon/http/request.hpp"
#include "daemon/server/backlog.hpp"
#include "daemon/services/check.hpp"
#include "daemon/services/limits.hpp"
#include "keys/error.hpp"

namespace soden {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

/// A body is read in small pieces until it has shown that it is large.
constexpr std::size_t first_piece_size = 4 << 10;
constexpr std::size_t piece_size = 64 << 10;
constexpr Duration stream_poll_interval{50};

auto noting(error_code& failure) {
  return asio::redirect_error(asio::use_awaitable_t<ServedConnection::Socket::executor_type>{}, failure);
}

Error too_large(const Route& route) {
  return {"too_large",
          fmt::format("the body is over the {} bytes that {} takes", route.input.max_body, route.path),
          "send less in one request"};
}

std::string_view view_of(boost::beast::string_view text) { return {text.data(), text.size()}; }

/// A target without the scheme and host that a client puts in front when it takes the node for a proxy.
std::string_view origin_form(std::string_view target) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (target.size() < scheme.size() ||
        !boost::beast::iequals({target.data(), scheme.size()}, {scheme.data(), scheme.size()}))
      continue;
    const std::size_t end = target.find_first_of("/?", scheme.size());
    return end == std::string_view::npos || target[end] == '?' ? "/" : target.substr(end);
  }
  return target;
}

const std::string& date_header() {
  thread_local std::time_t written_at = 0;
  thread_local std::string line;
  if (const std::time_t now = std::time(nullptr); std::exchange(written_at, now) != now)
    line = fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} GMT\r\n", fmt::gmtime(now));
  return line;
}

/// HTTP/1.0 has no interim replies, so its client would take one for the answer.
bool takes_interim_replies(const http::request_header<>& request) { return request.version() >= 11; }

}  // namespace

void HttpConnection::start(std::function<void()> on_end) {
  asio::co_spawn(stream_.get_executor(), serve(),
                 [this, on_end = std::move(on_end)](const std::exception_ptr&) {
                   close();
                   on_end();
                 });
}

HttpConnection::Task<void> HttpConnection::serve() {
  for (bool has_skipped = false; is_open() && !service_.winding_down;) {
    Parser parser;
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());  // Each route has its own.
    idle_ = true;
    if (!has_skipped) await_client(grant_.scopes.empty() ? max_stranger_idle : max_idle);
    error_code failure;
    co_await http::async_read_header(stream_, input_, parser, noting(failure));
    if (failure == http::error::end_of_stream || !is_open()) break;
    has_skipped = failure == http::error::bad_method && skip_empty_lines();
    if (has_skipped) continue;
    idle_ = false;

    Reply reply;
    try {
      if (failure) {
        throw Error{"bad_request", fmt::format("the request cannot be read: {}", failure.message()),
                    "send HTTP/1.1 with at most 8 KB of headers"};
      }
      reply = co_await answer(parser);
    } catch (...) {
      reply = explain_failure(std::current_exception(), service_.api.budget, client());
    }
    request_.reset();
    std::vector<char>{}.swap(piece_);
    if (input_.capacity() > 2 * first_piece_size) input_.shrink_to_fit();
    account_->must_hold(reply.body.size());
    if (reply.more && parser.get().method() != http::verb::head) {
      co_await stream(std::move(reply), parser);
      break;
    }

    const bool whole = !failure && parser.is_done();
    const bool keep_alive = whole && parser.keep_alive() && !service_.winding_down && !shortage_;
    const std::string head = fmt::format(
        "HTTP/1.1 {} {}\r\n{}Content-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n{}{}\r\n",
        reply.status, std::string{http::obsolete_reason(http::int_to_status(reply.status))}, date_header(),
        reply.content_type, reply.body.size(), keep_alive ? "keep-alive" : "close",
        std::exchange(extra_headers_, {}), reply.headers);
    if (parser.get().method() == http::verb::head) reply.body.clear();
    co_await write(head, reply.body);
    std::string{}.swap(reply.body);
    account_->must_hold(0);
    if (!whole && shortage_ != Shortage::connections) co_await linger();
    if (!keep_alive || shortage_) break;
  }
}

bool HttpConnection::skip_empty_lines() {
  const std::string_view bytes{static_cast<const char*>(input_.data().data()), input_.size()};
  const std::size_t blanks = std::min(bytes.find_first_not_of("\r\n"), bytes.size());
  input_.consume(blanks);
  return blanks > 0;
}

void HttpConnection::authenticate(const Parser& parser) {
  const auto header = parser.get()[http::field::authorization];
  constexpr std::size_t scheme_size = std::string_view{"Bearer "}.size();
  const bool is_bearer = boost::beast::iequals(header.substr(0, scheme_size), "Bearer ");
  const auto token = header.substr(std::min(header.find_first_not_of(' ', scheme_size), header.size()));
  if (listener_.authenticate) {
    grant_ = is_bearer ? listener_.authenticate(view_of(token)).value_or(Grant{}) : Grant{};
  } else if (is_bearer && view_of(token).starts_with(staff_secret_prefix) && listener_.authenticate_staff) {
    if (!peer_grant_) peer_grant_ = grant_;
    grant_ = listener_.authenticate_staff(view_of(token)).value_or(Grant{});
    grant_.is_local = true;
  } else if (peer_grant_) {
    grant_ = *std::exchange(peer_grant_, std::nullopt);
  } else {
    return;
  }
  account_->belongs_to(client());
}

void HttpConnection::require(Scope scope) {
  if (grant_.scopes.allows(scope)) return;
  if (!grant_.scopes.empty()) {
    throw Error{
        "forbidden",
        fmt::format("that needs the scope {}, and this client has {}", name_of(scope), grant_.scopes.names()),
        grant_.staff             ? "ask a colleague whose role has it"
        : listener_.authenticate ? "use a token of that scope"
                                 : "run it as the node's user, or raise `socket_group_scope`"};
  }
  extra_headers_ = "WWW-Authenticate: Bearer\r\n";
  throw Error{"unauthorized", "the request has no valid token",
              grant_.is_local
                  ? "yours is unknown, removed or expired, so ask for another from `soden staff add`"
                  : "send `Authorization: Bearer TOKEN`, with one from `soden token create`"};
}

void HttpConnection::require_ready() const {
  const Node& node = service_.api.node;
  if (const auto doubt = service::doubt_of(node, node.settings().freshness))
    throw Error{"not_ready", fmt::format("this node is not ready ({})", name_of(*doubt)), "ask another"};
}

const Route& HttpConnection::route_for(Parser& parser, std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  const auto& message = parser.get();
  const std::string method{message.method() == http::verb::head ? "GET" : message.method_string()};
  const auto route = std::ranges::find_if(
      service_.routes, [&](const Route& one) { return one.path == path && one.method == method; });
  // Before the token, which a follower that is not ready may not know. /readyz tells anyone as much.
  if (message["Soden-Require-Ready"] == "true") require_ready();
  authenticate(parser);
  require(route != service_.routes.end() ? route->scope : Scope::status);
  if (route == service_.routes.end()) {
    std::vector<std::string> methods;
    for (const Route& other : service_.routes) {
      if (other.path == path) methods.push_back(other.method);
    }
    if (methods.empty())
      throw Error{"not_found", "there is no such route", "see docs/http.md; a check is POST /v1/check"};
    extra_headers_ = fmt::format("Allow: {}\r\n", fmt::join(methods, ", "));
    throw Error{"method_not_allowed", fmt::format("{} does not take that method", path),
                fmt::format("use {}", fmt::join(methods, " or "))};
  }
  if (!route->input.takes_query && target.size() > path.size() + 1) {
    throw Error{"bad_request", fmt::format("{} takes no query", path),
                "put identifiers and options in the body"};
  }
  if (parser.content_length().value_or(0) > route->input.max_body) throw too_large(*route);
  return *route;
}

HttpConnection::Task<Reply> HttpConnection::answer(Parser& parser) {
  const std::string_view target = origin_form(view_of(parser.get().target()));
  const Route& route = route_for(parser, target);
  const auto request = std::make_shared<Request>(*this, route);
  request_ = request;
  request->headers = &parser.get();
  request->options = decode_query(target.substr(std::min(route.path.size() + 1, target.size())));

  if (!parser.is_done() && takes_interim_replies(parser.get()) &&
      boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
    co_await write("HTTP/1.1 100 Continue\r\n\r\n");
  }
  body_bytes_ = 0;
  while (!request->is_upload() && !parser.is_done()) {
    request->whole_body += co_await read_some(parser, max_stall);
    if (request->whole_body.size() > route.input.max_body) throw too_large(route);
    hold_body(request->whole_body.capacity());
  }
  if (parser.is_done()) request->pipe.close();

  await_node();
  if (shortage_) request->end_waits();
  handle(route, request);
  try {
    if (!request->outcome) co_await await_reply(parser, *request);
  } catch (...) {
    request->abandon(std::current_exception());
    throw;
  }
  // Only a request that has changed nothing can still be refused.
  const bool is_safe = route.method == "GET" || route.scope == Scope::none || route.scope == Scope::check;
  if (is_safe && !account_->try_hold(request->outcome->body.size())) throw overloaded_error(Shortage::memory);
  co_return std::move(*request->outcome);
}

void HttpConnection::handle(const Route& route, const std::shared_ptr<Request>& request) {
  const auto turn = [request, &route] { request->attempt([&] { route.handle(request); }); };
  const bool is_batch = route.input.max_body > max_request_bytes && route.input.max_body != Input::streamed;
  is_batch ? asio::use_service<Backlog>(stream_.get_executor().context()).push(turn) : turn();
}

HttpConnection::Task<void> HttpConnection::await_reply(Parser& parser, Request& request) {
  while (!request.outcome) {
    if (!parser.is_done()) require_welcome();
    if (!parser.is_done() && !request.pipe.is_full()) {
      reading_upload_ = true;
      const std::string_view bytes = co_await read_some(parser, max_idle);
      hold_body(std::min(2 * body_bytes_, UploadPipe::max_memory));
      request.pipe.write(bytes);
      if (parser.is_done()) request.pipe.close();
      await_node();
    } else if (request.progress && takes_interim_replies(parser.get())) {
      const std::string head =
          fmt::format("HTTP/1.1 102 Processing\r\n{}: {}\r\n\r\n", progress_header, *request.progress);
      request.progress.reset();
      co_await write(head);
      await_node();
    } else {
      request.start_upload(parser.is_done());
      wake_.expires_at(Clock::time_point::max());
      error_code woken;
      co_await wake_.async_wait(noting(woken));
    }
  }
}

void HttpConnection::hold_body(std::size_t bytes) {
  if (!account_->try_hold(bytes + 2 * piece_.size())) throw overloaded_error(Shortage::memory);
}

void HttpConnection::require_welcome() const {
  if (shortage_) throw overloaded_error(*shortage_);
  if (const auto request = service_.winding_down ? request_.lock() : nullptr; request && request->is_upload())
    throw Error{"shutting_down", "the node is shutting down", "send the file again when it is back"};
}

HttpConnection::Task<std::string_view> HttpConnection::read_some(Parser& parser, Duration patience) {
  require_welcome();
  const std::size_t most = body_bytes_ < first_piece_size ? first_piece_size : piece_size;
  piece_.resize(std::min<std::uint64_t>(parser.content_length().value_or(most), most));
  input_.reserve(piece_.size());  // Beast reads no more than there is room for.
  auto& body = parser.get().body();
  body.data = piece_.data();
  body.size = piece_.size();
  // With no token, a client counts as idle however much it sends.
  idle_ = grant_.scopes.empty();
  await_client(idle_ ? max_stranger_idle : patience);
  reading_body_ = true;
  error_code failure;
  co_await http::async_read_some(stream_, input_, parser, noting(failure));
  reading_body_ = reading_upload_ = false;
  const bool woken = failure == asio::error::operation_aborted && is_open();
  if (failure && failure != http::error::need_buffer && !woken) {
    throw Error{"bad_request", fmt::format("the body did not arrive whole: {}", failure.message()),
                "nothing was changed, so send it again"};
  }
  // A body can take long enough for its token to be revoked.
  if (!grant_.scopes.empty()) {
    authenticate(parser);
    require(Scope::status);
  }
  body_bytes_ += piece_.size() - body.size;
  co_return std::string_view{piece_.data(), piece_.size() - body.size};
}

HttpConnection::Task<void> HttpConnection::write(std::string_view head, std::string_view body) {
  await_client(max_stall);
  writing_ = true;
  const std::array buffers{asio::buffer(head.data(), head.size()), asio::buffer(body.data(), body.size())};
  error_code failure;
  co_await asio::async_write(stream_, buffers, noting(failure));
  writing_ = false;
  if (failure) close();
}

HttpConnection::Task<void> HttpConnection::stream(Reply reply, const Parser& parser) {
  const std::string head = fmt::format(
      "HTTP/1.1 200 OK\r\n{}Content-Type: {}\r\nCache-Control: no-store\r\nX-Accel-Buffering: "
      "no\r\nConnection: close\r\n\r\n",
      date_header(), reply.content_type);
  co_await write(head, reply.body);
  for (; is_open() && !service_.winding_down && !shortage_ && !grant_.scopes.empty(); authenticate(parser)) {
    const std::string bytes = reply.more();
    if (!bytes.empty()) co_await write(bytes);
    deadline_ = Clock::time_point::max();
    wake_.expires_after(bytes.empty() ? stream_poll_interval : Duration{0});
    error_code woken;
    co_await wake_.async_wait(noting(woken));
  }
}

// Many clients read nothing until they have sent everything, and would see a broken pipe and not the refusal.
HttpConnection::Task<void> HttpConnection::linger() {
  idle_ = true;
  await_client(grant_.scopes.empty() ? max_stranger_idle : max_stall);
  thread_local std::vector<char> discarded(piece_size);
  stream_.notify_close();
  error_code failure;
  stream_.socket().shutdown(Socket::shutdown_send, failure);
  while (!failure && !service_.winding_down) {
    co_await stream_.socket().async_read_some(asio::buffer(discarded), noting(failure));
  }
}

void HttpConnection::wake() {
  wake_.cancel();
  error_code ignored;
  if (reading_upload_) stream_.socket().cancel(ignored);
}

bool HttpConnection::has_hung_up() {
  // TCP shows only that the client sends no more.
  const short events = listener_.authenticate ? POLLRDHUP : 0;
  pollfd watched{.fd = stream_.socket().native_handle(), .events = events};
  return !is_open() || ::poll(&watched, 1, 0) > 0;
}

void HttpConnection::wind_down() {
  if (idle_) return close();
  if (const auto request = request_.lock()) {
    request->pipe.close(std::make_exception_ptr(
        Error{"shutting_down", "the node is shutting down", "send the file again when it is back"}));
    wake();
  }
}

void HttpConnection::give_up() {
  if (const auto request = request_.lock()) request->end_waits();
  if (idle_ || (writing_ && shortage_ == Shortage::memory)) return close();
  wake_.cancel();
  error_code ignored;
  if (reading_body_) stream_.socket().cancel(ignored);
}

}  // namespace soden
