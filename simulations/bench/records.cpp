// What recording a check costs, beside the sync that it cannot do without.

#include <future>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "simulations/bench/answers.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace soden::bench {
namespace {

/// How often a second the disk takes a page and makes it durable.
double syncs_per_second(const std::filesystem::path& file) {
  constexpr int syncs = 500;
  const FileDescriptor out{::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
  const std::string page(4096, 'x');
  const Stopwatch watch;
  for (int done = 0; done < syncs; ++done) {
    if (::pwrite(out.get(), page.data(), page.size(), 0) < 0 || ::fdatasync(out.get()) != 0)
      throw std::runtime_error{"cannot write " + file.string()};
  }
  return syncs / watch.seconds();
}

double recorded_per_second(const test::Lender& node, const Truth& truth, unsigned clients, unsigned round) {
  const unsigned each = clients == 1 ? 500 : 200;
  const auto ask = [&](unsigned client) {
    BareClient connection{node.socket()};
    for (std::uint64_t person = 0; person < each; ++person) {
      const std::string body =
          fmt::format(R"({{"phone":"{}","reference":"A{}-{}-{}"}})", phone_of(person), round, client, person);
      const std::string_view reply =
          connection.ask(fmt::format("POST /v1/check HTTP/1.1\r\nHost: soden\r\nContent-Length: {}\r\n\r\n{}",
                                     body.size(), body),
                         "}\n");
      expect_answer(reply.substr(reply.find('{')), truth, person);
      if (reply.find("check_id") == std::string_view::npos) throw Wrong{"a check was not recorded"};
    }
  };
  const Stopwatch watch;
  std::vector<std::future<void>> running;
  running.reserve(clients);
  for (unsigned client = 0; client < clients; ++client)
    running.push_back(std::async(std::launch::async, ask, client));
  for (auto& one : running) one.get();
  return clients * each / watch.seconds();
}

}  // namespace

void run_records(std::uint64_t rows) {
  test::Testnet net{1};
  net.start();
  const People people{0, std::min<std::uint64_t>(rows, 1'000'000), 20};
  timed_import(net[1], write_phones(net.file("list.csv"), people), people.count);
  Truth truth;
  truth.list(1, people);
  const double bytes_before = disk_bytes(net[1].dir());
  std::vector<double> syncs;
  std::vector<double> alone;
  std::vector<double> together;
  for (unsigned round = 0; round < 7; ++round) {
    syncs.push_back(syncs_per_second(net.file("synced")));
    alone.push_back(recorded_per_second(net[1], truth, 1, 2 * round));
    together.push_back(recorded_per_second(net[1], truth, 50, 2 * round + 1));
  }
  const auto records = net[1].must({"audit", "verify"}, long_patience).at("records").get<double>();
  print_heading("Checks with a reference");
  print_figure("A bare write and fdatasync", median(syncs), "a second");
  print_figure("From one client", median(alone), "a second",
               fmt::format("{:.2f} x that", median(alone) / median(syncs)));
  print_figure("From 50 clients", median(together), "a second",
               fmt::format("{:.2f} x that", median(together) / median(syncs)));
  print_figure("Disk for each, with its audit record", (disk_bytes(net[1].dir()) - bytes_before) / records,
               "bytes");
}

}  // namespace soden::bench
