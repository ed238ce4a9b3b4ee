#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace soden {

/// A failure that a user can act on. `what()` reads "cause; remedy" and never quotes a secret.
class Error : public std::runtime_error {
 public:
  /// `code` is the stable snake_case name that programs see.
  Error(std::string code, const std::string& cause, const std::string& remedy)
      : std::runtime_error{cause + "; " + remedy}, code_{std::move(code)} {}

  [[nodiscard]] const std::string& code() const noexcept { return code_; }

  /// The same failure under another code, saying where it arose.
  [[nodiscard]] Error within(std::string code, const std::string& place) const {
    return {std::move(code), place + ": " + what()};
  }

 private:
  Error(std::string code, const std::string& message) : std::runtime_error{message}, code_{std::move(code)} {}

  std::string code_;
};

/// Bytes from a peer or a disk that are not what they claim to be.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace soden
