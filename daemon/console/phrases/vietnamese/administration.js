// Audit, staff, tokens and webhooks.

export const administration = {
  "For good, if left empty.": "Nếu để trống: không thời hạn.",
  "Add a person": "Thêm nhân viên",
  Role: "Vai trò",
  Add: "Thêm mới",
  "Create a token": "Tạo mã truy cập",
  "It may": "Được phép",
  Create: "Tạo",
  "End the access of {0}?": "Chấm dứt quyền truy cập của {0}?",
  "It stops at once, even where it is in use.": "Quyền bị chấm dứt ngay, kể cả khi đang được sử dụng.",
  "End access": "Chấm dứt quyền",
  "{0} no longer has access.": "{0} không còn quyền truy cập.",
  Since: "Từ ngày",
  Staff: "Nhân viên",
  "Give this to {0}, who puts it in `SODEN_TOKEN` and runs `soden console`.":
    "Hãy đưa mã này cho {0}, để đặt vào `SODEN_TOKEN` rồi chạy `soden console`.",
  "Nobody has a role yet. With one, the audit chain names the person.":
    "Chưa ai có vai trò. Khi có vai trò, nhật ký kiểm toán sẽ ghi tên người đó.",
  "Tokens for apps": "Mã truy cập cho ứng dụng",
  "This is the token of {0}.": "Đây là mã truy cập của {0}.",
  "No app has a token.": "Chưa ứng dụng nào có mã truy cập.",
  "The chain is whole. Keep its hash somewhere else, to show later that it was not rewritten.":
    "Chuỗi nhật ký còn nguyên vẹn. Hãy lưu mã băm ở nơi khác để sau này chứng minh chuỗi không bị viết lại.",
  Records: "Bản ghi",
  "Past their retention": "Đã hết thời hạn lưu",
  "Rewritten by an erasure": "Đã sửa do yêu cầu xóa",
  "Verify the chain": "Kiểm tra chuỗi nhật ký",
  "A hash that you kept earlier (optional)": "Mã băm bạn đã lưu trước đây (nếu có)",
  Verify: "Kiểm tra",
  "Export all": "Xuất toàn bộ",
  "An export has the marks of identifiers, so guard it like the lists.":
    "Tệp xuất có định danh đã mã hóa, hãy bảo vệ như chính danh sách.",
  "Nothing is recorded yet.": "Chưa có bản ghi nào.",
  "Add a webhook": "Thêm webhook",
  "Alerts name your borrowers, so give only an address of your own.":
    "Cảnh báo có mã khách vay của bạn, nên chỉ dùng địa chỉ của chính bạn.",
  "Remove this webhook?": "Xóa webhook này?",
  "Nothing more is posted to {0}. Alerts that it has yet to get: {1}.":
    "Sẽ không gửi gì thêm đến {0}. Số cảnh báo chưa gửi được: {1}.",
  "Failing since {0}": "Lỗi từ {0}",
  Receivers: "Nơi nhận",
  "With this secret, {0} can tell that a message is from your node.":
    "Với mã bí mật này, {0} xác minh được thông điệp là từ máy chủ của bạn.",
  "{0} took the test message.": "{0} đã nhận thông điệp thử.",
  "To be sent": "Chờ gửi",
  Test: "Gửi thử",
  "There is no webhook.": "Chưa có webhook nào.",
};
