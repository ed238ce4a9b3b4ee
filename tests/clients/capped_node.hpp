#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "tests/daemon/fixtures.hpp"
#include "tests/support/rude_clients.hpp"

namespace soden::test {

inline FileDescriptor connect_to_loopback(unsigned port) {
  FileDescriptor line{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  if (::connect(line.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return FileDescriptor{};
  return line;
}

/// A lone node that may take 600 MB, with both protocols on loopback too. It lists the first 100 phones.
struct CappedNode {
  CappedNode() {
    configure(fmt::format("[tcp]\nhttp = '{}'\nredis = '{}'\n", ports.address(0), ports.address(1)));
    node.must({"import", write_file(net.file("list"), phone_list(0, 100))});
    token = node.must({"token", "create", "--scope", "write", "--name", "app"}).at("token");
  }

  /// Adds to soden.toml, and starts the node afresh.
  void configure(const std::string& lines) {
    write_file(node.dir() / "soden.toml", read_file(node.dir() / "soden.toml") + lines);
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    node.start();  // A sanitizer maps terabytes.
#else
    node.start({"prlimit", "--data=600000000"});
#endif
  }

  /// A check by each protocol, and each form of `remove`, come back right within three seconds. Each is a
  /// process of its own, and so another client than the test is.
  void expect_service() {
    constexpr std::chrono::seconds bound{3};
    const auto ask = [&](const Words& words) { return node.run(words, {}, bound).out; };
    const std::string first = nth_phone(removed++);
    const std::string second = nth_phone(removed++);
    BOOST_TEST(has(ask({"check", "--json", "--phone", first}), "\"listed\""));
    BOOST_TEST(has(ask({"remove", "--phone", first}), "1 removed"));
    BOOST_TEST(has(ask({"remove", "--file", write_file(net.file("paid"), "phone\n" + second)}), "1 removed"));
    BOOST_TEST(
        run_program({"redis-cli", "-s", redis_socket, "SMISMEMBER", "phone", first, second, nth_phone(99)},
                    {}, bound)
            .out == "0\n0\n1\n");
  }

  [[nodiscard]] double metric(const std::string& series) const {
    const std::string text = node.client().get("/metrics").body;
    const std::size_t at = text.find("\nsoden_" + series + ' ');
    BOOST_TEST_REQUIRE(at != std::string::npos, series);
    return std::stod(text.substr(text.find(' ', at)));
  }
  [[nodiscard]] double refusals(const std::string& shortage) const {
    return metric("client_refusals_total{shortage=\"" + shortage + "\"}");
  }

  [[nodiscard]] Crowd::Dial tcp(unsigned index) const {
    return [port = ports.first() + index] { return connect_to_loopback(port); };
  }
  [[nodiscard]] std::string with_token(std::string request) const {
    return request.insert(request.find("\r\n"), "\r\nAuthorization: Bearer " + token);
  }

  Testnet net{1};
  Lender& node = net[1];
  FreePorts ports{2};
  std::filesystem::path redis_socket = node.dir() / "resp.sock";
  std::string token;
  int removed = 0;
};

}  // namespace soden::test
