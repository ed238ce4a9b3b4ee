// [notice], in soden.toml.

#include <fmt/format.h>

#include "daemon/config/config.hpp"
#include "daemon/config/config_reader.hpp"

namespace soden {

const std::string_view default_notice =
    R"toml(# What `soden notice` tells a customer. A line that is left out keeps this wording.
[notice.vi]
lender = ""  # Empty for this node's name.
contact = "bộ phận chăm sóc khách hàng của chúng tôi"
text = """
{lender}: THÔNG BÁO VỀ HỒ SƠ VAY {reference}
Ngày kiểm tra: {date}. Mã kiểm tra: {check_id}.

{decision} Chúng tôi đã đối chiếu hồ sơ với danh sách mà các bên cho vay chia sẻ với nhau. Căn cứ:
{grounds}

Nếu thông tin trên không đúng, Quý khách có thể khiếu nại. Vui lòng liên hệ {contact}, nêu mã kiểm tra, \
và gửi kèm giấy tờ chứng minh, như giấy xác nhận tất toán, hợp đồng thuê bao hoặc đơn trình báo mất giấy tờ. \
Chúng tôi sẽ đề nghị bên đã ghi nhận thông tin xem xét lại, và thông báo kết quả cho Quý khách.
Quý khách cũng có thể yêu cầu xem, chỉnh sửa hoặc xóa dữ liệu cá nhân mà chúng tôi lưu giữ.
"""
deny = "Chúng tôi rất tiếc chưa thể chấp thuận hồ sơ của Quý khách."
review = "Hồ sơ của Quý khách cần được xem xét thêm."
listing = "{identifier} của Quý khách được {by} ghi nhận ngày {listed}, với lý do: {category}."
disputed = " Ghi nhận này đang được xem xét lại."
settled = " Khoản nợ đã được tất toán ngày {settled}."
protective = "{identifier} của Quý khách đang được bảo vệ ({category}), nên chúng tôi cần xác minh thêm danh tính."
applications = "Gần đây đã có hồ sơ vay dùng thông tin của Quý khách tại bên cho vay khác."
borrowing = "Bên cho vay khác ghi nhận một khoản vay chưa tất toán dùng thông tin của Quý khách."
risk = "Theo đánh giá tự động dựa trên các hồ sơ tương tự trước đây, rủi ro không trả nợ ở mức cao."
unchecked = "Tại thời điểm đó, chúng tôi chưa thể đối chiếu đầy đủ các danh sách."
policy = "Chính sách tín dụng của chúng tôi."
this_lender = "chúng tôi"
another_lender = "một bên cho vay khác"
date = "{day}/{month}/{year}"
phone = "Số điện thoại"
national_id = "Số định danh cá nhân"
email = "Địa chỉ email"
bank_account = "Số tài khoản ngân hàng"
device = "Thiết bị"
late = "chậm trả nợ"
default = "không trả nợ"
fraud = "dấu hiệu gian lận"

[notice.en]
lender = ""
contact = "our customer service"
text = """
{lender}: NOTICE ON APPLICATION {reference}
Checked on {date}. Check number: {check_id}.

{decision} We compared it with the lists that lenders share with each other. The grounds:
{grounds}

If this is wrong, you can dispute it. Contact {contact}, quote the check number, and send what shows it, \
such as a settlement letter, a SIM contract or a police report. \
We will ask whoever made the entry to review it, and tell you the result.
You can also ask to see, correct or erase the personal data that we hold.
"""
deny = "We are sorry that we cannot approve your application."
review = "Your application needs a further review."
listing = "Your {identifier} was listed by {by} on {listed}, for {category}."
disputed = " That entry is under review."
settled = " It was settled on {settled}."
protective = "Your {identifier} is protected because of {category}, so we must take more care to verify who you are."
applications = "Your details were recently used to apply to another lender."
borrowing = "Another lender reports an open loan under your details."
risk = "An automatic comparison with past applications puts the risk of not repaying high."
unchecked = "We could not consult every list at the time."
policy = "Our credit policy."
this_lender = "us"
another_lender = "another lender"
date = "{year}-{month}-{day}"
phone = "phone number"
national_id = "national ID"
email = "email address"
bank_account = "bank account"
device = "device"
late = "late payment"
default = "an unpaid loan"
fraud = "suspected fraud"
)toml";

risk::NoticeTemplates read_notice(const toml::table& given, Place& place) {
  risk::NoticeTemplates templates;
  const toml::table defaults = toml::parse(default_notice);
  for (const auto& [language, phrases] : *defaults["notice"].as_table()) {
    for (const auto& [key, text] : *phrases.as_table())
      templates[std::string{language.str()}].emplace(key.str(), text_in(text));
  }
  for (const auto& [language, section] : given) {
    const auto found = templates.find(place.visit(language));
    if (found == templates.end() || !section.is_table())
      refuse_in_section(language, "[notice]", "[notice.vi] or [notice.en]");
    for (const auto& [key, text] : *section.as_table()) {
      const auto phrase = found->second.find(place.visit(key));
      if (phrase == found->second.end())
        refuse_in_section(key, "a notice", "the keys that `soden notice --template` prints");
      phrase->second = text_in(text);
      risk::try_phrases(found->second);
    }
  }
  return templates;
}

}  // namespace soden
