#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "keys/phrase.hpp"

namespace soden {

/// A failure that a user can act on. `what()` reads "cause; remedy" and never quotes a secret.
class Error : public std::runtime_error {
 public:
  /// `code` is the stable snake_case name that programs see.
  Error(std::string code, Phrase cause, const std::string& remedy)
      : std::runtime_error{cause.text + "; " + remedy}, code_{std::move(code)}, cause_{std::move(cause)} {}

  [[nodiscard]] const std::string& code() const noexcept { return code_; }
  /// Its code, if it has one, tells apart the causes that share `code`.
  [[nodiscard]] const Phrase& cause() const noexcept { return cause_; }

  /// The same failure under another code, saying where it arose.
  [[nodiscard]] Error within(std::string code, const std::string& place) const {
    return {std::move(code), place + ": " + what()};
  }

 private:
  Error(std::string code, const std::string& message)
      : std::runtime_error{message}, code_{std::move(code)}, cause_{message} {}

  std::string code_;
  Phrase cause_;
};

/// Bytes from a peer or a disk that are not what they claim to be.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace soden
