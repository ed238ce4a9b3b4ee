#pragma once

#include <functional>
#include <optional>

#include "keys/error.hpp"

namespace soden {

/// Whom a piece of work keeps waiting. Each yields the processor to those before it.
enum class Urgency {
  prompt,   ///< A live check, here or at another member.
  answers,  ///< Another member's bulk job.
  bulk,     ///< This lender's own.
};

/// Threads for the arithmetic of guarded marks, which is too slow for the writer's own.
class Workers {
 public:
  using Work = std::function<void()>;
  /// Takes what the work threw, or why it was not done.
  using Then = std::function<void(const std::optional<Error>&)>;

  virtual ~Workers() = default;

  /// Does `work` on any thread, and then calls `then` on the writer's, never before this returns.
  virtual void run(Urgency urgency, Work work, Then then) = 0;
  /// How many pieces of one urgency can make progress at once.
  [[nodiscard]] virtual unsigned width() const = 0;

 protected:
  [[nodiscard]] static std::optional<Error> attempt(const Work& work);
};

}  // namespace soden
