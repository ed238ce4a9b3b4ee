#include "simulations/sim/page_file.hpp"

#include <fstream>

#include <fmt/format.h>

#include "keys/descriptor.hpp"
#include "keys/error.hpp"

namespace soden::sim {
namespace {

void check_page_stream(const std::ofstream& stream, const std::string& path) {
  if (stream) return;
  throw Error{"file_unwritable", fmt::format("cannot write {}: {}", path, errno_text()),
              "check the path, its permissions and the free space"};
}

}  // namespace

void check_writable(const std::string& path) { check_page_stream(std::ofstream{path, std::ios::app}, path); }

void save_page(const std::string& path, const Page& page) {
  std::ofstream stream{path};
  stream << page.html() << std::flush;
  check_page_stream(stream, path);
}

}  // namespace soden::sim
