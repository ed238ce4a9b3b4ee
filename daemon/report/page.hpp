#pragma once

// HTML that loads nothing and runs nothing. A parameter named `html` is markup; all else is text.

#include <string>
#include <string_view>
#include <vector>

namespace soden::report {

[[nodiscard]] std::string escaped(std::string_view text);

class Page {
 public:
  /// `maker` follows the title in the browser's tab.
  Page(std::string_view title, std::string_view maker);

  /// `style` is empty, `note`, `good` or `bad`.
  void paragraph(std::string_view text, std::string_view style = {});
  void list(const std::vector<std::string>& items);
  /// A heading, and a sentence on how to read what follows.
  void section(std::string_view heading, std::string_view note = {});
  void subsection(std::string_view heading);
  /// A long one starts folded.
  void table(const std::vector<std::vector<std::string>>& rows);
  void add(std::string_view html) { html_ += html; }

  [[nodiscard]] std::string html() const { return html_ + "</body></html>\n"; }

 private:
  std::string html_;
};

}  // namespace soden::report
