#include "daemon/tables/formats/xlsx.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <utility>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/formats/xlsx_workbook.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {
namespace {

/// The parts that a part refers to.
class Links final : public XmlHandler {
 public:
  Links(Archive& archive, const std::filesystem::path& owner) : folder_{owner.parent_path()} {
    const std::string name = folder_ / "_rels" / (owner.filename().string() + ".rels");
    if (archive.has(name)) XmlParser{archive.open(name), *this}.finish();
  }

  void open(std::string_view name, Attributes attributes) override {
    if (name != "Relationship") return;
    if (links_.size() == max_styles) throw damaged_file("it has too many parts");
    const std::string_view type = attributes["Type"];
    std::string target{attributes["Target"]};
    std::ranges::replace(target, '\\', '/');
    links_[std::string{attributes["Id"]}] = {std::string{type.substr(type.rfind('/') + 1)},
                                             (folder_ / target).lexically_normal().relative_path()};
  }

  /// The first part of this type, or the part of this id if it has the type. Empty if there is none.
  [[nodiscard]] std::string find(std::string_view type) const {
    const auto link = std::ranges::find(
        links_, type, [](const auto& entry) { return std::string_view{entry.second.type}; });
    return link == links_.end() ? "" : link->second.part;
  }
  [[nodiscard]] std::string find(std::string_view type, std::string_view id) const {
    const auto link = links_.find(id);
    if (link == links_.end()) throw damaged_file("a sheet is missing");
    return link->second.type == type ? link->second.part : "";
  }

 private:
  struct Link {
    std::string type;
    std::string part;
  };
  std::filesystem::path folder_;
  std::map<std::string, Link, std::less<>> links_;
};

class SheetList final : public XmlHandler {
 public:
  SheetList(std::shared_ptr<Workbook> workbook, const Links& links)
      : workbook_{std::move(workbook)}, links_{links} {}

  void open(std::string_view name, Attributes attributes) override {
    if (name == "workbookPr") workbook_->counts_from_1904 |= is_true(attributes["date1904"]);
    if (name != "sheet") return;
    const bool hidden = attributes["state"] == "hidden" || attributes["state"] == "veryHidden";
    if (hidden && attributes["id"].empty()) return;  // Excel lists a module of macros so.
    check_sheet_count(sheets.size());
    std::string part = links_.find("worksheet", attributes["id"]);
    if (part.empty()) return;
    sheets.push_back(
        {std::string{attributes["name"]}, hidden,
         [workbook = workbook_, part = std::move(part)] { return read_xlsx_sheet(workbook, part); }});
  }

  std::vector<Sheet> sheets;

 private:
  std::shared_ptr<Workbook> workbook_;
  const Links& links_;
};

class StyleList final : public XmlHandler {
 public:
  explicit StyleList(Workbook& workbook) : workbook_{workbook} {}

  void open(std::string_view name, Attributes attributes) override {
    if (workbook_.styles.size() + custom_.size() + struck_fonts_.size() > 2 * max_styles)
      throw damaged_file("it has too many formats");
    const std::uint32_t id = number_of(attributes["numFmtId"]).value_or(0);
    if (name == "cellXfs" || name == "fonts") {
      list_ = name;
    } else if (name == "numFmt") {
      if (!custom_.try_emplace(id, workbook_.number_formats.size()).second) return;
      workbook_.number_formats.emplace_back(workbook_.format_codes.emplace_back(attributes["formatCode"]));
    } else if (name == "font" && list_ == "fonts") {
      struck_fonts_.push_back(false);
    } else if (list_ == "fonts" && !struck_fonts_.empty() && is_strike(name, attributes)) {
      struck_fonts_.back() = true;
    } else if (name == "xf" && list_ == "cellXfs") {
      add_style(id, number_of(attributes["fontId"]).value_or(0));
    }
  }
  void close(std::string_view name) override {
    if (name == list_) list_.clear();
  }

 private:
  void add_style(std::uint32_t id, std::size_t font) {
    const bool built_in_date =
        (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || (id >= 50 && id <= 58);
    const bool built_in_time = (id >= 18 && id <= 21) || (id >= 45 && id <= 47);
    const std::size_t format = custom_.contains(id) ? custom_[id] : 0;
    workbook_.styles.push_back(
        {.format = format,
         .built_in_format = format == 0 ? id : 0,
         .is_date = format == 0 ? built_in_date : workbook_.number_formats[format].is_date(),
         .is_time = format == 0 ? built_in_time : workbook_.number_formats[format].is_time(),
         .struck = font < struck_fonts_.size() && struck_fonts_[font]});
  }

  Workbook& workbook_;
  std::map<std::uint32_t, std::size_t> custom_;
  std::vector<bool> struck_fonts_;
  std::string list_;
};

class StringList final : public XmlHandler {
 public:
  StringList(Workbook& workbook, const OnHold& on_hold) : workbook_{workbook}, on_hold_{on_hold} {}

  void open(std::string_view name, Attributes attributes) override { text_.open(name, attributes); }
  void text(std::string_view piece) override { text_.text(piece); }
  void close(std::string_view name) override {
    text_.close(name);
    if (name != "si") return;
    const std::size_t before = workbook_.strings.size();
    workbook_.struck_strings.push_back(text_.move_to(workbook_.strings));
    on_hold_(workbook_.strings.size() - before + sizeof(std::uint32_t));
    static_assert(max_unpacked_bytes <= UINT32_MAX);
    workbook_.string_ends.push_back(static_cast<std::uint32_t>(workbook_.strings.size()));
  }

 private:
  Workbook& workbook_;
  const OnHold& on_hold_;
  RichText text_;
};

}  // namespace

void RichText::open(std::string_view name, Attributes attributes) {
  run_struck_ |= is_strike(name, attributes);
  in_guide_ |= name == "rPh";
  in_text_ = name == "t" && !in_guide_;
}

void RichText::close(std::string_view name) {
  in_guide_ &= name != "rPh";
  run_struck_ &= name != "r";
  in_text_ = false;
}

void RichText::text(std::string_view piece) {
  if (!in_text_) return;
  append_to_cell(text_, piece);
  struck_ |= run_struck_ && !trimmed(piece).empty();
}

bool RichText::move_to(std::string& out) {
  std::string_view rest = text_;
  // Control characters, and an underscore that would look like this, are saved as _x000D_.
  for (std::size_t at = 0; (at = rest.find("_x00")) != std::string_view::npos && at + 7 <= rest.size();) {
    unsigned code = 0;
    const char* end = rest.data() + at + 6;
    const bool escape =
        std::from_chars(end - 2, end, code, 16).ptr == end && *end == '_' && code > 0 && code < 0x80;
    out += rest.substr(0, at);
    out += escape ? static_cast<char>(code) : '_';
    rest.remove_prefix(at + (escape ? 7 : 1));
  }
  out += rest;
  text_.clear();
  return std::exchange(struck_, false);
}

std::vector<Sheet> xlsx_sheets(const std::shared_ptr<Archive>& archive, const OnHold& on_hold) {
  const auto workbook = std::make_shared<Workbook>();
  workbook->archive = archive;
  const std::string main = Links{*archive, ""}.find("officeDocument");
  const Links links{*archive, main};
  SheetList list{workbook, links};
  if (main.ends_with(".xml")) XmlParser{archive->open(main), list}.finish();
  if (list.sheets.empty()) throw other_format("an Office document with no sheet");
  if (const std::string part = links.find("styles"); !part.empty()) {
    StyleList styles{*workbook};
    XmlParser{archive->open(part), styles}.finish();
  }
  if (const std::string part = links.find("sharedStrings"); archive->has(part)) {
    StringList strings{*workbook, on_hold};
    XmlParser{archive->open(part), strings}.finish();
  }
  return std::move(list.sheets);
}

std::string_view Workbook::shared_string(std::size_t index) const {
  if (index >= string_ends.size()) throw damaged_file("a cell's text is missing");
  const std::size_t start = index == 0 ? 0 : string_ends[index - 1];
  return std::string_view{strings}.substr(start, string_ends[index] - start);
}

}  // namespace soden::tables
