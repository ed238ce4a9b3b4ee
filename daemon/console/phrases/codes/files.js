// Why a whole file is not taken. The English names the console's controls, where the node's names options.

export const fileCodes = {
  no_identifier_column: [
    "no column is known to hold identifiers. Say what the columns are, under Columns and sheets",
    "chưa biết cột nào chứa định danh. Hãy chọn ý nghĩa của các cột trong mục Cột và trang tính",
  ],
  missing_column: [
    "no column is known to hold {0}. Choose it under Columns and sheets",
    "chưa biết cột nào chứa {0}. Hãy chọn trong mục Cột và trang tính",
  ],
  your_reference_for_each_borrower: ["your reference", "mã hồ sơ của bạn"],
  the_day_of_each_application: ["the day of each application", "ngày nộp hồ sơ"],
  whether_each_loan_was_repaid: ["whether each loan was repaid", "kết quả trả nợ"],
  column_in_doubt: [
    "{0} looks like a column of identifiers or dates ({1:field}), but its header does not say so. Choose what it is, or ignore it",
    "{0} có vẻ chứa {1:field}, nhưng tiêu đề không cho biết điều đó. Hãy chọn ý nghĩa của cột hoặc bỏ qua cột",
  ],
  unheaded_column: [
    "column {0} has no known header, and its values could be read in two ways. Choose what it is",
    "cột {0} không có tiêu đề quen thuộc và có thể hiểu theo hai cách. Hãy chọn ý nghĩa của cột",
  ],
  unheaded_identifier: [
    "no header names an identifier, though {0} has one on line {2}. Choose what that column is",
    "không tiêu đề nào nêu định danh, dù {0} có {1:field} ở dòng {2}. Hãy chọn ý nghĩa của cột đó",
  ],
  owner_in_doubt: [
    "{0} may be someone else's, and not the borrower's. Choose what it is, or ignore it",
    "{0} có thể là của người khác chứ không phải người vay. Hãy chọn ý nghĩa của cột hoặc bỏ qua cột",
  ],
  nobody_own: [
    "no column is the borrower's own. If {0} is, choose what it holds",
    "không có cột nào là của chính người vay. Nếu {0} đúng là của họ, hãy chọn ý nghĩa của cột",
  ],
  expiry_in_doubt: [
    "{0} may be when a loan or a card ends, and not the listing. Read it as the expiry, or ignore it",
    "{0} có thể là ngày hết hạn của khoản vay hay giấy tờ chứ không phải của ghi nhận. Hãy chọn đọc là ngày hết hạn hoặc bỏ qua cột",
  ],
  reference_in_doubt: [
    "{0} may be your reference, but has an identifier on line {2}. Choose what it is",
    "{0} có thể là mã hồ sơ, nhưng dòng {2} lại chứa {1:field}. Hãy chọn ý nghĩa của cột",
  ],
  columns_rival: [
    "{0} and {1} could both be the {2:field}. Choose one, and ignore the other",
    "cả {0} và {1} đều có thể là {2:field}. Hãy chọn một cột và bỏ qua cột kia",
  ],
  banks_unpaired: [
    "the columns of bank codes and of accounts do not pair up. Ignore those that are left over",
    "các cột mã ngân hàng và số tài khoản không đi thành cặp. Hãy bỏ qua các cột thừa",
  ],
  column_twice: ["{0} is given two meanings. Choose one", "{0} đang được gán hai ý nghĩa. Hãy chọn một"],
  no_such_column: [
    "the file has no {1}. Check the name or the position",
    "tệp không có cột được nêu. Hãy kiểm tra tên hoặc vị trí cột",
  ],
  no_column_to_map: [
    "it is not clear which column has your words for categories. Read one as the category",
    "chưa rõ cột nào chứa các từ cần quy đổi. Hãy chọn một cột để đọc là phân loại",
  ],
  bad_condition: [
    "write each condition as a column, then = or !=, then values with commas between",
    "hãy viết mỗi điều kiện gồm tên cột, rồi = hoặc !=, rồi các giá trị cách nhau bằng dấu phẩy",
  ],
  bad_map: [
    "write your words with commas between, then =, then a category such as late, default or fraud",
    "hãy viết các từ của bạn cách nhau bằng dấu phẩy, rồi =, rồi một phân loại như late, default hoặc fraud",
  ],
  map_twice: [
    "one word is given two categories. Name each once",
    "một từ đang được quy đổi sang hai phân loại. Mỗi từ chỉ nêu một lần",
  ],
  dates_in_doubt: [
    "the date on line {0} in {1} may have its month first. Choose the order of dates, under More ways to read it",
    "ngày ở dòng {0}, {1} có thể được viết tháng trước. Hãy chọn thứ tự ngày tháng trong mục Tùy chọn đọc khác",
  ],
  status_in_doubt: [
    "{0} may say which rows count, but its value on line {2} is not known. Take only the rows that you want, under More ways to read it, or ignore the column",
    "{0} có thể cho biết dòng nào được tính, nhưng giá trị ở dòng {2} không nhận ra được. Hãy lọc dòng trong mục Tùy chọn đọc khác, hoặc bỏ qua cột",
  ],
  debt_group_in_doubt: [
    "{0} has a debt group on line {1} that is not bad debt. Take only the groups that you want, under More ways to read it, or ignore the column",
    "{0} có một nhóm nợ không phải nợ xấu ở dòng {1}. Hãy lọc nhóm nợ trong mục Tùy chọn đọc khác, hoặc bỏ qua cột",
  ],
  row_in_doubt: [
    "{0} suggests that the row on line {1} {2}. Read the column as a status or a role to leave such rows off, or ignore it to take them",
    "{0} cho thấy dòng {1} có thể đã tất toán hoặc không phải của người vay. Hãy đọc cột là trạng thái hoặc vai trò để bỏ các dòng đó, hoặc bỏ qua cột để vẫn lấy",
  ],
  note_in_doubt: [
    "line {0} has an identifier, but stands apart under the totals. Delete it, or do not leave off notes",
    "dòng {0} có định danh nhưng nằm tách riêng dưới dòng tổng cộng. Hãy xóa dòng đó, hoặc chọn không bỏ ghi chú",
  ],
  shared_in_doubt: [
    "the {0:field} on line {1} stands under many people, as a clerk's does. Clear those cells, or do not leave off shared identifiers",
    "{0:field} ở dòng {1} xuất hiện ở nhiều người, giống số của nhân viên. Hãy xóa các ô đó, hoặc chọn không bỏ định danh dùng chung",
  ],
  titled_as_settled: [
    "a title says that these people have settled or were taken off. Check that this is the right file",
    "tiêu đề cho biết những người này đã tất toán hoặc đã được gỡ. Hãy kiểm tra xem có đúng tệp không",
  ],
  merged_cells: [
    "{0} is merged over lines {1} to {2}. Unmerge and fill the cells, or ignore the column",
    "{0} bị gộp ô từ dòng {1} đến dòng {2}. Hãy bỏ gộp và điền đủ các ô, hoặc bỏ qua cột",
  ],
  sheet_in_doubt: [
    "more than one sheet could be the list. Tick those to read",
    "có nhiều trang tính có thể là danh sách. Hãy chọn trang tính cần đọc",
  ],
  no_such_sheet: ["the workbook has no sheet {0}", "bảng tính không có trang {0}"],
  sheets_differ: [
    "a further sheet has other columns than the first. Read each on its own",
    "trang tính sau có các cột khác với trang đầu. Hãy đọc riêng từng trang",
  ],
  second_table: [
    "",
    "dòng {0} là tiêu đề của một bảng thứ hai có các cột khác. Hãy lưu mỗi bảng thành một tệp",
  ],
  open_quote: [
    "",
    "dấu ngoặc kép mở ở dòng {0} chưa được đóng đúng chỗ. Hãy sửa lại, và kiểm tra xem tệp có bị cắt cụt không",
  ],
  not_text: [
    "line {0} is not {1} text. Save the file as CSV UTF-8, or choose its encoding under More ways to read it",
    "dòng {0} không phải văn bản {1}. Hãy lưu tệp dạng CSV UTF-8, hoặc chọn bảng mã trong mục Tùy chọn đọc khác",
  ],
  unknown_encoding: ["", "không có bảng mã này"],
  empty_file: ["", "tệp rỗng. Hãy kiểm tra lại việc xuất tệp"],
  damaged_file: ["", "tệp bị hỏng hoặc bị cắt cụt. Hãy lưu hoặc sao chép lại, hoặc lưu dạng CSV"],
  other_format: ["", "soden không đọc được loại tệp này. Hãy lưu danh sách dạng CSV hoặc xlsx"],
  packed_file: ["", "tệp được nén bằng {0}. Hãy giải nén trước"],
  zip_of_many: ["", "tệp zip chứa {0} tệp chứ không phải một. Hãy giải nén và chọn riêng danh sách"],
  has_password: ["", "tệp có mật khẩu. Hãy lưu một bản không có mật khẩu"],
  xls_loses_zeros: ["", "không đọc được các số 0 ở đầu trong tệp .xls này. Hãy lưu dạng xlsx"],
  xls_hides_rows: [
    "",
    "tệp .xls có dòng bị ẩn hoặc bị gạch mà không xác định được vị trí. Hãy lưu dạng xlsx",
  ],
  xls_unreadable: ["", "không đọc được tệp .xls này. Hãy lưu dạng xlsx, không đặt mật khẩu"],
  cell_too_large: ["", "dòng {0} có một ô dài quá {1} KiB. Hãy rút ngắn hoặc bỏ cột đó"],
  row_too_large: [
    "",
    "dòng {0} dài quá {1} MiB. Hãy kiểm tra mỗi dòng chỉ có một người và các dấu ngoặc kép đã được đóng",
  ],
  too_many_columns: ["", "dòng {0} khiến tệp có quá {1} cột. Hãy chỉ xuất các cột cần thiết"],
  too_large_to_hold: ["", "tệp dạng này chỉ được tối đa {0} MiB. Hãy lưu dạng CSV"],
  sheet_full: ["", "một trang tính chứa tối đa {0} dòng. Hãy chia nhỏ tệp"],
  rows_unreadable: ["", "không đọc được {0} trong {1} dòng nên chưa có gì thay đổi (dòng {2}: {3})"],
  columns_changed: [
    "column {1} is not what it was when the source {0} was saved, so nothing was changed. Correct the export, or change the source",
    "cột {1} khác với lúc lưu nguồn {0} nên chưa có gì thay đổi. Hãy sửa tệp xuất hoặc sửa nguồn",
  ],
  all_expired: ["", "mọi ghi nhận trong tệp đều đã hết hạn nên không có gì được thêm"],

  // The guards.
  import_stopped: ["a guard stops this import: it {0}", "ngưỡng an toàn đã chặn lần nhập này: tệp {0}"],
  replace_stopped: [
    "a guard stops this import: it would withdraw {0} of your {1} listings, {2}. The export may be cut short",
    "ngưỡng an toàn đã chặn lần nhập này: tệp sẽ gỡ {0} trong {1} ghi nhận của bạn, {2}. Có thể tệp xuất bị thiếu",
  ],
  over_a_fifth: ["more than a fifth", "tức là hơn một phần năm"],
  with_rejects: ["and some of its rows cannot be read", "trong khi có dòng không đọc được"],
  breach: ["{0}, over the limit of {1}%", "{0}, vượt ngưỡng {1}%"],
  both: ["{0}, and {1}", "{0}, và {1}"],
  adds: ["adds {0} listings to {1}", "thêm {0} ghi nhận vào {1} ghi nhận hiện có"],
  removes: ["withdraws {0} of {1} listings", "gỡ {0} trong {1} ghi nhận"],
  cannot_read: ["cannot read {0} of {1} rows", "có {0} trong {1} dòng không đọc được"],
  would_stop_source: [
    "this import {0} that would stop a saved source",
    "lần nhập này {0}; nếu là một nguồn đã lưu thì sẽ bị chặn",
  ],
  may_list_withdrawn: [
    "your list came back without its record of withdrawals, and this would list {0} identifiers that may have been withdrawn (lines {1}). Take those out of the file first",
    "danh sách của bạn được khôi phục mà không có lịch sử gỡ, và tệp này sẽ ghi nhận {0} định danh có thể đã được gỡ (các dòng {1}). Hãy bỏ chúng khỏi tệp trước",
  ],
  holds_kept: [
    "{0} withdrawn identifiers are still held back, since {1} rows that cannot be read may be theirs. Correct those rows",
    "{0} định danh đã gỡ vẫn bị chặn, vì {1} dòng không đọc được có thể là của họ. Hãy sửa các dòng đó",
  ],
  book_shrinks: [
    "this would leave only {0} of {1} identifiers watched, so nothing was changed",
    "tệp này sẽ chỉ còn theo dõi {0} trong {1} định danh nên chưa có gì thay đổi",
  ],
  outcomes_alike: ["", "tệp cần có cả khoản vay đã trả và khoản vay không trả"],
  outcomes_too_recent: [
    "",
    "30% hồ sơ gần nhất đều đã trả nợ nên không đánh giá được. Hãy bỏ các khoản vay quá mới",
  ],
  outcomes_too_few: [
    "",
    "trong {0} hồ sơ để học, các bên khác từng ghi nhận {1} người đã trả và {2} người không trả; cần có cả hai nhóm. Hãy dùng thêm hồ sơ",
  ],
};
