#pragma once

#include <memory>

#include "daemon/store/store.hpp"

namespace soden {

/// A store that keeps the rows of each table of kind 0 in checksummed blocks, and the long values of other
/// tables in pieces, so that nothing in it needs more than a page. See pieces.hpp.
///
/// A listing then takes 14 bytes and not 24. The tree beneath has a three-hundredth of the keys, so it stays
/// in the cache, and within a block a mark is found by interpolation.
///
/// A table that an earlier release stored row by row is read and written as it is, until `upgrade_layout` has
/// packed it. That drops the rows in the commit that completes their blocks, so a crash loses only time.
[[nodiscard]] std::unique_ptr<Store> make_packed_store(std::unique_ptr<Store> beneath);

}  // namespace soden
