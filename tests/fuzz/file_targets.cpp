// Users' files, as `import` and `screen` read them.

#include <algorithm>
#include <array>

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "daemon/identifiers/canonical.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/tables/reader.hpp"
#include "daemon/tables/writer.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/byte_source.hpp"
#include "tests/support/zip_of.hpp"

namespace soden::fuzz {
namespace {

using namespace std::string_view_literals;

/// All that a reader makes of a file that arrives `step` bytes at a time. Nothing if it refuses the file.
std::optional<std::string> transcript_of(std::string_view file, std::size_t step) {
  const FileOptions options{
      .region = "VN", .categories = {"late", "default", "fraud"}, .today = parse_iso_day("2026-03-14")};
  const auto source = [rest = source_of(file), step](std::span<char> buffer) {
    return rest(buffer.first(std::min(step, buffer.size())));
  };
  return attempt<Error>([&] {
    const Canonicalizer canonicalizer{options.region};
    TableReader reader{source, options};
    const Annotator annotator{reader.layout(), {"reason", "identifiers"}};
    std::string transcript = reader.layout().describe();
    annotator.begin(transcript);
    while (const Row* row = reader.next()) {
      expect(row->person.empty() != (row->type == RowType::person),
             "a person, and nothing else, has identifiers");
      expect(row->rejection.empty() != (row->type == RowType::rejected || row->type == RowType::left_off),
             "a row that is rejected or left off has a reason");
      expect(row->category.value_or(0) < options.categories.size(), "a category is one of the consortium's");
      const Day listed = row->listed.value_or(first_day);
      const Day expires = row->expires.value_or(last_day);
      expect(first_day <= listed && listed <= expires && expires <= last_day,
             "a listing's days are in order");
      std::string person = fmt::format("{} {} {}", row->line, format_day(listed), format_day(expires));
      for (const auto& [kind, value] : row->person) {
        std::string again;
        expect(canonicalizer.canonicalize(kind, value, again) && again == value,
               "a row's identifiers are canonical");
        person += ' ' + value;
      }
      annotator.append(transcript, annotator.keep(*row),
                       std::array<std::string_view, 2>{row->rejection.text, person});
    }
    return transcript;
  });
}

/// The first byte says how many of the rest arrive at a time.
bool run_file(ByteView input) {
  const std::size_t step = 1 + take_byte(input);
  const auto transcript = transcript_of(text_of(input), input.size() + 1);
  expect(transcript == transcript_of(text_of(input), step), "a file reads the same however it arrives");
  return transcript.has_value();
}

/// The parts of a workbook, from their texts with zeros between. No fuzzer gets past an archive's checksums.
std::string workbook_of(std::string_view texts) {
  std::vector<std::string> xml;
  boost::split(xml, texts, [](char c) { return c == '\0'; });
  xml.resize(5);
  return zip_of({{"_rels/.rels", R"(<a><Relationship Id="1" Type="/officeDocument" Target="book.xml"/></a>)"},
                 {"_rels/book.xml.rels", xml[0]},
                 {"book.xml", xml[1]},
                 {"styles.xml", xml[2]},
                 {"strings.xml", xml[3]},
                 {"sheet.xml", xml[4]}});
}

bool run_workbook(ByteView input) { return transcript_of(workbook_of(text_of(input)), 4096).has_value(); }

std::vector<Bytes> workbook_seeds() {
  constexpr std::array<std::string_view, 5> parts{
      R"(<a><Relationship Id="1" Type="/worksheet" Target="sheet.xml"/>)"
      R"(<Relationship Id="2" Type="/styles" Target="styles.xml"/>)"
      R"(<Relationship Id="3" Type="/sharedStrings" Target="strings.xml"/></a>)",
      R"(<workbook><workbookPr date1904="0"/><sheet name="Nợ xấu" id="1"/></workbook>)",
      R"(<styleSheet><numFmt numFmtId="164" formatCode="0000000000"/>)"
      R"(<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>)",
      R"(<sst><si><t>SĐT</t></si><si><r><t>Ng</t></r><r><t>_x00E0_y</t></r></si></sst>)",
      R"(<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>)"
      R"(<row r="2"><c r="A2" s="2"><v>913582746</v></c><c r="B2" s="1"><v>45000.5</v></c></row>)"
      R"(<row r="4"><c t="inlineStr"><is><t>0987654321</t></is></c><c r="D4" t="b"><v>1</v></c></row>)"
      R"(<row><c><v>8.4913582746E+10</v></c></row></sheetData></worksheet>)"};
  return seeds_from({fmt::format("{}", fmt::join(parts, "\0"sv))});
}

std::vector<Bytes> file_seeds() {
  constexpr std::string_view clean =
      "phone,national_id,email,category,listed,expires\n"
      "0913582746,001099012345,a@b.vn,fraud,2026-01-02,2027-01-02\n";
  constexpr std::string_view bare = "0913582746\n+84 168 358 2746\n091358xxxx\n";
  constexpr std::string_view messy =
      "\uFEFFDANH SÁCH;;\r\n;;\r\nSTT;Số điện thoại;Ngày\r\n"
      "1;\"0913 582 746 / 0987654321\";25/12/2025\r\n2;8.49E+10;45000\r\nTổng cộng;2;\r\n";
  constexpr std::string_view quoted =
      "sep=|\nbank_code|bank_account|device|note\n970436|0011001234567|ab-12|\"=say \"\"hi\"\"\nthere\"\n";
  constexpr std::string_view json_lines =
      "{\"phone\": [\"0913582746\"], \"category\": \"late\"}\n{\"email\": \"a@b.vn\", \"x\": {\"y\": "
      "null}}\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : "phone\tx\n0913582746\t\n"sv) utf16 += {c, '\0'};

  std::vector<Bytes> seeds = seeds_from({clean, bare, messy, quoted, json_lines, utf16});
  seeds.push_back(copy_of(bytes_of(workbook_of(text_of(workbook_seeds().front())))));
  for (Bytes& seed : seeds) seed = after_byte(2, seed);
  return seeds;
}

/// The formats that are text with a structure, each of which has to be whole to be read.
std::vector<Bytes> document_seeds() {
  constexpr std::string_view page =
      "<html><style>.p{text-decoration:line-through}</style><table><tr><th colspan=2>Tên<th>SĐT"
      "<tr class=p><td rowspan=2>a<td>b<td>0913582746<br>0987654321<tr><td><s>c</s><td>0913582747</table>";
  constexpr std::string_view rows =
      R"(<r><c id="1"><phone>0913582746</phone></c><c><field name="email">a@b.vn</field></c></r>)";
  constexpr std::string_view excel =
      R"(<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Style ID="z">)"
      R"(<NumberFormat Format="[&lt;9]\00;0000000000"/></Style><Worksheet><Column Span="1" StyleID="z"/>)"
      R"(<Row><Cell Index="2"><Data>phone</Data></Cell></Row>)"
      R"(<Row Index="3"><Cell MergeDown="1"/><Cell><Data Type="Number">913582746</Data></Cell></Row>)"
      R"(</Worksheet></Workbook>)";
  constexpr std::string_view open_document =
      R"(<d mimetype="application/vnd.oasis.opendocument.spreadsheet"><spreadsheet><table>)"
      R"(<table-row><table-cell><p>phone</p></table-cell><table-cell number-columns-repeated="9"/></table-row>)"
      R"(<table-row number-rows-repeated="2"><table-cell value="913582746"><p>0913582746</p></table-cell>)"
      R"(</table-row></table></spreadsheet></d>)";
  constexpr std::string_view array =
      R"({"data": [{"phone": "0913582746", "x": {"y": [1]}}, {"email": "a@b.vn"}]})";
  constexpr std::string_view widths =
      "SQL> select\n  2  x\nTEN  SDT\n---- ----------\nLý   0913582746\n\n1 row selected.\n";
  constexpr std::string_view bars = "+--+--+\n| a | sdt |\n+--+--+\n| ~~b~~ | 0913582746 |\n";
  constexpr std::string_view comments = "# x\n0913582746 # y\n";

  std::vector<Bytes> seeds = seeds_from({page, rows, excel, open_document, array, widths, bars, comments});
  seeds.push_back(copy_of(bytes_of(zip_of({{"a.csv", "phone\n0913582746\n"}}, ZIP_CM_DEFLATE))));
  for (Bytes& seed : seeds) seed = after_byte(2, seed);
  return seeds;
}

}  // namespace

std::vector<Target> file_targets() {
  return {{"file", run_file, file_seeds},
          {"document", run_file, document_seeds},
          {"workbook", run_workbook, workbook_seeds}};
}

}  // namespace soden::fuzz
