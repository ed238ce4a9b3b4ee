#include "simulations/bench/load.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>
#include <sys/epoll.h>

#include "daemon/server/listener.hpp"
#include "simulations/bench/meters.hpp"

namespace soden::bench {
namespace {

bool is_http(Dialect dialect) { return dialect >= Dialect::http; }

std::string request_for(Dialect dialect, std::span<const Query> queries) {
  std::string text;
  for (const Query& query : queries) {
    if (is_http(dialect)) {
      text += fmt::format(R"({}{{"phone":"{}"}})", text.empty() ? "" : ",", query.phone);
    } else {
      text +=
          fmt::format("*3\r\n$9\r\n{}\r\n$5\r\nphone\r\n${}\r\n{}\r\n",
                      dialect == Dialect::set ? "SISMEMBER" : "BF.EXISTS", query.phone.size(), query.phone);
    }
  }
  if (!is_http(dialect)) return text;
  const bool batch = dialect != Dialect::http;
  if (batch)
    text = R"({"people":[)" + text + (dialect == Dialect::compact_batch ? R"(],"compact":true})" : "]}");
  return fmt::format("POST /v1/check{} HTTP/1.1\r\nHost: soden\r\nContent-Length: {}\r\n\r\n{}",
                     batch ? "/batch" : "", text.size(), text);
}

/// One connection, and the volley that it awaits the reply to.
class Line {
 public:
  Line(const std::filesystem::path& socket, Dialect dialect)
      : socket_{connect_to_socket(socket)}, dialect_{dialect} {
    if (!socket_) throw std::runtime_error{"cannot connect to " + socket.string()};
  }

  void send(const Volley& volley) {
    volley_ = &volley;
    filled_ = 0;
    if (::write(socket_.get(), volley.request.data(), volley.request.size()) != std::ssize(volley.request)) {
      throw std::runtime_error{"cannot send: " + errno_text()};
    }
  }

  /// Reads once. True if the reply is then whole.
  bool receive() {
    if (reply_.size() < filled_ + 4096) reply_.resize(2 * reply_.size() + 4096);
    const auto count = ::read(socket_.get(), reply_.data() + filled_, reply_.size() - filled_);
    if (count <= 0) throw Wrong{"the server hung up"};
    filled_ += count;
    return is_http(dialect_) ? reply().ends_with("}\n") : filled_ >= 4 * volley_->listed.size();
  }

  void judge() const {
    if (!(is_http(dialect_) ? has_right_answers() : has_right_bits()))
      throw Wrong{fmt::format("a check got a wrong reply, in: {}", reply().substr(0, 300))};
  }

  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  [[nodiscard]] std::string_view reply() const { return {reply_.data(), filled_}; }

  [[nodiscard]] bool has_right_bits() const {
    std::size_t at = 0;
    return std::ranges::all_of(volley_->listed, [&](bool listed) {
      const std::string_view bit = reply().substr(std::exchange(at, at + 4), 4);
      return bit == (listed ? ":1\r\n" : ":0\r\n") || (dialect_ == Dialect::lossy_bloom && bit == ":1\r\n");
    });
  }

  /// On one connection this time adds to the node's, so an answer that repeats a clear one is only compared.
  [[nodiscard]] bool has_right_answers() const {
    std::string_view rest =
        reply().substr(std::min(reply().find(dialect_ == Dialect::http ? '{' : '['), filled_));
    if (dialect_ != Dialect::http && !rest.empty()) rest.remove_prefix(1);
    std::string_view clear;
    if (dialect_ == Dialect::compact_batch && rest.rfind(R"("usual":{"verdict":"clear")") != rest.npos)
      clear = "null";
    for (const bool listed : volley_->listed) {
      std::size_t size = clear.size();
      if (listed || clear.empty() || !rest.starts_with(clear)) {
        if (!rest.starts_with(listed ? R"({"verdict":"listed")" : R"({"verdict":"clear")")) return false;
        size = rest.find("}}") + 2;  // The end of its clock.
        if (!listed) clear = rest.substr(0, size);
      }
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
    return true;
  }

  FileDescriptor socket_;
  Dialect dialect_;
  const Volley* volley_ = nullptr;
  std::vector<char> reply_;
  std::size_t filled_ = 0;
};

}  // namespace

std::vector<Volley> make_volleys(Dialect dialect, const std::vector<Query>& queries, std::size_t depth) {
  std::vector<Volley> volleys;
  for (std::size_t first = 0; first + depth <= queries.size(); first += depth) {
    const auto some = std::span{queries}.subspan(first, depth);
    Volley& volley = volleys.emplace_back(Volley{request_for(dialect, some)});
    for (const Query& query : some) volley.listed.push_back(query.listed);
  }
  return volleys;
}

double checks_per_second(const std::filesystem::path& socket, Dialect dialect,
                         const std::vector<Volley>& volleys, std::size_t connections) {
  const FileDescriptor poller{::epoll_create1(EPOLL_CLOEXEC)};
  std::vector<Line> lines;
  while (lines.size() < std::min(connections, volleys.size())) {
    epoll_event interest{EPOLLIN, {.u64 = lines.size()}};
    ::epoll_ctl(poller.get(), EPOLL_CTL_ADD, lines.emplace_back(socket, dialect).descriptor(), &interest);
  }

  const Stopwatch watch;
  auto next = volleys.begin();
  for (Line& line : lines) line.send(*next++);
  std::array<epoll_event, 64> events{};
  for (std::size_t answered = 0; answered < volleys.size();) {
    const int ready = ::epoll_wait(poller.get(), events.data(), events.size(), 60'000);
    if (ready <= 0) throw std::runtime_error{"the run was interrupted, or the server has stopped answering"};
    for (const epoll_event& event : std::span{events}.first(ready)) {
      Line& line = lines[event.data.u64];
      if (!line.receive()) continue;
      line.judge();
      ++answered;
      if (next != volleys.end()) line.send(*next++);
    }
  }
  return static_cast<double>(volleys.size() * volleys.front().listed.size()) / watch.seconds();
}

void time_round_trips(const std::filesystem::path& socket, Dialect dialect,
                      const std::vector<Volley>& volleys, const std::function<bool(std::size_t)>& go_on,
                      std::vector<double>& times) {
  Line line{socket, dialect};
  for (std::size_t sent = 0; go_on(sent); ++sent) {
    const Stopwatch watch;
    line.send(volleys[sent % volleys.size()]);
    while (!line.receive()) continue;
    times.push_back(watch.seconds() * 1e6);
    line.judge();
  }
}

}  // namespace soden::bench
