#include "daemon/guard/workers.hpp"

#include <new>
#include <utility>

namespace soden {

std::optional<Error> Workers::attempt(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error{"out_of_memory", "this node ran out of memory", "give it more, or try again later"};
  }
}

}  // namespace soden
