#include <boost/test/unit_test.hpp>

#include "keys/error.hpp"
#include "keys/note.hpp"
#include "tests/support/assembly.hpp"

namespace soden::test {

BOOST_AUTO_TEST_SUITE(rosters)

using enum Motion::Kind;

BOOST_AUTO_TEST_CASE(a_change_needs_a_majority_to_approve_and_a_majority_to_accept) {
  Assembly assembly{4};
  const Motion motion{add, 0, assembly.applicant()};
  BOOST_CHECK_THROW(assembly.roster.extend(assembly.certify(motion, {1, 2}, {1, 2, 3})), Malformed);
  BOOST_CHECK_THROW(assembly.roster.extend(assembly.certify(motion, {1, 2, 3}, {1, 2})), Malformed);
  BOOST_TEST(assembly.roster.size() == 1U);
  assembly.pass(motion, {1, 2, 4});
  BOOST_TEST(assembly.roster.find_named("LENDER5")->id == 5U);
}

BOOST_AUTO_TEST_CASE(one_signature_twice_or_one_key_under_two_names_makes_no_quorum) {
  Assembly assembly{3};
  const Motion motion{add, 0, assembly.applicant()};
  BOOST_CHECK_THROW(assembly.roster.extend(assembly.certify(motion, {1, 1}, {1, 2})), Malformed);
  BOOST_CHECK_THROW(assembly.roster.extend(assembly.certify(motion, {1, 2}, {1, 1})), Malformed);
  BOOST_CHECK_THROW(assembly.roster.extend(assembly.certify(motion, {1, 4}, {1, 2})), Malformed);
  CertifiedVersion borrowed = assembly.certify(motion, {1, 2}, {1, 1});
  borrowed.acceptances.back().member = 2;
  BOOST_CHECK_THROW(assembly.roster.extend(borrowed), Malformed);

  const Applicant alias{"alias", assembly[1].public_key()};
  BOOST_CHECK_THROW(assembly.pass({add, 0, alias}, {1, 2}), Malformed);
  Charter charter = *assembly.roster.version(0).charter;
  charter.founders.push_back(alias);
  BOOST_CHECK_THROW((void)found_consortium(charter, assembly.random), Malformed);
  BOOST_TEST(assembly.roster.size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_names_of_founders_differ_in_more_than_case) {
  Assembly assembly{2};
  Charter charter = *assembly.roster.version(0).charter;
  charter.founders[0].name = "ada";
  charter.founders[1].name = "aDa";
  BOOST_CHECK_THROW((void)found_consortium(charter, assembly.random), Malformed);
}

BOOST_AUTO_TEST_CASE(a_member_leaves_on_its_own_word_and_removes_no_other_on_it) {
  Assembly assembly{3};
  BOOST_CHECK_THROW(assembly.roster.extend(assembly.certify({remove, 2}, {3}, {1, 2})), Malformed);
  assembly.roster.extend(assembly.certify({remove, 3}, {3}, {1, 2}));
  BOOST_TEST(assembly.roster.members().size() == 2U);
}

BOOST_AUTO_TEST_CASE(an_old_vote_cannot_be_used_again) {
  Assembly assembly{3};
  const Motion admission{add, 0, assembly.applicant()};
  assembly.pass(admission, {1, 2});
  assembly.pass({remove, 4}, {1, 2, 3});
  assembly.pass({rotate_data_key}, {1, 2});
  BOOST_CHECK_THROW(assembly.pass(admission, {1, 2}), Malformed);
  BOOST_CHECK_THROW(assembly.pass({rotate_data_key}, {1, 2}), Malformed);
}

BOOST_AUTO_TEST_CASE(a_vote_to_replace_one_key_cannot_replace_its_successor) {
  Assembly assembly{3};
  Motion overtaken{replace_key, 3, {"lender3", assembly.applicant().key}};
  assembly.pass({replace_key, 3, {"lender3", assembly.applicant().key}}, {1, 2});
  BOOST_CHECK_THROW(assembly.pass(overtaken, {1, 2}), Malformed);
  overtaken.rotations = 1;
  assembly.pass(overtaken, {1, 2});
  BOOST_TEST(assembly.roster.find(assembly[4].public_key())->id == 3U);
}

BOOST_AUTO_TEST_CASE(a_newcomer_gets_every_earlier_key_and_a_removed_member_no_later_one) {
  Assembly assembly{3};
  assembly.pass({remove, 3}, {1, 2});
  assembly.pass({.kind = rotate_mark_key, .marking = {1, Marking::siphash, "VN", 1}}, {1, 2});
  assembly.pass({add, 0, assembly.applicant()}, {1, 2});

  const Keyring founder = assembly.keyring_of(1);
  const Keyring removed = assembly.keyring_of(3);
  const Keyring newcomer = assembly.keyring_of(4);
  for (std::uint32_t version = 0; version < 4; ++version) {
    BOOST_TEST_REQUIRE(newcomer.data_key(version) != nullptr);
    BOOST_TEST(newcomer.data_key(version)->commitment() == assembly.roster.version(version).key_commitment);
    BOOST_TEST((removed.data_key(version) != nullptr) == (version == 0));
  }
  BOOST_TEST(newcomer.mark_key(0)->commitment() == founder.mark_key(0)->commitment());
  BOOST_TEST(newcomer.mark_key(1)->commitment() != founder.mark_key(0)->commitment());
  BOOST_TEST(removed.mark_key(1) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_member_sees_that_a_version_cheats_it_of_its_key) {
  Assembly assembly{3};
  Version next = Version::decode(assembly.certify({rotate_data_key}, {1, 2}, {1, 2}).body);
  next.seals[3] = assembly[3].public_key().seal(SecretKey{assembly.random}, assembly.random);
  BOOST_TEST(delivers_keys(assembly.roster, next, *assembly.roster.find(2), assembly[2]));
  BOOST_TEST(!delivers_keys(assembly.roster, next, *assembly.roster.find(3), assembly[3]));
  next.seals.erase(3);
  BOOST_CHECK_THROW((void)assembly.roster.validate(next.encode()), Malformed);
}

BOOST_AUTO_TEST_CASE(a_note_counts_only_under_its_authors_current_key) {
  Assembly assembly{3};
  const Hash consortium = assembly.roster.consortium();
  const Note note = Note::sign({3, Topic::address}, 9, {1, 2}, consortium, assembly[3]);
  BOOST_TEST(Note::verify(note.encoded, assembly.roster).value().version == 9U);
  BOOST_TEST(!Note::verify(Note::sign({2, Topic::address}, 9, {}, consortium, assembly[3]).encoded,
                           assembly.roster));

  assembly.pass({replace_key, 3, {"lender3", assembly.applicant().key}}, {1, 2});
  BOOST_TEST(assembly.roster.find(assembly[4].public_key())->id == 3U);
  BOOST_TEST(!Note::verify(note.encoded, assembly.roster));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
