#pragma once

#include <string>

#include "daemon/json/json.hpp"
#include "daemon/services/answers.hpp"

namespace soden {

/// Writes answers straight into JSON text, since most of each is the same for a whole batch. The names of
/// members and categories never need escaping.
class AnswerWriter {
 public:
  explicit AnswerWriter(const Answers& answers);
  void append(std::string& out, std::size_t person);
  /// Whether the answer is that of everyone else for whom this is true.
  [[nodiscard]] bool is_usual(std::size_t person) const;

 private:
  [[nodiscard]] bool is_recorded(std::size_t person) const;
  void append_unrecorded(std::string& out, std::size_t person);
  void append_unmatched(std::string& out, std::size_t person);
  void append_ending(std::string& out, std::size_t person);

  const Answers& answers_;
  /// What follows the unasked lenders in any answer.
  std::string ending_;
  /// The whole answer for someone with no match, once there has been one.
  std::string unmatched_;
  /// The latest that was written, which the next nearly always repeats.
  const risk::Ruling* ruling_ = nullptr;
  std::string ruling_text_;
};

/// One person's answer, alone.
[[nodiscard]] std::string answer_text(const Answers& answers, std::size_t person);

}  // namespace soden
