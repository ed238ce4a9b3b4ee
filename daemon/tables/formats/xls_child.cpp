#include "daemon/tables/formats/xls_child.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <freexl.h>
#include <gsf/gsf.h>
#include <sys/mman.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/formats/number_format.hpp"
#include "daemon/tables/records.hpp"

namespace soden::tables {
namespace {

void tell(std::FILE* out, XlsMessage message, std::string_view text = {}) {
  fmt::print(out, "{}{}{}", static_cast<char>(message), text, '\0');
}

/// 0 beyond the end.
unsigned word_at(std::string_view bytes, std::size_t at) {
  if (at + 2 > bytes.size()) return 0;
  return static_cast<unsigned char>(bytes[at]) + 256U * static_cast<unsigned char>(bytes[at + 1]);
}

/// What FreeXL would pass over in silence. Only the kinds and flags of records are looked at, never a value.
struct XlsOmissions {
  explicit XlsOmissions(std::string_view stream) {
    while (stream.size() >= 4 && word_at(stream, 0) != 0) {
      const std::string_view body = stream.substr(4, word_at(stream, 2));
      note(word_at(stream, 0), body);
      stream.remove_prefix(4 + body.size());
    }
  }

  void note(unsigned kind, std::string_view body) {
    // As [MS-XLS] numbers them.
    enum : unsigned {
      formula = 0x06,
      eof = 0x0A,
      file_pass = 0x2F,
      font = 0x31,
      bound_sheet = 0x85,
      merge_cells = 0xE5,
      row = 0x208,
      format = 0x41E,
      bof = 0x809,
    };
    unclosed += kind == bof ? 1 : kind == eof ? -1 : 0;
    if (kind == file_pass) fatal = "a password";
    if (!fatal.empty()) return;
    if (kind == formula) fatal = "formulas";
    if (kind == font && (word_at(body, 2) & 0x08U) != 0) hides = "a struck-out font";
    if (kind == row && (word_at(body, 12) & 0x20U) != 0) hides = "hidden or filtered-out rows";
    if (kind == bound_sheet) hidden_sheets.emplace_back(word_at(body, 4) % 4 != 0);
    if (kind == format && body.size() > 5) {
      std::string code{body.substr(5)};
      std::erase(code, '\0');
      loses_zeros |= NumberFormat{code}.adds_digits();
    }
    for (std::size_t at = 2; kind == merge_cells && at + 8 <= body.size(); at += 8)
      merges.push_back({word_at(body, at) + 1, word_at(body, at + 2) + 1, word_at(body, at + 4)});
  }

  std::string_view fatal;
  std::string_view hides;
  std::vector<bool> hidden_sheets;
  std::vector<Merge> merges;
  bool loses_zeros = false;
  int unclosed = 0;
};

/// Empty if the file has none of that name.
std::string stream_named(GsfInfile* file, const char* name) {
  GsfInput* stream = gsf_infile_child_by_name(file, name);
  if (stream == nullptr) return {};
  const auto size = static_cast<std::size_t>(gsf_input_size(stream));
  const guint8* bytes = gsf_input_read(stream, size, nullptr);
  return bytes == nullptr ? std::string{} : std::string{reinterpret_cast<const char*>(bytes), size};
}

/// FreeXL opens only paths, and finds the workbook only in a container laid out as Excel's are. So this
/// puts it alone in a new one, in a file that exists only in memory.
std::string path_in_memory(std::string stream) {
  constexpr std::size_t too_long_for_the_mini_stream = 8192;
  stream.resize(stream.size() + too_long_for_the_mini_stream);
  GsfOutput* memory = gsf_output_memory_new();
  GsfOutfile* container = gsf_outfile_msole_new(memory);
  GsfOutput* workbook = gsf_outfile_new_child(container, "Workbook", 0);
  gsf_output_write(workbook, stream.size(), reinterpret_cast<const guint8*>(stream.data()));
  gsf_output_close(workbook);
  gsf_output_close(reinterpret_cast<GsfOutput*>(container));

  const int descriptor = ::memfd_create("xls", 0);
  std::FILE* file = ::fdopen(descriptor, "w");
  if (file == nullptr) return {};
  const auto size = static_cast<std::size_t>(gsf_output_size(memory));
  const guint8* bytes = gsf_output_memory_get_bytes(reinterpret_cast<GsfOutputMemory*>(memory));
  if (std::fwrite(bytes, 1, size, file) != size || std::fflush(file) != 0) return {};
  return fmt::format("/proc/self/fd/{}", descriptor);
}

std::string text_of_xls_cell(const FreeXL_CellValue& cell) {
  std::string text;
  if (cell.type == FREEXL_CELL_INT) {
    append_number(text, cell.value.int_value);
  } else if (cell.type == FREEXL_CELL_DOUBLE) {
    append_number(text, cell.value.double_value);
  } else if (cell.type != FREEXL_CELL_NULL && cell.value.text_value != nullptr) {
    text = cell.value.text_value;
    if (cell.type == FREEXL_CELL_DATETIME) text = moment_text(text);
  }
  return text;
}

bool tell_sheet(const void* book, unsigned short index, bool hidden, std::FILE* out) {
  const char* name = nullptr;
  unsigned rows = 0;
  unsigned short columns = 0;
  if (freexl_get_worksheet_name(book, index, &name) != FREEXL_OK ||
      freexl_select_active_worksheet(book, index) != FREEXL_OK ||
      freexl_worksheet_dimensions(book, &rows, &columns) != FREEXL_OK)
    return false;
  tell(out, hidden ? XlsMessage::hidden_sheet : XlsMessage::sheet, name != nullptr ? name : "");
  for (unsigned row = 0; row < rows && columns > 0; ++row) {
    for (unsigned short column = 0; column < columns; ++column) {
      FreeXL_CellValue cell{};
      if (freexl_get_cell_value(book, row, column, &cell) != FREEXL_OK) return false;
      tell(out, XlsMessage::cell, text_of_xls_cell(cell));
    }
    tell(out, XlsMessage::row_end);
  }
  return true;
}

void tell_workbook(std::string_view bytes, std::FILE* out) {
  GsfInput* input = gsf_input_memory_new(reinterpret_cast<const guint8*>(bytes.data()),
                                         static_cast<gsf_off_t>(bytes.size()), 0);
  GsfInfile* file = gsf_infile_msole_new(input, nullptr);
  if (file == nullptr) return;
  std::string stream = stream_named(file, "Workbook");
  if (stream.empty()) {
    if (!stream_named(file, "EncryptionInfo").empty()) tell(out, XlsMessage::unreadable, "a password");
    if (!stream_named(file, "Book").empty()) tell(out, XlsMessage::other_file, "an Excel 95 workbook");
    if (!stream_named(file, "WordDocument").empty()) tell(out, XlsMessage::other_file, "a Word document");
    return;
  }
  const XlsOmissions omissions{stream};
  if (!omissions.fatal.empty()) return tell(out, XlsMessage::unreadable, omissions.fatal);
  if (omissions.unclosed != 0) return;
  if (!omissions.hides.empty()) tell(out, XlsMessage::hides, omissions.hides);
  if (omissions.loses_zeros) tell(out, XlsMessage::loses_zeros);
  for (const Merge& merge : omissions.merges)
    tell(out, XlsMessage::merge,
         fmt::format("{:05}{:05}{:05}", merge.first_line, merge.last_line, merge.column));

  const void* book = nullptr;
  unsigned sheets = 0;
  if (freexl_open(path_in_memory(std::move(stream)).c_str(), &book) != FREEXL_OK ||
      freexl_get_info(book, FREEXL_BIFF_SHEET_COUNT, &sheets) != FREEXL_OK)
    return;
  for (unsigned i = 0; i < sheets; ++i) {
    const bool hidden = sheets == omissions.hidden_sheets.size() && omissions.hidden_sheets[i];
    if (!tell_sheet(book, static_cast<unsigned short>(i), hidden, out)) return;
  }
  tell(out, XlsMessage::end);
}

}  // namespace

void tell_xls(std::string_view bytes, int out) {
  std::FILE* file = ::fdopen(out, "w");
  if (file == nullptr) return;
  tell_workbook(bytes, file);
  std::fflush(file);
}

}  // namespace soden::tables
