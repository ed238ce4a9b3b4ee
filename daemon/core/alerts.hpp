#pragma once

#include "daemon/core/guard_status.hpp"
#include "daemon/core/recorder.hpp"

namespace soden {

/// Raises an event for each import that is overdue and each quota that is nearly spent, once for each import
/// that is missed and each day, through restarts. Throws Error if the store refuses.
void raise_due_alerts(const Replica& replica, Recorder& recorder, const GuardStatus& guard, WallTime now);

}  // namespace soden
