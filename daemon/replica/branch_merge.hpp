#pragma once

#include "daemon/replica/list_writer.hpp"

namespace soden {

/// Brings the gathered branch of this lender's own feed into its list, and returns the effects on the list.
///
/// If the branch includes all of this node's history, it simply becomes the feed. Otherwise the two have
/// forked. Each mark then takes the branch's state unless this node has touched it since they parted; if it
/// has, a removal on either side wins, and failing that this node's listing does. The feed is left partial,
/// owing a checkpoint above both histories.
///
/// If the journal no longer reaches back to the fork, there is no telling who did what, and this node's list
/// stands as it is, and the result is empty.
std::optional<Effects> merge_branch_into(Transaction& store, MemberId self, Account& own,
                                         const Account& branch, Day today);

/// Has `own` claim another history's effects as included, which its next checkpoint tells the members.
void supersede(Account& own, const std::vector<Coverage>& other);

}  // namespace soden
