#pragma once

// Each prints its figures, and throws Wrong at the first wrong answer.

#include <cstdint>
#include <string>

namespace soden::bench {

/// Five lenders each import `rows` phones, check, withdraw, and lose and regain nodes.
void run_story(std::uint64_t rows);
/// One node imports a clean and a messy file of `rows` rows, and a clean one ten times as long.
void run_files(std::uint64_t rows);

/// Five lists of `rows` beside Redis, Serf and, unless `bloom_module` is empty, RedisBloom.
void run_peers(std::uint64_t rows, const std::string& bloom_module);
/// One node takes fifty lists of `rows`.
void run_scale(std::uint64_t rows);
/// A list of `rows` is replaced on thirty nights.
void run_nights(std::uint64_t rows);
/// An idle consortium's traffic and, unless `baseline` is empty, that of one of that other `soden`.
void run_idle(const std::string& baseline);
void run_phones();

/// Checks, a screening and an import of `rows` with guarded lists. Unless `baseline` is empty, open lists
/// too, beside that other `soden`.
void run_guarded(std::uint64_t rows, const std::string& baseline);

/// Checks with a reference, from one client and from many.
void run_records(std::uint64_t rows);

/// Applications in bursts, how soon others see them, and their cost beside a guarded check.
void run_signals(std::uint64_t rows);
/// Five lenders each publish `rows` applications, or at most a million, in every 30 days of a calendar that
/// runs fast.
void run_signal_months(std::uint64_t rows);

// The last two parts of `run_peers`.
void race_serf();
void race_filters(std::uint64_t items);

}  // namespace soden::bench
