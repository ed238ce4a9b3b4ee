#include "daemon/report/page.hpp"

#include <fmt/format.h>

namespace soden::report {
namespace {

constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 960px;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin: 0 }
h2 { font-size: 1.15rem; margin: 2rem 0 0 }
h3 { font-size: 1rem; margin: 1.2rem 0 .2rem }
p, ul { margin: .5rem 0 }
ul { padding-left: 1.2rem }
.note { color: #556070; margin-top: .1rem }
.good, .bad { padding: .5rem .8rem; border-left: 4px solid; font-weight: 600 }
.good { background: #e9f6f0; border-color: #009e73 }
.bad { background: #fdeee6; border-color: #d55e00 }
.wide { overflow-x: auto; overflow-wrap: normal }
table { border-collapse: collapse; margin: .6rem 0; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .2rem 0 .2rem 1.6rem; text-align: right; border-bottom: 1px solid #e3e7ec }
th:first-child, td:first-child { padding-left: 0; text-align: left }
svg { display: block; width: 100%; min-width: 640px; font-size: 12px }
svg text { fill: #556070 }
.legend { font-size: 13px }
.legend span { margin-right: 1.2rem; white-space: nowrap }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .35em }
</style>
)";

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_markup = std::string_view{"&<>\"'"}.find(c) != std::string_view::npos;
    html += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string{c};
  }
  return html;
}

Page::Page(std::string_view title, std::string_view maker)
    : html_{fmt::format("{0}<title>{1} - {2}</title></head><body>\n<h1>{1}</h1>\n", page_head, escaped(title),
                        escaped(maker))} {}

void Page::paragraph(std::string_view text, std::string_view style) {
  if (!text.empty()) html_ += fmt::format("<p class=\"{}\">{}</p>\n", style, escaped(text));
}

void Page::list(const std::vector<std::string>& items) {
  html_ += "<ul>";
  for (const std::string& item : items) html_ += fmt::format("<li>{}</li>", escaped(item));
  html_ += "</ul>\n";
}

void Page::section(std::string_view heading, std::string_view note) {
  html_ += fmt::format("<h2>{}</h2>\n", escaped(heading));
  paragraph(note, "note");
}

void Page::subsection(std::string_view heading) { html_ += fmt::format("<h3>{}</h3>\n", escaped(heading)); }

void Page::table(const std::vector<std::vector<std::string>>& rows) {
  const bool is_long = rows.size() > 31;
  if (is_long) html_ += fmt::format("<details><summary>Show all {} rows</summary>", rows.size() - 1);
  html_ += "<div class=\"wide\"><table>\n";
  for (const auto& row : rows) {
    html_ += "<tr>";
    for (const std::string& cell : row) {
      html_ += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", escaped(cell));
    }
    html_ += "</tr>\n";
  }
  html_ += is_long ? "</table></div></details>\n" : "</table></div>\n";
}

}  // namespace soden::report
