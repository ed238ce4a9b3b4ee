#include "simulations/engine/processor.hpp"

#include <sodium.h>

namespace {
thread_local std::int64_t multiplications = 0;
}  // namespace

// The simulator is linked so that the shipping code's calls come here to be counted.
extern "C" decltype(crypto_scalarmult_ristretto255) __real_crypto_scalarmult_ristretto255;
extern "C" decltype(crypto_scalarmult_ristretto255) __wrap_crypto_scalarmult_ristretto255;
extern "C" int __wrap_crypto_scalarmult_ristretto255(unsigned char* product, const unsigned char* scalar,
                                                     const unsigned char* element) {
  ++multiplications;
  return __real_crypto_scalarmult_ristretto255(product, scalar, element);
}

namespace soden::sim {

void Processor::run(Urgency urgency, Work work, Then then) {
  pools_[urgency].waiting.emplace_back(std::move(work), std::move(then));
  scheduler_.after({}, [this, urgency] { dispatch(urgency); });
}

void Processor::dispatch(Urgency urgency) {
  for (Pool& pool = pools_[urgency]; pool.running.size() < cores && !pool.waiting.empty();
       pool.waiting.pop_front()) {
    const std::int64_t before = multiplications;
    const std::optional<Error> failure = attempt(pool.waiting.front().first);
    pool.running[started_] = std::move(pool.waiting.front().second);
    scheduler_.after((multiplications - before) * multiplication_time,
                     [this, urgency, failure, id = started_++] {
                       const auto done = pools_[urgency].running.extract(id);
                       if (done) on_writer_([&] { done.mapped()(failure); });
                       dispatch(urgency);
                     });
  }
}

}  // namespace soden::sim
