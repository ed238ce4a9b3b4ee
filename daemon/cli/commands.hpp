#pragma once

// Each command returns its exit code, or throws. docs/cli.md says what they do.

#include "daemon/cli/arguments.hpp"

namespace soden::command {

// setup.cpp
int init(const Arguments& arguments);
int card(const Arguments& arguments);
int join(const Arguments& arguments);
int testnet(const Arguments& arguments);
int normalize(const Arguments& arguments);
int version(const Arguments& arguments);

// run.cpp
int run(const Arguments& arguments);

// members.cpp
int member_add(const Arguments& arguments);
int member_remove(const Arguments& arguments);
int member_leave(const Arguments& arguments);
int member_replace_key(const Arguments& arguments);
int member_rotate_data_key(const Arguments& arguments);
int member_rotate_mark_key(const Arguments& arguments);
int member_approve(const Arguments& arguments);
int member_cancel(const Arguments& arguments);
int member_list(const Arguments& arguments);

// lists.cpp
int add(const Arguments& arguments);
int remove(const Arguments& arguments);
int import_file(const Arguments& arguments);
int checkpoint(const Arguments& arguments);

// check.cpp, screen.cpp
int check(const Arguments& arguments);
int screen(const Arguments& arguments);

// status.cpp
int status(const Arguments& arguments);
int mute(const Arguments& arguments);
int unmute(const Arguments& arguments);

// recovery.cpp
int backup(const Arguments& arguments);
int restore(const Arguments& arguments);
int verify(const Arguments& arguments);

// demo.cpp
int demo(const Arguments& arguments);

}  // namespace soden::command
