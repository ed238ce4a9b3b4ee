#pragma once

// HTML that loads nothing and runs nothing. A parameter named `html` is markup; all else is text.

#include <string>
#include <string_view>
#include <vector>

#include "simulations/sim/summary.hpp"

namespace soden::sim {

[[nodiscard]] std::string escaped(std::string_view text);

class Page {
 public:
  explicit Page(std::string_view title);

  /// `style` is empty, `note`, `good` or `bad`.
  void paragraph(std::string_view text, std::string_view style = {});
  void list(const std::vector<std::string>& items);
  /// A heading, and a sentence on how to read what follows.
  void section(std::string_view heading, std::string_view note = {});
  void subsection(std::string_view heading);
  /// A long one starts folded.
  void table(const Table& rows);
  void add(std::string_view html) { html_ += html; }

  [[nodiscard]] std::string html() const { return html_ + "</body></html>\n"; }

 private:
  std::string html_;
};

/// For before a long run. Throws Error `file_unwritable`, and leaves an existing file as it is.
void check_writable(const std::string& path);
void save_page(const std::string& path, const Page& page);

}  // namespace soden::sim
