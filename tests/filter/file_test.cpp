#include "filter/file.hpp"

#include <fstream>
#include <optional>

#include <boost/test/unit_test.hpp>

#include "tests/filter/marks.hpp"
#include "tests/filter/samples.hpp"
#include "tests/support/temp_dir.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(files)

using namespace filter;
using Reason = FileError::Reason;
namespace fs = std::filesystem;

template <typename Action>
std::optional<Reason> reason_for(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const FileError& error) {
    return error.reason();
  }
  return std::nullopt;
}

BOOST_AUTO_TEST_CASE(every_kind_opens_as_it_was_saved_and_can_then_be_changed_without_changing_its_file) {
  const TempDir folder;
  BOOST_TEST(sample_filters().size() == std::variant_size_v<AnyFilter>);
  for (AnyFilter& sample : sample_filters()) {
    BOOST_TEST_INFO_SCOPE(kind_name(sample));
    const std::string before = to_bytes(sample);
    save(sample, folder / "f");
    AnyFilter mapped = filter::open(folder / "f");
    BOOST_TEST(mapped.index() == sample.index());
    for (int number = 100; number < 150; ++number) {
      add_sample(mapped, number);
      add_sample(sample, number);
    }
    BOOST_TEST((to_bytes(filter::open(folder / "f")) == before));
    save(mapped, folder / "f");
    BOOST_TEST((to_bytes(mapped) == to_bytes(sample)));
    BOOST_TEST((to_bytes(filter::open(folder / "f")) == to_bytes(sample)));
  }
}

BOOST_AUTO_TEST_CASE(files_of_format_1_still_open_and_answer) {
  std::size_t opened = 0;
  for (const auto& file : fs::directory_iterator{RELEASED_FILTERS "/1"}) {
    BOOST_TEST_INFO_SCOPE(file.path());
    const AnyFilter released = filter::open(file.path());
    BOOST_TEST(kind_name(released) == file.path().stem().string());
    for (int number = 0; number < sample_entries; ++number) BOOST_TEST(holds_sample(released, number));
    BOOST_TEST((to_bytes(released) == to_bytes(sample_filters().at(released.index()))));
    ++opened;
  }
  BOOST_TEST(opened == 11U);
}

BOOST_AUTO_TEST_CASE(words_are_stored_little_endian) {
  Words words{1};
  words[0] = 0x0102'0304'0506'0708;
  const std::string bytes = to_bytes(BloomFilter{{64, 1}, words});
  BOOST_TEST(bytes.substr(0, 16) == std::string("\x89SODENF\n\1\0\0\0\0\0\0\0", 16));
  BOOST_TEST(bytes.substr(128, 8) == "\x08\x07\x06\x05\x04\x03\x02\x01");
}

BOOST_AUTO_TEST_CASE(any_changed_byte_any_cut_and_any_addition_is_refused_for_its_reason) {
  for (const AnyFilter& sample : sample_filters()) {
    const std::string bytes = to_bytes(sample);
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      BOOST_TEST_INFO_SCOPE(kind_name(sample) << " at " << at);
      std::string changed = bytes;
      changed[at] = static_cast<char>(changed[at] ^ 1 << at % 7);
      const Reason expected = at < 8 ? Reason::not_a_filter : Reason::damaged;
      BOOST_REQUIRE((reason_for([&] { return from_bytes(changed); }) ==
                     (at / 8 == 1 ? Reason::unknown_format : expected)));
      BOOST_REQUIRE((reason_for([&] { return from_bytes(bytes.substr(0, at)); }) == expected));
    }
    BOOST_TEST((reason_for([&] { return from_bytes(bytes + '\0'); }) == Reason::damaged));
  }
}

BOOST_AUTO_TEST_CASE(checking_only_the_header_skips_the_arrays) {
  const TempDir folder;
  std::string bytes = to_bytes(BloomFilter{{512, 1}});
  bytes.back() = 1;
  std::ofstream{folder / "f"} << bytes;
  BOOST_TEST(open_as<BloomFilter>(folder / "f", Verify::header).shape().positions == 512U);
  BOOST_TEST(refusal<FileError>([&] { static_cast<void>(filter::open(folder / "f")); }) ==
             (folder / "f").string() + ": the file is damaged: array 1 does not match its checksum");
}

BOOST_AUTO_TEST_CASE(a_merged_filter_does_not_come_back_as_one_that_can_remove) {
  const TempDir folder;
  const Mcbf party = holding(Mcbf{{4}}, {42});
  save(merge_by_maximum(party, party), folder / "f");
  BOOST_TEST((reason_for([&] { return open_as<Mcbf>(folder / "f"); }) == Reason::other_kind));
  BOOST_TEST(open_as<Merged<Mcbf>>(folder / "f").may_contain(42));
}

BOOST_AUTO_TEST_CASE(saving_follows_a_link_keeps_permissions_and_leaves_nothing_else) {
  const TempDir folder;
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  save(BloomFilter{{64, 1}}, folder / "f");
  fs::permissions(folder / "f", permissions);
  fs::create_symlink("f", folder / "link");
  save(BloomFilter{{64, 2}}, folder / "link");
  BOOST_TEST(open_as<BloomFilter>(folder / "f").shape().hashes == 2U);
  BOOST_TEST((fs::status(folder / "f").permissions() == permissions));
  BOOST_TEST(std::distance(fs::directory_iterator{folder.path()}, {}) == 2);

  BOOST_CHECK_THROW(save(BloomFilter{{64, 1}}, folder / "missing/f"), FileError);
  BOOST_CHECK_THROW(save(BloomFilter{{64, 1}}, folder.path()), FileError);
  BOOST_TEST((reason_for([&] { return filter::open(folder.path()); }) == Reason::unreadable));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
