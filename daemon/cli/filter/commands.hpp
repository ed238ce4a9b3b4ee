#pragma once

// `soden filter`. Each command returns its exit code, or throws. docs/filters.md says what they do.

#include "daemon/cli/arguments.hpp"

namespace soden {

struct Commands;
void declare_filter(const Commands& declare);

namespace filter_command {

// build.cpp
int plan(const Arguments& arguments);
int build(const Arguments& arguments);

// query.cpp
int query(const Arguments& arguments);

// change.cpp
int add(const Arguments& arguments);
int remove(const Arguments& arguments);

// combine.cpp
int merge(const Arguments& arguments);
int intersect(const Arguments& arguments);
int distance(const Arguments& arguments);

// describe.cpp
int info(const Arguments& arguments);

/// Throws the exception in hand again, as an Error if it is the library's.
[[noreturn]] void rethrow_with_remedy();

}  // namespace filter_command
}  // namespace soden
