#pragma once

// Asking a node, and holding each answer against the truth. All throw Wrong.

#include <string>
#include <string_view>

#include "simulations/bench/population.hpp"
#include "tests/support/harness.hpp"

namespace soden::bench {

/// `answer` is the JSON text of one answer.
void expect_answer(std::string_view answer, const Truth& truth, std::uint64_t person);
/// Asks about everyone, in batches.
void expect_answers(const test::Lender& node, const Truth& truth, People people);
/// Runs `soden import`, which must add every row. Returns the seconds that it took.
double timed_import(const test::Lender& node, const std::string& file, std::uint64_t rows);
/// Waits until a node that has been started has built its filters and verified its lists.
void await_loaded(const test::Lender& node);

}  // namespace soden::bench
