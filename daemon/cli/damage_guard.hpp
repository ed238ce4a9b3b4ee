#pragma once

#include <string>

#include "daemon/cli/arguments.hpp"

namespace soden {

/// LMDB trusts its pages, so damaged ones can crash whoever reads them. While a guard lives, a crash ends the
/// process with the `store_damaged` error and exit code 2. Only one may live at a time.
class DamageGuard {
 public:
  /// A `draft` file is deleted on a crash, and also on SIGINT or SIGTERM.
  explicit DamageGuard(const Arguments& arguments, const std::string& draft = {});
  ~DamageGuard();
  DamageGuard(const DamageGuard&) = delete;
  DamageGuard& operator=(const DamageGuard&) = delete;

  /// From now on only SIGBUS, which nothing but the store's mapping raises, is blamed on the store.
  static void narrow();
};

}  // namespace soden
