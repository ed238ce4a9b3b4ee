#include <fstream>
#include <sstream>

#include <boost/test/unit_test.hpp>

#include "keys/card.hpp"
#include "keys/error.hpp"
#include "keys/key_file.hpp"
#include "keys/marker.hpp"
#include "tests/support/assembly.hpp"
#include "tests/support/temp_dir.hpp"

namespace soden::test {
namespace {

auto has_code(const std::string& code) {
  return [code](const Error& error) { return error.code() == code; };
}

std::string text_in(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream{path}.rdbuf();
  return text.str();
}

Mark mark_of(const Marker& marker, std::uint8_t kind, std::string_view value) {
  const MarkInput input{kind, value};
  Mark mark = 0;
  marker.mark({&input, 1}, {&mark, 1});
  return mark;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(identities)

BOOST_AUTO_TEST_CASE(a_signature_is_good_for_one_purpose_in_one_consortium) {
  const Assembly assembly{2};
  const Hash here = assembly.roster.consortium();
  const ByteView text = bytes_of("yes");
  const Signature signature = assembly[1].sign(Purpose::approval, here, text);
  const PublicKey& key = assembly[1].public_key();
  BOOST_TEST(key.verify(Purpose::approval, here, text, signature));
  BOOST_TEST(!key.verify(Purpose::acceptance, here, text, signature));
  BOOST_TEST(!key.verify(Purpose::approval, Hash{}, text, signature));
  BOOST_TEST(!key.verify(Purpose::approval, here, bytes_of("no"), signature));
  BOOST_TEST(!assembly[2].public_key().verify(Purpose::approval, here, text, signature));
}

BOOST_AUTO_TEST_CASE(only_its_addressee_opens_a_sealed_key) {
  Assembly assembly{2};
  const SecretKey secret{assembly.random};
  const Bytes sealed = assembly[1].public_key().seal(secret, assembly.random);
  BOOST_TEST(assembly[1].unseal(sealed).value().commitment() == secret.commitment());
  BOOST_TEST(!assembly[2].unseal(sealed).has_value());
}

BOOST_AUTO_TEST_CASE(a_secret_is_wiped_when_it_goes) {
  alignas(SecretKey) std::array<std::uint8_t, sizeof(SecretKey)> memory{};
  auto* secret = new (memory.data()) SecretKey{system_random()};
  const auto zeros = [&] {
    const volatile std::uint8_t* bytes = memory.data();
    return std::count(bytes, bytes + memory.size(), 0);
  };
  BOOST_TEST(zeros() < 16);
  secret->~SecretKey();
  BOOST_TEST(zeros() == 32);
}

BOOST_AUTO_TEST_CASE(a_mark_depends_on_key_kind_and_value) {
  const auto marker = make_marker({}, SecretKey{Bytes(32, 7)});
  const Mark mark = mark_of(*marker, 1, "+84913582746");
  // Every member must agree on these for ever. They were computed with OpenSSL's SipHash and Python's
  // BLAKE2b.
  BOOST_TEST(mark == 0x58edbdd25c6e3a4cU);
  BOOST_TEST(marker->tag(1, 2) == 0xc489ee5eU);
  BOOST_TEST(mark != mark_of(*marker, 5, "+84913582746"));
  BOOST_TEST(mark != mark_of(*make_marker({}, SecretKey{Bytes(32, 8)}), 1, "+84913582746"));
  BOOST_TEST(!make_marker({.scheme = 2}, SecretKey{Bytes(32, 7)}));
}

BOOST_AUTO_TEST_CASE(a_key_file_is_private_and_never_overwritten) {
  using std::filesystem::perms;
  const TempDir folder;
  const Assembly assembly{2};
  const auto path = folder / "identity.key";
  write_key_file(path, assembly[1]);
  BOOST_TEST((std::filesystem::status(path).permissions() == (perms::owner_read | perms::owner_write)));
  BOOST_CHECK_EXCEPTION(write_key_file(path, assembly[2]), Error, has_code("key_exists"));
  BOOST_TEST((read_key_file(path, KeyFileMode::must_be_private).public_key() == assembly[1].public_key()));

  std::filesystem::permissions(path, perms::group_read, std::filesystem::perm_options::add);
  BOOST_CHECK_EXCEPTION((void)read_key_file(path, KeyFileMode::must_be_private), Error,
                        has_code("key_exposed"));
}

BOOST_AUTO_TEST_CASE(a_copy_of_a_key_survives_an_editor_but_not_a_typo) {
  const TempDir folder;
  const Assembly assembly{1};
  write_key_file(folder / "original", assembly[1]);
  std::string line = text_in(folder / "original");
  line.pop_back();
  const auto read_copy = [&](const std::string& text) {
    std::ofstream{folder / "copy"} << text;
    return read_key_file(folder / "copy", KeyFileMode::any).public_key();
  };
  BOOST_TEST((read_copy("\xEF\xBB\xBF" + line + "\r\n\r\n") == assembly[1].public_key()));

  std::string mistyped = line;
  mistyped[25] = mistyped[25] == '0' ? '1' : '0';
  BOOST_CHECK_EXCEPTION(read_copy(mistyped), Error, has_code("key_damaged"));
  BOOST_CHECK_EXCEPTION(read_copy(line.substr(0, 60)), Error, has_code("key_damaged"));
  BOOST_CHECK_EXCEPTION(read_copy(""), Error, has_code("key_damaged"));
  BOOST_CHECK_EXCEPTION(read_copy("soden-secret-key-3:00"), Error, has_code("key_format"));
}

BOOST_AUTO_TEST_CASE(a_card_survives_mail_but_not_tampering) {
  const Assembly assembly{2};
  const std::string line = Card::write("lender1", "[::1]:7000", assembly[1], assembly.roster);
  const Card card = Card::read(" " + line.substr(0, 70) + "\r\n" + line.substr(70) + "\n");
  BOOST_TEST(card.holder.address == "[::1]:7000");
  BOOST_TEST((card.holder.key == assembly[1].public_key()));
  BOOST_TEST(card.pin.value().hash == assembly.roster.consortium());
  BOOST_TEST(!Card::read(Card::write("lender2", "", assembly[2], {})).pin.has_value());

  std::string renamed = line;
  renamed.replace(line.find("lender1"), 7, "lender9");
  for (const std::string& bad :
       {renamed, line.substr(0, line.size() - 8), std::string{"soden:"}, std::string{}}) {
    BOOST_CHECK_EXCEPTION(Card::read(bad), Error, has_code("invalid_card"));
  }
}

BOOST_AUTO_TEST_CASE(marks_made_in_vector_lanes_are_those_that_libsodium_makes_one_at_a_time) {
  SeededRandom dice{1};
  const auto marker = make_marker({}, Identity{dice}.seed());
  std::vector<std::string> values(2003);
  std::vector<MarkInput> inputs;
  for (std::string& value : values) {
    std::generate_n(std::back_inserter(value), dice.below(20),
                    [&] { return static_cast<char>(dice.next()); });
    inputs.push_back({static_cast<std::uint8_t>(dice.next()), value});
  }
  std::vector<Mark> together(inputs.size());
  std::vector<Mark> alone(inputs.size());
  marker->mark(inputs, together);
  for (std::size_t at = 0; at < inputs.size(); ++at) marker->mark({&inputs[at], 1}, {&alone[at], 1});
  BOOST_TEST(together == alone);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
