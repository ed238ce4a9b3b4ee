#include <csignal>
#include <iostream>

#include "daemon/cli/terminal.hpp"
#include "simulations/sim/command_line.hpp"

namespace {

int report_error(const soden::Error& error, bool as_json) {
  std::cerr << (as_json ? soden::dump(soden::json_of(error)) : std::string{"soden-sim: "} + error.what())
            << '\n';
  return 2;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if memory runs out twice.
  std::signal(SIGPIPE, SIG_IGN);   // It then comes back as an error from the write.
  soden::sim::CommandLine line;
  try {
    soden::sim::parse_command_line(argc, argv, line);
    return line.command == nullptr ? 0 : line.command(line);
  } catch (const soden::OutputClosed&) {
    return 2;
  } catch (const soden::Error& error) {
    return report_error(error, line.json);
  } catch (const std::exception& surprise) {
    return report_error({"internal", surprise.what(), "report it, with this command"}, line.json);
  }
}
