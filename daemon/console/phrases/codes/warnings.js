// The reasons of a decision, and the warnings of a node and of a vote.

export const warningCodes = {
  rule: ["", "{0} ({1})"],
  rule_on_risk: ["", "{0} ({1}%)"],
  rule_on_signals: ["", "{0} ({1})"],
  lenders: ["", "{0} bên cho vay"],
  person_listed: ["", "người này bị ghi nhận vỡ nợ hoặc gian lận"],
  national_id_listed: ["", "số CCCD/CMND này bị ghi nhận vỡ nợ hoặc gian lận"],
  identifier_listed: ["", "có định danh nằm trong danh sách"],
  needs_verifying: [
    "the {0:field} is listed as {1:category}, so verify who is applying ({2})",
    "{0:field} được ghi nhận là {1:category}, nên cần xác minh danh tính người xin vay ({2})",
  ],
  allowed: ["the {0:field} is on the allowlist until {1:day}", "{0:field} được miễn trừ đến {1:day}"],
  in_surge: ["", "có ghi nhận thuộc một đợt tăng đột biến chưa được chấp nhận ({0})"],

  // Why listings may be missing.
  this_node_has_not_been_admitted: [
    "",
    "máy chủ này chưa được kết nạp. Hãy gửi dòng do `soden card` in ra cho một thành viên",
  ],
  this_node_was_removed_from_the_consortium_or_its_key_was_replaced_so_it_gets_no_more_updates: [
    "",
    "máy chủ này đã bị loại khỏi liên minh hoặc đã bị thay khóa, nên không còn nhận cập nhật. Để tham gia lại, hãy chạy `soden init` trong thư mục mới và xin biểu quyết kết nạp",
  ],
  this_node_is_catching_up_with_the_other_members: [
    "",
    "máy chủ này đang đồng bộ với các thành viên khác. Hãy chờ",
  ],
  this_node_has_heard_from_no_other_member_for_a_day: [
    "",
    "đã một ngày máy chủ này không nhận được tin từ thành viên nào. Hãy kiểm tra mạng",
  ],
  some_lenders_are_stale_and_the_mode_is_sync: [
    "",
    "dữ liệu của một số bên đã cũ trong khi đang dùng chế độ `sync`",
  ],
  this_node_has_not_reached_the_clock_that_the_check_demands: [
    "",
    "máy chủ này chưa nhận đủ các cập nhật mà lần tra cứu yêu cầu",
  ],
  some_listings_use_a_marking_that_this_node_cannot_compute: [
    "",
    "một số ghi nhận dùng cách mã hóa mà máy chủ này chưa hỗ trợ. Hãy nâng cấp soden",
  ],
  this_follower_has_not_been_authorised_or_has_been_revoked: [
    "",
    "máy chủ phụ này chưa được cấp quyền hoặc đã bị thu hồi quyền",
  ],
  one_of_the_identifiers_cannot_be_read_and_may_be_a_listed_one: [
    "",
    "có một định danh không đọc được, và nó có thể nằm trong danh sách",
  ],
  some_lenders_guarded_lists_could_not_be_asked: ["", "không hỏi được danh sách được bảo vệ của một số bên"],

  // Lists and policy.
  muted: [
    "{0} is muted, so its listings are in no answer",
    "{0} đang bị tạm bỏ qua, nên ghi nhận của bên này không có trong kết quả nào",
  ],
  surge: [
    "the list of {0} had a surge: {1} listings were added to {2} since {3:time}. Make sure that they are right",
    "danh sách của {0} tăng đột biến: thêm {1} ghi nhận vào {2} ghi nhận kể từ {3:time}. Hãy xác minh chúng có đúng không",
  ],
  import_overdue: [
    "the source {0} has had no import since {1:time}. See why its job has stopped",
    "nguồn {0} chưa được nhập lần nào kể từ {1:time}. Hãy kiểm tra vì sao tác vụ bị dừng",
  ],
  list_missing: ["", "máy chủ này chưa nhận đủ danh sách của {0}"],
  list_partial: ["", "danh sách của {0} đang được gửi lại và chưa đầy đủ"],
  listings_under_old_key: [
    "",
    "{0} ghi nhận của bạn vẫn dùng khóa mã hóa định danh cũ. Hãy nhập thay thế danh sách, và thêm lại các ghi nhận thủ công",
  ],
  lists_under_other_keys: [
    "",
    "các danh sách dùng khóa mã hóa định danh khác nhau, nên phần trùng thực tế lớn hơn con số này",
  ],
  book_under_old_key: [
    "",
    "khách vay đang được theo dõi bằng khóa cũ nên sẽ bỏ sót ghi nhận mới. Hãy nhập thay thế danh sách khách vay",
  ],
  weight_of_stranger: [
    "",
    "chính sách đặt trọng số cho {0}, nhưng đây không phải thành viên. Hãy sửa tên trong soden.toml rồi nạp lại",
  ],
  idle_category: ["", "không quy tắc nào có tác dụng với phân loại {0}. Hãy sửa chính sách trong soden.toml"],
  rule_without_signals: ["", "quy tắc {0} không bao giờ thỏa vì bạn chưa tham gia tín hiệu"],
  rule_without_score: ["", "quy tắc {0} không bao giờ thỏa vì chưa huấn luyện điểm rủi ro"],
  no_review: [
    "",
    "chính sách không có mức `review`, nên mọi người có trong danh sách mà không bị từ chối đều được chấp nhận",
  ],
  needs_restart: ["", "{0} đã thay đổi trong soden.toml; cần khởi động lại máy chủ"],
  checks_unaudited: ["", "nhật ký kiểm toán thiếu {0} lần tra cứu vì ổ đĩa đầy hoặc quá chậm"],
  webhook_failing: [
    "the webhook at {1} has failed since {2:time}, with {4} waiting. Nothing is lost: mend its receiver, or remove it",
    "webhook tại {1} bị lỗi từ {2:time}, còn {4} cảnh báo chờ gửi. Không có gì bị mất: hãy sửa nơi nhận hoặc xóa webhook",
  ],

  // Guarded lists and signals.
  guard_awaits_vote: [
    "your list is not guarded until the members vote to allow guarded lists",
    "danh sách của bạn chưa được bảo vệ cho đến khi các thành viên biểu quyết cho phép",
  ],
  list_cannot_move: [
    "",
    "không chuyển được các ghi nhận của bạn sang khóa mới. Hãy xem `soden guard status`",
  ],
  index_lacks: [
    "",
    "chỉ mục riêng thiếu {0} ghi nhận của bạn nên không đổi được khóa. Hãy nhập thay thế danh sách, và thêm lại các ghi nhận thủ công",
  ],
  asker_runs_low: [
    "{0} has asked about {1} identifiers today, and has {2} left. If that is honest use, give it more",
    "hôm nay {0} đã hỏi {1} định danh và chỉ còn {2}. Nếu đó là nhu cầu chính đáng, hãy cấp thêm",
  ],
  quota_runs_low: [
    "",
    "hạn mức hôm nay của bạn với {2} chỉ còn {0}/{1}; khi hết, người xin vay mới sẽ có kết quả Chưa rõ. Hãy đề nghị cấp thêm",
  ],
  list_key_lost: [
    "",
    "{0} đã mất khóa của danh sách được bảo vệ, nên kết quả sẽ là Chưa rõ cho đến khi bên này ghi nhận lại",
  ],
  list_unreachable: [
    "",
    "không hỏi được danh sách được bảo vệ của {0}, nên người xin vay mới sẽ có kết quả Chưa rõ. Hãy liên hệ bên đó",
  ],
  signals_uncounted: ["", "tín hiệu của {0} đang không được tính ({1:why}). Hãy liên hệ bên đó"],
  signal_quota_runs_low: [
    "",
    "hạn mức tín hiệu hôm nay của bạn với {2} chỉ còn {0}/{1}. Hãy đề nghị cấp thêm",
  ],
  signal_asker_runs_low: [
    "",
    "hôm nay {0} chỉ còn {1} hạn mức hỏi tín hiệu của bạn. Nếu đó là nhu cầu chính đáng, hãy tăng hạn mức",
  ],
  signals_one_way: [
    "",
    "hôm nay {0} đã hỏi tín hiệu của {1} định danh nhưng không chia sẻ tín hiệu nào. Hãy hỏi lý do, hoặc đặt hạn mức của họ về 0",
  ],

  // Links and members.
  no_link: ["", "không kết nối được với {0} tại {1}"],
  nobody_to_dial: [
    "",
    "máy chủ này và mọi thành viên đã biết đều không nhận kết nối đến. Hãy đặt `listen` trong soden.toml",
  ],
  clock_skew: ["", "đồng hồ của {0} lệch {1} giây so với máy chủ này. Hãy bật NTP ở cả hai bên"],
  cloned: [
    "",
    "BÁO ĐỘNG: có hai máy chủ cùng chạy bằng khóa của {0}. Bên đó phải dừng một máy, hoặc thay khóa nếu máy kia không phải của họ",
  ],
  rosters_conflict: [
    "",
    "BÁO ĐỘNG: danh sách thành viên của {0} mâu thuẫn với máy chủ này, nên hai bên không trao đổi gì. Hãy đối chiếu qua điện thoại",
  ],
  refounded_since_card: [
    "",
    "BÁO ĐỘNG: liên minh của {0} đã được tái lập sau khi thẻ này được tạo. Hãy hỏi lý do qua điện thoại và xin thẻ mới",
  ],
  left_out_is_running: [
    "",
    "BÁO ĐỘNG: {0} đã bị bỏ ra khi tái lập liên minh nhưng vẫn đang chạy. Bên đó phải dừng máy chủ và gia nhập lại bằng khóa mới",
  ],
  updates_held_up: ["", "các cập nhật từ {0} đang bị giữ lại. Hãy xem `soden status`"],
  writes_too_fast: ["", "{0} đang ghi nhanh hơn mức cho phép nên các cập nhật của họ phải chờ"],
  feed_forked: ["", "lịch sử cập nhật của {0} bị rẽ nhánh. Máy chủ của họ sẽ tự sửa khi hoạt động"],
  taking_updates_back: [
    "",
    "các thành viên đang giữ những cập nhật của bạn mà máy chủ này thiếu, và máy chủ đang lấy lại",
  ],
  cannot_enact: [
    "",
    "máy chủ này vừa được khôi phục, nên chưa thể tham gia thông qua đề xuất cho đến khi liên lạc được với mọi thành viên",
  ],
  no_majority: [
    "",
    "không đủ đa số thành viên đang liên lạc vì thiếu {0}, nên không thể thông qua biểu quyết nào",
  ],
  bare_majority: ["", "đang mất liên lạc với {0}; chỉ cần mất thêm một bên là không còn đa số để biểu quyết"],

  // After a disaster.
  store_failing: ["", "máy chủ không ghi được vào ổ đĩa. Hãy kiểm tra dung lượng trống và tình trạng ổ đĩa"],
  notice: ["", "{0}"],
  withdrawals_lost: [
    "",
    "danh sách của bạn được khôi phục mà không có lịch sử gỡ. Hãy bỏ những người đã gỡ khỏi tệp rồi nhập thay thế",
  ],
  restored_alone: [
    "",
    "máy chủ được khôi phục khi là thành viên duy nhất, và sẽ không trả lời cho đến khi một thành viên khác liên lạc. Nếu không có ai khác, hãy dừng máy và chạy `soden restore --alone`",
  ],
  store_lost: [
    "",
    "kho dữ liệu của máy chủ đã mất, cùng danh sách miễn trừ, nhân viên, mã truy cập, nguồn, khách vay theo dõi, khiếu nại và nhật ký. Hãy khôi phục bản sao lưu hoặc thiết lập lại",
  ],
  signals_lost: [
    "",
    "máy chủ đã mất một phần hoặc toàn bộ tín hiệu. Hãy làm lại các thao tác đang vay và xóa dữ liệu kể từ bản sao lưu, và nhập lại khách vay theo dõi",
  ],
  list_merged: [
    "",
    "danh sách của bạn đã được hợp nhất với các cập nhật mà một thành viên còn giữ. Hãy nhập thay thế và làm lại các lần sửa, gỡ gần đây",
  ],
  updates_void: [
    "",
    "sau khi thay khóa, một số cập nhật ký bằng khóa cũ có thể mất hiệu lực. Hãy làm lại các thay đổi gần đây và nhập thay thế",
  ],
  own_list_key_lost: [
    "",
    "khóa của danh sách được bảo vệ đã mất cùng khóa cũ. Hãy nhập thay thế, thêm lại các ghi nhận thủ công và đặt lại hạn mức",
  ],
  ties_lost: [
    "",
    "{0} ghi nhận của bạn đã mất liên kết với số CCCD khi chuyển khóa. Hãy nhập thay thế hoặc thêm lại",
  ],
  absent_is_back: ["", "{0} đã trở lại, nên phiếu tái lập liên minh không có bên này đã được rút"],
  bad_proof: [
    "",
    "{0} đã trả lời bằng một bằng chứng sai, có thể nhằm giấu một ghi nhận. Câu trả lời không được dùng; hãy báo cho các thành viên khác",
  ],

  // Before a vote.
  risk_of_no_majority: [
    "",
    "sau việc này chỉ còn {0} trong {1} thành viên đang liên lạc, không đủ đa số: sẽ không thông qua được biểu quyết nào cho đến khi có thêm thành viên trực tuyến",
  ],
  risk_of_void_changes: [
    "",
    "những thay đổi của {0} mới chỉ đến được {1}, hiện đang mất liên lạc, sẽ mất hiệu lực. Hãy chờ nếu có thể",
  ],
  risk_of_guarding: [
    "",
    "sau việc này, máy chủ chạy phiên bản chưa có danh sách được bảo vệ sẽ không sửa được danh sách của mình và trả lời Chưa rõ. Mọi thành viên cần nâng cấp trước",
  ],
  risk_of_extending: [
    "",
    "khi một bên dùng tính năng này, máy chủ chạy phiên bản cũ sẽ không nhận thêm thay đổi nào của bên đó, kể cả việc gỡ. Mọi thành viên cần nâng cấp trước",
  ],

  // A node's own replies to a dispute.
  upheld_before: ["", "đã được xem xét và giữ nguyên. Có thể khiếu nại lại từ {0:day}"],
  marks_moved: ["", "các ghi nhận có thể đã chuyển sang khóa mới. Hãy tra cứu và khiếu nại lại"],
};
