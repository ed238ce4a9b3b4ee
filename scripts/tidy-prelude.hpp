#pragma once

// Cap'n Proto 0.9 counts on C++20 to reverse these, which clang has not done since P2468.
namespace kj {
class StringPtr;
bool operator==(const char* text, const StringPtr& other);
bool operator!=(const char* text, const StringPtr& other);
}  // namespace kj
