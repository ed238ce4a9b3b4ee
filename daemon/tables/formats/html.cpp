#include "daemon/tables/formats/html.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <memory>
#include <new>
#include <string>

#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>
#include <libxml/HTMLparser.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/formats/grid.hpp"
#include "daemon/tables/formats/xml.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {
namespace {

struct Appearance {
  bool hidden = false;
  bool struck = false;

  void add(Appearance other) {
    hidden |= other.hidden;
    struck |= other.struck;
  }
};

Appearance appearance_in(std::string_view declarations) {
  std::string text;
  for (const char c : declarations) {
    if (!is_space(c)) text += to_lower(c);
  }
  return {.hidden = contains(text, "display:none") || contains(text, "visibility:hidden") ||
                    contains(text, "visibility:collapse"),
          .struck = contains(text, ":line-through") || contains(text, "underlineline-through") ||
                    contains(text, "text-line-through:single")};
}

std::vector<std::string> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  boost::split(
      pieces, text, [&](char c) { return contains(separators, c); }, boost::token_compress_on);
  return pieces;
}

/// The classes that a page's styles hide or strike out. A rule counts for the last class that its selector
/// names, so that `tr.paid td` strikes a row, whatever else the selector asks for.
class PageStyles {
 public:
  void add(std::string_view css) {
    for (std::size_t end = 0; (end = css.find('}')) != std::string_view::npos; css.remove_prefix(end + 1)) {
      const std::size_t brace = css.rfind('{', end);
      if (brace == std::string_view::npos) continue;
      const Appearance appearance = appearance_in(css.substr(brace + 1, end - brace - 1));
      if (!appearance.hidden && !appearance.struck) continue;
      for (const std::string& selector : pieces_of(css.substr(0, brace), ",")) {
        const std::size_t dot = selector.rfind('.');
        if (dot == std::string::npos) continue;
        if (classes_.size() == max_styles) throw damaged_file("it has too many formats");
        const std::size_t name_end = std::min(selector.find_first_of(" \t\r\n>", dot), selector.size());
        // `.list thead` hides a part of what has the class, and not the whole.
        const std::string_view part = trimmed(std::string_view{selector}.substr(name_end));
        if (part.empty() || part.ends_with("td") || !appearance.hidden)
          classes_[selector.substr(dot + 1, name_end - dot - 1)].add(appearance);
      }
    }
  }

  [[nodiscard]] Appearance of(std::string_view class_names) const {
    Appearance appearance;
    if (classes_.empty() || class_names.empty()) return appearance;
    for (const std::string& name : pieces_of(class_names, " \t\r\n")) {
      if (const auto known = classes_.find(name); known != classes_.end()) appearance.add(known->second);
    }
    return appearance;
  }

 private:
  std::map<std::string, Appearance> classes_;
};

/// Lays out cells as a browser does, around those that span from above.
class HtmlTable {
 public:
  explicit HtmlTable(Grid& grid) : grid_{&grid} {}

  void open_row(bool hidden) {
    close_row();
    in_row_ = true;
    row_hidden_ = hidden;
    shows_cell_ = false;
    next_column_ = 0;
  }

  void close_row() {
    close_cell();
    if (std::exchange(in_row_, false)) grid_->end_row(row_hidden_ || !shows_cell_);
  }

  void open_cell(Attributes attributes, bool hidden) {
    if (!in_row_) open_row(false);
    close_cell();
    const std::uint64_t line = grid_->line();
    const std::size_t start = next_column_;
    while (next_column_ < taken_through_.size() && taken_through_[next_column_] >= line) ++next_column_;
    column_ = next_column_;
    next_column_ += std::clamp<std::size_t>(span_in(attributes["colspan"]), 1, max_columns);
    grid_->charge(next_column_ - start);
    if (const std::uint64_t rows = span_in(attributes["rowspan"]); rows != 1 && column_ < max_columns) {
      const std::uint64_t last = rows == 0 ? max_sheet_rows : line + rows - 1;
      taken_through_.resize(std::max(taken_through_.size(), next_column_));
      for (std::size_t column = column_; column < next_column_; ++column) taken_through_[column] = last;
      note_merge(grid_->format.merges, {line, last, column_});
    }
    in_cell_ = true;
    cell_hidden_ = hidden;
    shows_cell_ |= !hidden;
  }

  void close_cell() {
    if (std::exchange(in_cell_, false)) grid_->put(column_, trimmed(text_), struck_);
    text_.clear();
    struck_ = false;
  }

  /// No cell spans out of its `thead` or `tbody`.
  void close_section() {
    close_row();
    taken_through_.clear();
  }

  void text(std::string_view piece, Appearance appearance) {
    // A hidden column still counts, but a hidden part of a cell, such as a key to sort by, does not.
    if (!in_cell_ || (appearance.hidden && !cell_hidden_)) return;
    for (const char& c : piece) {
      if (!is_space(c)) {
        append_to_cell(text_, {&c, 1});
        struck_ |= appearance.struck;
      } else if (!text_.empty() && !is_space(text_.back())) {
        text_ += ' ';
      }
    }
  }

  void break_line() {
    if (text_.empty()) return;
    if (is_space(text_.back())) text_.pop_back();
    text_ += '\n';
  }

 private:
  static std::uint32_t span_in(std::string_view attribute) {
    const std::string_view text = trimmed(attribute);
    return number_of(text).value_or(all_digits(text) ? UINT32_MAX : 1);
  }

  Grid* grid_;
  /// For each column, the last line that a cell from above covers.
  std::vector<std::uint64_t> taken_through_;
  bool in_row_ = false;
  bool row_hidden_ = false;
  bool shows_cell_ = false;
  std::size_t next_column_ = 0;

  bool in_cell_ = false;
  bool cell_hidden_ = false;
  std::size_t column_ = 0;
  std::string text_;
  bool struck_ = false;
};

class HtmlHandler final : public XmlHandler {
 public:
  explicit HtmlHandler(const OnHold& on_hold) : book_{on_hold} {}

  void open(std::string_view name, Attributes attributes) override {
    // Deeper than XML may go, since reports lay tables out in tables and leave tags open.
    if (open_.size() > 4 * max_depth) throw damaged_file("its HTML nests too deeply");
    Appearance appearance = open_.back();
    appearance.add(appearance_in(attributes["style"]));
    appearance.add(styles_.of(attributes["class"]));
    // LibreOffice puts a cell's note in a <comment>.
    appearance.add({.hidden = attributes.has("hidden") || name == "comment",
                    .struck = name == "s" || name == "del" || name == "strike"});
    if (name == "table") {
      const std::string_view id = attributes["id"];
      std::string title = id.empty() ? fmt::format("table {}", book_.sheets().size() + 1) : std::string{id};
      tables_.emplace_back(book_.add(std::move(title), std::exchange(appearance.hidden, false)));
    }
    open_.push_back(appearance);
    in_style_ = name == "style";
    in_script_ = name == "script";
    if (tables_.empty()) return;
    HtmlTable& table = tables_.back();
    if (name == "tr" || name == "caption") table.open_row(appearance.hidden);
    if (name == "td" || name == "th" || name == "caption") table.open_cell(attributes, appearance.hidden);
    if (breaks_line(name)) table.break_line();
  }

  void text(std::string_view piece) override {
    if (in_style_) {
      css_ += piece;
    } else if (!in_script_ && !tables_.empty()) {
      tables_.back().text(piece, open_.back());
    }
  }

  void close(std::string_view name) override {
    if (open_.size() > 1) open_.pop_back();
    in_script_ = false;
    if (std::exchange(in_style_, false)) styles_.add(std::exchange(css_, {}));
    if (tables_.empty()) return;
    HtmlTable& table = tables_.back();
    if (name == "td" || name == "th") table.close_cell();
    if (name == "tr" || name == "caption") table.close_row();
    if (name == "thead" || name == "tbody" || name == "tfoot" || name == "table") table.close_section();
    if (breaks_line(name)) table.break_line();
    if (name == "table") tables_.pop_back();
  }

  [[nodiscard]] bool in_table() const { return !tables_.empty(); }
  [[nodiscard]] const std::vector<Sheet>& sheets() const { return book_.sheets(); }

  /// What it threw, kept until the C parser has returned.
  std::exception_ptr failure;

 private:
  static bool breaks_line(std::string_view name) {
    return name == "br" || name == "p" || name == "div" || name == "li";
  }

  GridBook book_;
  PageStyles styles_;
  std::vector<Appearance> open_{Appearance{}};
  std::vector<HtmlTable> tables_;
  std::string css_;
  bool in_style_ = false;
  bool in_script_ = false;
};

template <typename Event>
void deliver_html(void* context, Event event) noexcept {
  auto* parser = static_cast<htmlParserCtxt*>(context);
  auto& handler = *static_cast<HtmlHandler*>(parser->_private);
  if (handler.failure) return;
  try {
    event(handler);
  } catch (...) {
    handler.failure = std::current_exception();
    parser->disableSAX = 1;
    parser->instate = XML_PARSER_EOF;  // xmlStopParser would free the input under the parser's feet.
  }
}

const char* chars_of(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

/// With only these callbacks the parser builds no tree, and loads no DTD or entity.
htmlSAXHandler html_callbacks() {
  htmlSAXHandler sax{};
  sax.startElement = [](void* context, const xmlChar* name, const xmlChar** pairs) {
    deliver_html(context, [&](HtmlHandler& handler) {
      handler.open(chars_of(name), Attributes{reinterpret_cast<const char**>(pairs)});
    });
  };
  sax.endElement = [](void* context, const xmlChar* name) {
    deliver_html(context, [&](HtmlHandler& handler) { handler.close(chars_of(name)); });
  };
  sax.characters = sax.ignorableWhitespace =
      sax.cdataBlock = [](void* context, const xmlChar* text, int size) {
        deliver_html(context, [&](HtmlHandler& handler) {
          handler.text({chars_of(text), static_cast<std::size_t>(size)});
        });
      };
  return sax;
}

/// The parser closes whatever is open at the end, so it would take a download that broke off for whole.
void refuse_cut_page(std::string_view html) {
  const auto is_tag = [&](std::size_t at, std::string_view tag) {
    return std::ranges::equal(html.substr(at, tag.size()), tag, {}, to_lower);
  };
  for (std::size_t at = html.size(); at-- > 0 && !is_tag(at, "</table");) {
    if (is_tag(at, "<td") || is_tag(at, "<tr>")) throw damaged_file("its table does not end");
  }
}

/// The parser compares each attribute of a tag with all those before it.
void refuse_crowded_tags(std::string_view html) {
  constexpr std::size_t max_gaps = 4096;
  for (std::size_t at = 0; (at = html.find('<', at)) != std::string_view::npos && ++at < html.size();) {
    if (!is_letter(html[at])) continue;
    for (std::size_t gaps = 0; at < html.size() && html[at] != '>'; ++at) {
      const bool quoted = html[at - 1] == '=' && (html[at] == '"' || html[at] == '\'');
      if ((quoted || is_space(html[at])) && ++gaps > max_gaps) throw damaged_file("a tag does not end");
      if (quoted) at = std::min(html.find(html[at], at + 1), html.size());
    }
  }
}

}  // namespace

std::vector<Sheet> html_sheets(std::string_view html, const OnHold& on_hold) {
  refuse_cut_page(html);
  refuse_crowded_tags(html);
  [[maybe_unused]] static const bool initialized = (xmlInitParser(), true);
  const std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxt*)> parser{htmlNewParserCtxt(),
                                                                          htmlFreeParserCtxt};
  if (!parser) throw std::bad_alloc{};
  HtmlHandler handler{on_hold};
  *parser->sax = html_callbacks();
  parser->_private = &handler;
  static_assert(max_held_bytes <= INT32_MAX);
  constexpr int options =
      HTML_PARSE_NONET | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_IGNORE_ENC;
  xmlFreeDoc(htmlCtxtReadMemory(parser.get(), html.data(), static_cast<int>(html.size()), nullptr, "UTF-8",
                                options));
  if (handler.failure) std::rethrow_exception(handler.failure);
  if (handler.in_table() || parser->disableSAX != 0) throw damaged_file("its HTML cannot be followed");
  return handler.sheets();
}

}  // namespace soden::tables
