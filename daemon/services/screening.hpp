#pragma once

#include <functional>
#include <map>
#include <span>

#include "daemon/services/answers.hpp"
#include "daemon/services/evidence.hpp"
#include "daemon/tables/workbook_writer.hpp"
#include "daemon/tables/writer.hpp"

namespace soden::service {

/// Holds a file's rows until a batch of them is answered, and writes them back in order, as CSV.
class Screening {
 public:
  /// What became of one person's or rejected row.
  struct Outcome {
    std::uint64_t line = 0;
    /// Null for a row that is invalid.
    const Answers* answers = nullptr;
    std::size_t person = 0;
    /// Beside answers, it is about a cell that the check had to go without.
    std::string_view rejection;
  };
  /// Gives a batch's answers. It is called once, after the next batch has been asked about.
  using Awaited = std::function<Answers()>;
  struct Ends {
    /// `incomplete` is as in `Answers`.
    std::function<Awaited(std::span<const Person> people, std::vector<std::size_t> incomplete,
                          const References& references)>
        ask;
    /// Empty if no CSV is wanted.
    std::function<void(std::string_view csv)> write;
    std::function<void(const Outcome& outcome)> hear;
    /// Gets the same rows as the CSV, if it is set.
    WorkbookWriter* workbook = nullptr;
  };

  /// If the layout has references, each answer is to be recorded, and the CSV gives its `check_id`.
  /// `categories` are mildest first.
  Screening(const Layout& layout, std::vector<std::string> categories, bool has_signals, Ends ends);

  void take(const Row& row);
  /// Returns how many rows had each verdict, `invalid` among them. Rows left off have none.
  std::map<std::string_view, std::uint64_t> finish();

 private:
  struct Waiting {
    Annotator::KeptRow row;
    std::uint64_t line = 0;
    std::string rejection;
    bool is_asked = false;
  };

  /// Asks about the rows that have gathered, and writes those that were asked about before.
  void flush();
  void write_answered(const std::vector<Waiting>& rows, const Answers& answers);

  std::vector<std::string> categories_;
  bool has_signals_;
  Ends ends_;
  Annotator annotator_;
  std::string out_;
  std::vector<Waiting> waiting_;
  std::vector<Waiting> asked_;
  Awaited awaited_;
  std::size_t waiting_bytes_ = 0;
  std::vector<Person> people_;
  std::vector<std::size_t> incomplete_;
  References references_;
  std::map<std::string_view, std::uint64_t> verdicts_{
      {"clear", 0}, {"invalid", 0}, {"listed", 0}, {"unknown", 0}};
};

}  // namespace soden::service
