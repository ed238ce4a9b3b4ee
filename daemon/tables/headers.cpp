#include "daemon/tables/headers.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "daemon/identifiers/text.hpp"

namespace soden::tables {
namespace {

/// Terms are folded and have no spaces, so that "Phone Number", "phone_number" and "phoneNumber" agree.
struct Vocabulary {
  Field field;
  std::string_view terms;
  std::string_view vague_terms;
};

constexpr std::array<Vocabulary, 14> vocabularies{{
    {Field::phone,
     "phone phones telephone tel mobile cell cellphone msisdn landline dienthoai sdt dt didong dtdd sdtdd "
     "codinh"},
    {Field::national_id,
     "nationalid nationalids nid citizenid idcard idnumber idno identitycard cccd cmnd cmt cmtnd cancuoc "
     "cancuoccongdan chungminhnhandan chungminhthu dinhdanh madinhdanh gttt giaytotuythan"},
    {Field::email, "email emails mail emailaddress thudientu diachiemail"},
    {Field::bank_account,
     "bankaccount bankaccounts accountnumber accountno sotaikhoan stk sotk taikhoannganhang tknganhang "
     "sotaikhoannganhang stknganhang",
     "account taikhoan"},
    {Field::device, "device devices deviceid imei thietbi mathietbi idthietbi"},
    {Field::bank_code, "bankcode bankbin bankid banknumber bin manganhang manh mabin", "bank nganhang"},
    {Field::category, "category phanloai danhmuc mucdo loaivipham", "loai"},
    {Field::listed,
     "listed listedon listedat listeddate datelisted listingdate dateadded added addedon ngayghinhan "
     "ngaythem "
     "ngayduavao ngayduavaodanhsach ngayvaodanhsach ngaylietke ngayniemyet",
     "date ngay ngaythang ngaythangnam"},
    {Field::expires,
     "expires expire expiry expiration expireson expiresat expiresdate expirydate expiredate expirationdate "
     "validuntil until hethan ngayhethan hethieuluc ngayhethieuluc",
     "denngay enddate"},
    {Field::reference, "reference ref referenceid referenceno referencenumber mathamchieu sothamchieu",
     "id loan loanid loanno loannumber loanref contract contractid contractno contractnumber customerid "
     "borrower borrowerid clientid hopdong mahopdong sohopdong mahd sohd makhoanvay makhachhang makh mahoso"},
    {Field::applied,
     "applied appliedon appliedat applieddate applicationdate dateapplied ngaynop ngaynophoso ngaydangky "
     "ngayvay",
     "date day ngay ngaythang ngaythangnam"},
    {Field::repaid, "repaid isrepaid paid paidback datra datrano trano tattoan datattoan"},
    {Field::defaulted, "defaulted default isdefault unpaid bad noxau vono khongtra"},
    {Field::outcome, "outcome result ketqua", "status trangthai"},
}};

/// Words that may stand beside an identifier's name without making it someone else's.
constexpr std::string_view identifier_fillers =
    "so number numbers num no nr customer client borrower debtor applicant contact primary secondary main "
    "other alt alternate home work personal old new or and khachhang khach kh nguoivay lienhe lienlac chinh "
    "phu khac cu moi canhan nharieng the cua hoac va required batbuoc";
constexpr std::string_view date_fillers = "dd mm yy utc";

template <typename Predicate>
bool any_word(std::string_view words, Predicate predicate) {
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    if (predicate(words.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

bool has_word(std::string_view words, std::string_view word) {
  return any_word(words, [&](std::string_view other) { return other == word; });
}

/// Whether `key` is a string of terms and fillers, with at least one term.
bool is_spelled_by(std::string_view key, std::string_view terms, std::string_view fillers) {
  enum Reach : std::uint8_t { unreached, by_fillers, by_a_term };
  std::vector<Reach> reach(key.size() + 1, unreached);
  reach[0] = by_fillers;
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (reach[at] == unreached) continue;
    const auto extend = [&](std::string_view words, Reach how) {
      any_word(words, [&](std::string_view word) {
        if (key.substr(at).starts_with(word))
          reach[at + word.size()] = std::max(reach[at + word.size()], how);
        return false;
      });
    };
    extend(terms, by_a_term);
    extend(fillers, reach[at]);
  }
  return reach.back() == by_a_term;
}

}  // namespace

std::string fold(std::string_view text) {
  std::string plain;
  if (std::ranges::all_of(text, is_ascii)) {
    plain = text;
  } else {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* decomposer = icu::Normalizer2::getNFKDInstance(status);
    if (U_FAILURE(status) != 0) throw std::runtime_error{"ICU has no normalization data"};
    const icu::UnicodeString decomposed = decomposer->normalize(icu::UnicodeString::fromUTF8(text), status);
    icu::UnicodeString bare;
    for (std::int32_t i = 0; i < decomposed.length(); i = decomposed.moveIndex32(i, 1)) {
      const UChar32 c = u_tolower(decomposed.char32At(i));
      if ((U_GET_GC_MASK(c) & (U_GC_MN_MASK | U_GC_CF_MASK)) != 0) continue;
      // The Icelandic eth is often typed for the Vietnamese letter, whose capital it shares.
      bare.append(c == U'đ' || c == U'ð' ? UChar32{'d'} : u_isalnum(c) != 0 ? c : UChar32{' '});
    }
    bare.toUTF8String(plain);
  }
  std::string words;
  for (const char c : plain) {
    if (is_letter(c) || is_digit(c) || !is_ascii(c)) {
      words += to_lower(c);
    } else if (!words.empty() && words.back() != ' ') {
      words += ' ';
    }
  }
  if (words.ends_with(' ')) words.pop_back();
  return words;
}

std::optional<bool> read_outcome(Field field, std::string_view cell) {
  std::string word = fold(cell);
  std::erase(word, ' ');
  if (has_word("repaid paid good datra datrano tattoan datattoan", word)) return true;
  if (has_word("defaulted default unpaid notrepaid bad writtenoff noxau vono khongtra", word)) return false;
  // Under a header such as "outcome", nothing says which way round 1 and 0 are. Folding drops a minus sign.
  if (field == Field::outcome || contains(cell, '-')) return std::nullopt;
  if (has_word("1 yes y true t co roi dung", word) || cell == "1.0") return field == Field::repaid;
  if (has_word("0 no n false f khong chua sai", word) || cell == "0.0") return field != Field::repaid;
  return std::nullopt;
}

Heading heading_of(std::string_view header, Content content) {
  // "Phone 2" is a header, but "Phone 0913582746" and "Date 14/03/2026" are not.
  if (header.size() > 120 || std::ranges::count_if(header, is_digit) > 2) return {};
  std::string key = fold(header);
  std::erase_if(key, [](char c) { return c == ' ' || is_digit(c); });
  if (key.empty()) return {};
  for (const auto& [field, terms, vague_terms] : vocabularies) {
    // Any file may have a list's columns, which help to find its header. Only applications have another date.
    const Content spoken =
        field > Field::expires || content == Content::applications ? content : Content::listings;
    if (!is_read(field, spoken)) continue;
    const bool is_date = field == Field::listed || field == Field::expires || field == Field::applied;
    const std::string_view fillers = kind_of(field) ? identifier_fillers : is_date ? date_fillers : "";
    if (is_spelled_by(key, terms, fillers)) return {field, false};
    if (is_spelled_by(key, vague_terms, fillers)) return {field, true};
  }
  return {};
}

TotalsLabel totals_label(std::string_view cell) {
  // This sees every row, so it turns names away before folding them.
  cell = trimmed(cell);
  if (cell.size() < 3 || cell.size() > 80) return TotalsLabel::no;
  const std::array<char, 2> start{to_lower(cell[0]), to_lower(cell[1])};
  const bool count_in_brackets = cell[0] == '(' && (cell.ends_with("rows)") || cell.ends_with("row)"));
  const bool accented = contains("tc", start[0]) && !is_ascii(start[1]);
  if (count_in_brackets) return TotalsLabel::yes;
  if (!is_letter(start[0]) || !(accented || has_word("to co su gr", {start.data(), 2})))
    return TotalsLabel::no;

  constexpr std::string_view openers = "total totals subtotal grand sum count tong cong";
  constexpr std::string_view followers =
      "total of all rows row records customers entries items amount cong so luong tien khach hang kh dong "
      "nguoi "
      "ban ghi ho vnd";
  const std::string words = fold(cell);
  const std::string_view first = std::string_view{words}.substr(0, words.find(' '));
  const std::string_view rest = trimmed(std::string_view{words}.substr(first.size()));
  if (!has_word(openers, first) || any_word(rest, [&](std::string_view word) {
        return !all_digits(word) && !has_word(followers, word);
      })) {
    return TotalsLabel::no;
  }
  // Without their accents, the words for "total" are also the names Tống and Công.
  if (first != "tong" && first != "cong") return TotalsLabel::yes;
  if (cell.starts_with("Tống") || cell.starts_with("Công") || cell.starts_with("Tòng"))
    return TotalsLabel::no;
  return rest.empty() ? TotalsLabel::perhaps_a_name : TotalsLabel::yes;
}

std::string in_quotes(std::string_view text) {
  text = trimmed(text);
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size < text.size() && size > 0 && (text[size] & 0xC0) == 0x80) --size;
  std::string shown{text.substr(0, size)};
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const bool c1_control = shown[i] == '\xC2' && i + 1 < shown.size() && (shown[i + 1] & 0xE0) == 0x80;
    if (c1_control) shown[i + 1] = ' ';
    if (c1_control || shown[i] == '\x7f' || (is_ascii(shown[i]) && shown[i] < ' ')) shown[i] = ' ';
  }
  return fmt::format("\"{}{}\"", shown, size < text.size() ? "..." : "");
}

std::string column_name(const Layout& layout, std::size_t column) {
  const std::string_view header =
      column < layout.columns.size() ? trimmed(layout.columns[column].header) : "";
  // A header full of digits may be an identifier, and messages reach logs.
  const bool quotable =
      !header.empty() && std::ranges::count_if(header, is_digit) < 6 && !contains(header, '@');
  return quotable ? "column " + in_quotes(header) : fmt::format("column {}", column + 1);
}

}  // namespace soden::tables
