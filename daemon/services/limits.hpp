#pragma once

// What one request may ask for. docs/http.md states these.

#include <chrono>
#include <cstddef>

#include "keys/error.hpp"
#include "keys/time.hpp"

namespace soden {

/// On each socket.
inline constexpr std::size_t max_connections = 1024;

/// How long a TCP client has to shake hands, and then to show a token, and how much it may send till then.
inline constexpr std::chrono::seconds max_stranger_idle{10};
inline constexpr std::size_t max_stranger_bytes = 8 << 10;

inline constexpr std::size_t max_request_bytes = 64 << 10;
inline constexpr std::size_t max_batch_bytes = 8 << 20;
inline constexpr std::size_t max_batch_people = 10'000;
inline constexpr std::size_t max_person_identifiers = 100;
inline constexpr std::size_t max_json_depth = 8;

inline constexpr std::size_t max_file_identifiers = 200'000'000;
inline constexpr std::size_t max_file_borrowers = 5'000'000;
inline constexpr std::size_t max_file_applications = 10'000'000;
/// One identifier's rows are all dealt with in one step of the writer.
inline constexpr std::size_t max_rows_of_identifier = 1'000'000;
/// What jobs leave free for the writer, the links and other clients.
inline constexpr std::size_t memory_kept_from_jobs = 160 << 20;
inline constexpr std::size_t max_screened_bytes = 64 << 20;
inline constexpr std::size_t max_rejects_bytes = 64 << 20;

inline constexpr std::size_t max_tokens = 1000;
inline constexpr std::size_t max_webhooks = 8;
inline constexpr std::size_t max_checks_explained = 100;
inline constexpr std::size_t max_allowances = 50'000;

/// A page of the audit chain that is shorter than this is the last.
inline constexpr std::size_t audit_page_bytes = 4 << 20;

/// How long a check waits for the clock that it demands.
inline constexpr Duration usual_clock_wait = std::chrono::seconds{5};
inline constexpr Duration max_clock_wait = std::chrono::minutes{1};
/// How long a change waits for the members to hold it.
inline constexpr Duration usual_receipt_wait = std::chrono::seconds{30};
inline constexpr Duration max_receipt_wait = std::chrono::hours{1};
/// How long a change waits for a node that has just started or joined.
inline constexpr Duration readiness_wait = std::chrono::seconds{10};

inline Error too_many_identifiers_error() {
  return {"too_large", "a person has more than " + std::to_string(max_person_identifiers) + " identifiers",
          "use a batch or a file for many people"};
}

}  // namespace soden
