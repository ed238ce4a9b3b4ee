#pragma once

#include <array>
#include <string_view>

#include "daemon/tables/lexicon.hpp"
#include "daemon/tables/row.hpp"

// Every word that the reader knows, in English and Vietnamese, with no logic. Without accents a short word
// has many meanings ("vo" is a wife and a family name), so lists with such words must match a whole text,
// and only those marked "anywhere" are looked for inside one.
namespace soden::tables::vocabulary {

// Headers of the columns that are read.

struct FieldWords {
  Field field;
  Lexicon terms;
  /// These give way to a more exact header of the same field.
  Lexicon vague_terms;
};
inline const std::array<FieldWords, 15> fields{{
    {Field::phone,
     "phone phones telephone tel mobile cell cellphone msisdn landline dienthoai sdt dt didong dtdd sdtdd "
     "codinh"},
    {Field::national_id,
     "nationalid nationalids nid citizenid idcard idnumber idno identitycard cccd cmnd cmt cmtnd cancuoc "
     "cancuoccongdan chungminhnhandan chungminhthu dinhdanh madinhdanh gttt giaytotuythan sogiayto"},
    {Field::email, "email emails mail emailaddress thudientu diachiemail"},
    {Field::bank_account,
     "bankaccount bankaccounts accountnumber accountno sotaikhoan stk sotk taikhoannganhang tknganhang "
     "sotaikhoannganhang stknganhang",
     "account taikhoan"},
    {Field::device, "device devices deviceid imei thietbi mathietbi idthietbi"},
    {Field::bank_code, "bankcode bankbin bankid banknumber bin manganhang manh mabin",
     "bank bankname nganhang tennganhang tainganhang"},
    {Field::category, "category phanloai danhmuc mucdo loaivipham", "loai"},
    {Field::listed,
     "listed listedon listedat listeddate datelisted listingdate dateadded added addedon ngayghinhan "
     "ngaythem ngayduavao ngayduavaodanhsach ngayvaodanhsach ngaylietke ngayniemyet",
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
    {Field::amount,
     "loanamount principal amountlent disbursed disbursedamount sotienvay sotiengiaingan giaingan tienvay "
     "giatrikhoanvay",
     "amount sotien khoanvay"},
    {Field::repaid, "repaid isrepaid paid paidback datra datrano trano tattoan datattoan"},
    {Field::defaulted, "defaulted default isdefault unpaid bad noxau vono khongtra"},
    {Field::outcome, "outcome result ketqua", "status trangthai"},
}};
inline const Lexicon amount_fillers{"vnd dong d usd trieu nghin"};
/// Anywhere in the header of a column of amounts.
inline const Lexicon billions{"ty ti billion billions"};
inline const Lexicon millions{"trieu trd million millions"};
inline const Lexicon thousands{"nghin ngandong thousand thousands"};
/// What may stand beside an identifier's name without making it someone else's.
inline const Lexicon identifier_fillers{
    "so number numbers num no nr customer client borrower debtor applicant contact primary secondary main "
    "other alt alternate home work personal old new or and khachhang khach kh nguoivay lienhe lienlac chinh "
    "phu khac cu moi canhan nharieng the cua hoac va required batbuoc"};
/// Anywhere.
inline const Lexicon identifier_names{
    "phone mobile tel dienthoai sdt dt didong email mail cccd cmnd cancuoc nationalid stk sotaikhoan"};
inline const Lexicon date_fillers{"dd mm yy utc"};

// Headers that say whose a column is.

/// Anywhere.
inline const Lexicon borrower{
    "customer customers client borrower borrowers debtor applicant khachhang khach kh nguoivay nguoivaychinh "
    "benvay chuhopdong chuthe khachno"};
/// Anywhere: people whom a borrower names.
inline const Lexicon acquaintance{
    "nguoithan thannhan nguoinha nguoiquen nguoithamchieu nguoitc nguoilienhe nguoilh nguoilienlac "
    "nguoilienquan "
    "baolanh nguoigioithieu nguoithuhuong nguoithuake nguoidaidien nguoiuyquyen vochong honphoi phuhuynh "
    "khancap dongnghiep banbe chunha benthuba guarantor guarantors cosigner surety referee referees "
    "referrer references referenceperson referencename referencecontact refname refperson relative "
    "relatives spouse nextofkin kin emergency contactperson contactname thirdparty beneficiary "
    "dongvay coborrower coapplicant"};
/// Anywhere: people who work on a loan.
inline const Lexicon staff{
    "canbo cbtd cbql nhanvien nvkd nvtd nv chuyenvien tuvanvien congtacvien ctv phutrach nguoithuno "
    "nguoinhap nguoigui nguoibaocao nguoixuly nguoiduyet collector officer agent staff clerk "
    "salesperson sales assignee assignedto submittedby reportedby reporter manager"};
inline const Lexicon not_staff{"useragent saleschannel salesamount"};
inline const Lexicon family{
    "vo chong bo me cha bome chame anhtrai chigai emtrai emgai anhchiem contrai congai wife husband father "
    "mother parent brother sister son daughter friend colleague"};
/// Anywhere: a workplace, or a word that may as well be the loan's reference.
inline const Lexicon perhaps_another{
    "congty cty coquan noilamviec noicongtac donvi chinhanh cuahang daily employer company workplace branch "
    "dealer merchant thamchieu reference ref"};
inline const Lexicon owner_fillers{
    "thongtin ten hoten hovaten nguoi cua hoac va thu so info information details name full of or s"};
/// Anywhere: alone it is the borrower's own, but not beside a contact person.
inline const Lexicon contact{"contact contacts lienhe lienlac"};
inline const Lexicon relation{"quanhe moiquanhe relation relationship"};
inline const Lexicon relation_fillers{
    "voi khachhang kh nguoivay chuhopdong to with customer borrower applicant contact contacts type"};
inline const Lexicon name{"ten hoten hovaten name fullname khachhang kh nguoivay customer borrower client"};
inline const Lexicon name_fillers{"cua daydu full of"};
/// Anywhere: what else is said of a person, between the name and the number.
inline const Lexicon particulars{
    "diachi ngaysinh namsinh gioitinh tuoi nghenghiep chucvu address dob birth gender age job title"};
/// The first column of a form's answers, whose second is the address of whoever filled it in.
inline const Lexicon form_timestamp{"timestamp dauthoigian"};
inline const Lexicon form_email{"emailaddress diachiemail"};
/// Anywhere.
inline const Lexicon tax_code{"masothue mst taxcode taxid taxnumber taxno tin masodoanhnghiep msdn dkkd"};
/// Anywhere: numbers that identify no person, whatever they look like.
inline const Lexicon other_number{
    "sohopdong mahopdong sohd mahd makhachhang makh mahoso makhoanvay magiaodich cif bhxh sotien duno fax "
    "hotline contract loanid loanno loannumber customerid invoice amount balance"};
inline const Lexicon list_title{"danhsach ds list"};
inline const Lexicon together{"va kem and with including"};

// Headers of the columns that say whether a row counts.

inline const Lexicon status{"status loanstate trangthai tinhtrang ketqua result outcome"};
inline const Lexicon status_fillers{
    "loan contract account acct record listing blacklist debt payment repayment collection current customer "
    "code name desc hopdong hd khoanvay vay no hoso thanhtoan trano xuly thuhoi khachhang kh hientai ma"};
inline const Lexicon ended_flag{
    "deleted delete del removed delisted settled settlement paidoff closed close cancelled canceled inactive "
    "disabled void cleared resolved whitelisted tattoan thanhly xoa go gobo huy hethieuluc donghopdong"};
inline const Lexicon ended_fillers{"is has flag flg yn fully da bi co ngay date at on khoidanhsach"};
/// With "date" these would be any payment's.
inline const Lexicon paid_flag{
    "paid repaid datra datrano datrahet datraxong dathanhtoan dadong dathu dathuhoi hetno"};
inline const Lexicon active_flag{
    "active enabled blacklist blacklisted islisted inblacklist hieuluc hoatdong apdung"};
inline const Lexicon flag_fillers{"is has flag flg yn fully con dang"};
inline const Lexicon debt_group{"nhomno phanloaino debtgroup loangroup debtclass loanclass cicgroup"};
inline const Lexicon debt_group_fillers{"cic hientai caonhat khachhang kh ma current highest"};
/// Where a zero says that nothing is owed.
inline const Lexicon owed{
    "duno conno sotienno noconlai noxau quahan balance outstanding overdue arrears pastdue dpd isdefault "
    "defaulted"};
inline const Lexicon owed_fillers{
    "tong so goc principal ngay tien no conlai hientai vnd d is total days amount current loan"};
inline const Lexicon note{"ghichu chuthich diengiai lydo note notes remark remarks comment comments reason"};
inline const Lexicon role{
    "vaitro tucach loaidoituong loaiquanhe role partytype persontype relationtype partyrole"};
inline const Lexicon id_type{
    "loaigiayto loaigiaytotuythan loaigttt loaigt loaiid loaidinhdanh idtype doctype documenttype "
    "identitytype identificationtype typeofid"};
inline const Lexicon serial{"stt tt sott sothutu no seq"};
/// Anywhere: what adds up to a total.
inline const Lexicon amount{"duno sotien nogoc tongno amount balance outstanding debt principal"};
/// Anywhere: beside these, an end date may be a loan's or a card's.
inline const Lexicon has_own_end{
    "ngaycap noicap giaingan ngayvay ngayky kyhan thoihanvay sothe ngayphathanh ngaymothe issue issued "
    "disbursement disbursed disbursal tenor tenure loanterm loandate cardnumber cardno"};
/// Anywhere.
inline const Lexicon of_a_loan{
    "hopdong hd khoanvay duno sotienvay quahan loan contract balance outstanding overdue dpd"};

// Values.

inline const Lexicon yes{"1 yes y true t co roi dung"};
inline const Lexicon no{"0 no n false f khong chua sai"};
inline const Lexicon tick{"x v ok done da xong"};
inline constexpr std::array<std::string_view, 5> tick_marks{"✓", "✔", "☑", "✅", "√"};
inline const Lexicon repaid_outcome{"repaid paid good datra datrano tattoan datattoan"};
inline const Lexicon defaulted_outcome{
    "defaulted default unpaid notrepaid bad writtenoff noxau vono khongtra"};

/// Anywhere: the debt or the listing is over.
inline const Lexicon settled{
    "tattoan datattoan dathanhly trahet datrahet traxong datraxong datradu thanhtoanhet thanhtoanxong "
    "dathanhtoanhet dathanhtoandu dathanhtoanxong dathanhtoantoanbo dathudu dathuhoixong dathuhoidu hetno "
    "khongconno dago gokhoi gobo xoakhoi rakhoidanhsach loaikhoidanhsach nhapnham ghinham settled paidoff "
    "paidup noarrears nooverdue nodefault paidinfull fullypaid repaidinfull fullyrepaid delisted removedfrom "
    "whitelist whitelisted"};
inline const Lexicon settled_word{
    "datra datrano dathanhtoan dathu dathuhoi dadong donghopdong thanhly daxoa dahuy hethieuluc hoantat "
    "hoanthanh paid repaid closed deleted removed cancelled canceled inactive cleared resolved recovered "
    "completed remove delete revoked withdrawn"};
/// Anywhere: of those, the words that take a row off the list, and do not only say that it was paid.
inline const Lexicon struck_off{
    "xoa huy go gobo gokhoi rakhoi loaikhoi nhapnham ghinham del delete deleted remove removed delisted "
    "cancelled canceled void revoked withdrawn whitelist whitelisted"};
inline const Lexicon good_standing{
    "tot binhthuong tronghan dunghan dutieuchuan dangvay khongno xoa huy dong xong good goodstanding current "
    "performing normal ontime uptodate void"};
inline const Lexicon standing_fillers{
    "da bi no tra hd hopdong khoanvay khachhang kh danhsach ngay truochan loan loans account customer "
    "customers list on early"};
/// Anywhere.
inline const Lexicon owing{
    "noxau quahan trehan chamtra tracham chamthanhtoan vono matvon khodoi nghingo duoitieuchuan "
    "canchuy conno dangno chuatra khongtra chuathanhtoan khongthanhtoan chuathu xoano banno xulyruiro "
    "doino dangthuhoi thuhoino khoikien botron bungno tronno matlienlac khonglienlac khonghoptac gianlan "
    "luadao giamao danhsachden chan khoa late overdue pastdue delinquent arrears default defaulted unpaid "
    "notpaid notrepaid outstanding npl nonperforming bad baddebt writtenoff writeoff chargedoff chargeoff "
    "collection collections legal litigation bankrupt absconded fraud blacklist blacklisted listed blocked"};
inline const Lexicon written_off{"xoano"};
/// Before a word, these deny it. The English "no" is missing, since it is also "nợ".
inline const Lexicon denial{"chua khong ko k chang not non never un nolonger"};
/// Before a word, these put it off.
inline const Lexicon delay{
    "se hua hen sap cho dukien camket denghi yeucau will to promised pending awaiting"};
inline const Lexicon already{"da"};
/// Anywhere before it.
inline const Lexicon leaving_out{"khonggom khongbaogom khongtinh khongke tru excluding except without"};
/// Anywhere.
inline const Lexicon in_part{"motphan 1phan partial partially partly"};
inline const std::array<Lexicon, 5> debt_groups{"i dutieuchuan standard current", "ii canchuy specialmention",
                                                "iii duoitieuchuan substandard", "iv nghingo doubtful",
                                                "v cokhanangmatvon matvon loss"};
inline const Lexicon debt_group_value_fillers{"nhom no n group g"};

inline const Lexicon borrower_role{
    "nguoivay benvay vay khachhang kh chuhopdong chuthe chinhchu banthan borrower customer client applicant "
    "debtor self primary main owner"};
inline const Lexicon role_fillers{"chinh nguoi ben la person"};
/// Beside the acquaintances, the staff and the family.
inline const Lexicon other_role{
    "thamchieu lienhe anh chi em con ban ong ba co chu bac di cau reference ref contact"};
inline const Lexicon other_document{
    "hochieu hc passport pp gplx giaypheplaixe banglai gpkd giayphepkinhdoanh dangkykinhdoanh bhxh bhyt "
    "driverlicense drivinglicence drivinglicense businesslicense tax"};
inline const Lexicon customer_type{
    "canhan doanhnghiep hokinhdoanh hogiadinh tochuc congty khcn khdn cn dn sme individual personal retail "
    "corporate business company household"};

struct CategoryWords {
  std::string_view category;
  Lexicon terms;
};
/// For a consortium that has categories of these names.
inline const std::array<CategoryWords, 4> categories{{
    {"late",
     "trehan quahan noquahan chamtra tracham chamthanhtoan thanhtoancham overdue pastdue latepayment"},
    {"default", "noxau vono bungno khongtrano matkhanangthanhtoan nokhodoi defaulted baddebt writtenoff"},
    {"fraud", "gianlan luadao giamao hosogia giamaohoso fraudulent fraudster scam"},
    {"victim", "nannhan bimaodanh bigiamao bidanhcapdanhtinh identitytheftvictim"},
}};

inline const Lexicon never{
    "khongthoihan vothoihan khongcothoihan khongxacdinhthoihan khonghethan khonggioihan vohan vinhvien "
    "maimai "
    "never neverexpires permanent permanently forever indefinite indefinitely unlimited infinity noexpiry "
    "noexpiration"};

/// What is typed beside a number that is the borrower's own.
inline const Lexicon own_remark{
    "zalo viber whatsapp telegram sms dd didong dt sdt dtdd dienthoai codinh chinh chinhchu moi khachhang kh "
    "viettel vina vinaphone mobi mobifone vietnamobile tel phone mobile mob cell home main primary new cccd "
    "cmnd cmndcu cmt"};
inline const Lexicon remark_fillers{"so co cua va number no"};
inline const Lexicon absent{
    "khongco koco kco chuaco khongdung chuacapnhat khongro khongcungcap no not missing"};
inline const Lexicon absent_fillers{
    "email mail sdt so dienthoai cccd cmnd thongtin phone id provided available"};
inline const Lexicon error_value{"na ref value name div0 null num spill error"};

inline const Lexicon filler_mailbox{
    "khongco koco kco khong chuaco khongcoemail khongcomail khongemail khongdung khongbiet noemail nomail "
    "noreply none null na no unknown notavailable abc abcd abcxyz xyz xxx xxxx aaa asdf test dummy default "
    "example email 123 1234 123456 abc123"};
inline const Lexicon filler_domain{"khongco noemail nomail none null"};
inline constexpr std::array<std::string_view, 11> filler_ids{
    "123456789123", "123456789",    "012345678",    "987654321",    "123123123",   "123456780",
    "012345678901", "012345678910", "012345678912", "123456789012", "001234567890"};
/// Someone has each of these, but two people do not.
inline constexpr std::array<std::string_view, 5> example_phones{
    "+84912345678", "+84901234567", "+84987654321", "+84909090909", "+84909123456"};
/// What whole makes of device report as their own.
inline constexpr std::array<std::string_view, 4> filler_devices{"9774d56d682e549c", "02:00:00:00:00:00",
                                                                "123456789012345", "012345678912345"};
inline const Lexicon device_model{
    "android ios iphone ipad apple samsung galaxy sm oppo cph xiaomi redmi poco vivo realme huawei honor "
    "nokia vsmart pixel google oneplus sony asus lg tecno infinix windows macos macbook web chrome safari "
    "mobile desktop laptop pc tablet dienthoai maytinh"};

// Rows that are no people.

inline const Lexicon totals_openers{"total totals subtotal grand sum count tong cong"};
inline const Lexicon totals_followers{
    "total of all rows row records customers entries items amount cong so luong tien khach hang kh dong "
    "nguoi ban ghi ho vnd no gia tri danh sach chung value sum"};
/// After an opener, these make totals whatever follows.
inline const Lexicon totals_subjects{
    "duno nogoc noxau noquahan sotien giatri chinhanh cn khuvuc pgd phonggiaodich nhom toanbo "
    "outstanding balance debt due overdue loans for branch"};
inline const Lexicon section_openers{
    "chinhanh cn pgd phonggiaodich khuvuc mien hoiso nhomno danhsach khachhangcanhan khachhangdoanhnghiep "
    "branch region section"};
inline const Lexicon section_fillers{"danhsach ds thongtin nguoi khachhang kh nhom va list of customers"};
inline const Lexicon settled_openers{
    "da khachhang kh ds hopdong hd cac settled paid fully closed deleted removed delisted customers loans"};
inline const Lexicon unit{"vnd d usd"};
/// With each of these, a cell is the "Hà Nội, ngày 14 tháng 3 năm 2025" over a signature.
inline const std::array<Lexicon, 3> dateline{"ngay", "thang", "nam"};
/// Anywhere.
inline const Lexicon signature{
    "nguoilap lapbieu giamdoc ketoan ketoantruong truongphong kiemsoat nguoiduyet pheduyet kyten ghirohoten "
    "dongdau preparedby approvedby checkedby reviewedby signature director"};
/// Anywhere: what introduces the lender's own number.
inline const Lexicon own_number{
    "lienhe hotline tongdai thacmac vuilong phongthuhoi phongquanly phongruiro bophan fax website "
    "contact questions enquiries helpdesk department"};
/// As typed, in lower case, since every row is tried against these.
inline constexpr std::array<std::string_view, 4> own_number_starts{"hotline", "liên h", "lien he", "contact"};
inline const Lexicon footnote{"ghichu luuy nguon chuthich note notes source"};
inline const Lexicon own_number_label{"dienthoai sodienthoai dt sdt tel phone email ghichu luuy note"};

struct Bank {
  std::string_view number;
  Lexicon names;
};
/// By their numbers in the national payment network. Abbreviations that two banks have used are left out.
inline const std::array<Bank, 38> banks{{
    {"970400", "saigonbank sgicb saigoncongthuong"},
    {"970403", "sacombank stb saigonthuongtin"},
    {"970405", "agribank vba nongnghiepvaphattriennongthon nongnghiep"},
    {"970406", "dongabank donga dob"},
    {"970407", "techcombank tcb kythuong"},
    {"970409", "bacabank baca bab"},
    {"970412", "pvcombank pvcb daichung"},
    {"970414", "oceanbank daiduong"},
    {"970415", "vietinbank vietin ctg icb congthuong"},
    {"970416", "acb achau"},
    {"970418", "bidv dautuvaphattrien"},
    {"970419", "ncb quocdan"},
    {"970422", "mbbank mb mbb quandoi"},
    {"970423", "tpbank tpb tienphong"},
    {"970424", "shinhan shbvn"},
    {"970425", "abbank abb anbinh"},
    {"970426", "msb maritime hanghai"},
    {"970427", "vietabank vab vieta"},
    {"970428", "namabank nab nama"},
    {"970429", "scb"},
    {"970430", "pgbank pgb"},
    {"970431", "eximbank eib xuatnhapkhau"},
    {"970432", "vpbank vpb vietnamthinhvuong"},
    {"970433", "vietbank vietnamthuongtin"},
    {"970436", "vietcombank vcb ngoaithuong"},
    {"970437", "hdbank hdb"},
    {"970438", "baoviet"},
    {"970440", "seabank seab dongnama"},
    {"970441", "vib quocte"},
    {"970442", "hongleong hlbvn"},
    {"970443", "shb saigonhanoi"},
    {"970446", "coopbank hoptacxa"},
    {"970448", "ocb phuongdong"},
    {"970449", "lpbank lpb lienvietpostbank buudienlienviet locphat"},
    {"970452", "kienlong klb"},
    {"970454", "vietcapital bvbank vccb banviet"},
    {"970457", "woori wvn"},
    {"970458", "uob unitedoverseas"},
}};
inline const Lexicon bank_fillers{"nganhang nh tmcp thuongmaicophan vietnam vn bank tai stk"};
inline const Lexicon bank_branch{"chinhanh cn pgd branch"};

}  // namespace soden::tables::vocabulary
