#pragma once

// What the commands that change this lender's list share.

#include "daemon/cli/terminal.hpp"

namespace soden {

/// What a reply's `shared` counts.
inline constexpr std::string_view shared_in_words =
    "listed with over 16 national IDs, which is too many for a check to say `same_person` of any";

/// Prints a change's result, and throws Error `not_confirmed` if members that were waited for lack it.
int report_change(const Arguments& arguments, const Json& result, std::string text);
/// Sends the command's file to `route`, and reports what it changed.
int upload_list(const Arguments& arguments, const std::string& route);
/// The same for `--file`, beside which no identifier may be given.
int upload_by_hand(const Arguments& arguments, const std::string& route);

}  // namespace soden
