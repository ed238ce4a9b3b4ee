#include "keys/roster_version.hpp"

#include <algorithm>

#include <boost/endian/conversion.hpp>

#include "keys/capnp.hpp"

namespace soden {
namespace {

bool is_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_alphanumeric_or(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text,
                             [&](char c) { return is_alphanumeric(c) || others.find(c) != others.npos; });
}

void write_marking(schema::Marking::Builder out, const Marking& marking) {
  out.setEpoch(marking.epoch);
  out.setScheme(marking.scheme);
  out.setRegion(marking.region);
  out.setCanonicalVersion(marking.canonical_version);
}

Marking read_marking(schema::Marking::Reader in) {
  Marking marking{in.getEpoch(), in.getScheme(), codec::text(in.getRegion()), in.getCanonicalVersion()};
  codec::require(marking.region.size() == 2 && is_alphanumeric_or(marking.region, ""),
                 "a region is not allowed");
  return marking;
}

void write_charter(schema::Version::Charter::Builder out, const Charter& charter) {
  out.setName(charter.name);
  auto categories = out.initCategories(codec::count(charter.categories));
  for (unsigned index = 0; index < categories.size(); ++index)
    categories.set(index, charter.categories[index]);
  codec::write_each(out.initFounders(codec::count(charter.founders)), charter.founders);
  write_marking(out.initMarking(), charter.marking);
}

Charter read_charter(schema::Version::Charter::Reader in) {
  Charter charter{codec::text(in.getName()),
                  codec::read_each(in.getCategories(), max_categories, codec::text),
                  codec::read_each(in.getFounders(), max_members), read_marking(in.getMarking())};
  codec::require(is_consortium_name(charter.name) && !charter.founders.empty() &&
                     !charter.categories.empty() && std::ranges::all_of(charter.categories, is_member_name) &&
                     charter.marking.epoch == 0,
                 "a charter is not allowed");
  return charter;
}

void write_category(schema::Category::Builder out, const Category& category) {
  out.setName(category.name);
  out.setRank(category.rank);
  out.setProtective(category.is_protective);
  codec::write_each(out.initNames(codec::count(category.names)), category.names,
                    [](auto one, const auto& name) {
                      one.setLanguage(name.first);
                      one.setText(name.second);
                    });
}

Category read_category(schema::Category::Reader in) {
  const auto names = codec::read_each(in.getNames(), Category::max_languages, [](auto one) {
    return std::pair{codec::text(one.getLanguage()), codec::text(one.getText())};
  });
  return {codec::text(in.getName()), in.getRank(), in.getProtective(), {names.begin(), names.end()}};
}

bool has_applicant(Motion::Kind kind) {
  return kind == Motion::Kind::add || kind == Motion::Kind::replace_key;
}

}  // namespace

bool is_member_name(std::string_view name) {
  return !name.empty() && name.size() <= 40 && is_alphanumeric(name.front()) &&
         is_alphanumeric_or(name, "._-");
}

bool is_address_text(std::string_view address) {
  return address.size() <= 260 && is_alphanumeric_or(address, "._-:[]%");
}

bool is_consortium_name(std::string_view name) {
  return !name.empty() && name.size() <= 80 &&
         std::ranges::none_of(name, [](unsigned char c) { return c < 0x20 || c == 0x7f; });
}

Bytes Motion::encode() const {
  return codec::encode<schema::Motion>([&](schema::Motion::Builder out) {
    out.setKind(static_cast<std::uint16_t>(kind));
    out.setSubject(subject);
    out.setRotations(rotations);
    if (has_applicant(kind)) codec::write(out.initApplicant(), applicant);
    if (kind == Kind::rotate_mark_key) write_marking(out.initMarking(), marking);
    if (kind == Kind::refound) out.setAbsent({absent.data(), absent.size()});
    if (category) write_category(out.initCategory(), *category);
    out.setAllowsFacts(allows_facts);
    out.setAttempt(attempt);
  });
}

Motion Motion::decode(ByteView bytes) {
  codec::require(bytes.size() <= 1024 + sizeof(MemberId) * max_members, "a motion is too long");
  return codec::decode<schema::Motion>(bytes, [](schema::Motion::Reader in) {
    Motion motion{.kind = Kind{in.getKind()}, .subject = in.getSubject(), .rotations = in.getRotations()};
    motion.attempt = in.getAttempt();
    codec::require(motion.kind >= Kind::add && motion.kind <= Kind::refound,
                   "a motion is of a kind that this release does not know");
    if (has_applicant(motion.kind)) motion.applicant = codec::read(in.getApplicant());
    if (motion.kind == Kind::rotate_mark_key) motion.marking = read_marking(in.getMarking());
    if (motion.kind == Kind::rotate_data_key) {
      if (in.hasCategory()) motion.category = read_category(in.getCategory());
      motion.allows_facts = !motion.category && in.getAllowsFacts();
    }
    if (motion.kind == Kind::refound) {
      motion.absent = codec::read_each(in.getAbsent(), max_members, std::identity{});
      codec::require(std::ranges::adjacent_find(motion.absent, std::greater_equal{}) == motion.absent.end(),
                     "a motion's absent members do not ascend");
    }
    return motion;
  });
}

Bytes Version::encode() const {
  return codec::encode<schema::Version>([&](schema::Version::Builder out) {
    out.setFormat(roster_format);
    out.setNumber(number);
    out.setPrevious(codec::blob(previous));
    if (charter) {
      write_charter(out.initCharter(), *charter);
    } else {
      auto amendment = out.initAmendment();
      amendment.setMotion(codec::blob(motion));
      codec::write_each(amendment.initApprovals(codec::count(approvals)), approvals);
      codec::write(amendment.initPin(), pin);
    }
    out.setKeyCommitment(codec::blob(key_commitment));
    codec::write_each(out.initSeals(codec::count(seals)), seals, [](auto one, const auto& seal) {
      one.setMember(seal.first);
      one.setBox(codec::blob(seal.second));
    });
    out.setWrappedPreviousKey(codec::blob(wrapped_previous_key));
    out.setWrappedMarkKey(codec::blob(wrapped_mark_key));
  });
}

Version Version::decode(ByteView bytes) {
  // With its certificate, a version must fit the frame that a stranger may send.
  codec::require(bytes.size() <= 180'000, "a roster version is too long");
  return codec::decode<schema::Version>(bytes, [](schema::Version::Reader in) {
    codec::require_format(in.getFormat(), roster_format, "a roster version");
    Version version{.number = in.getNumber(),
                    .previous = codec::fixed<Hash>(in.getPrevious()),
                    .key_commitment = codec::fixed<Hash>(in.getKeyCommitment()),
                    .wrapped_previous_key = codec::bytes(in.getWrappedPreviousKey()),
                    .wrapped_mark_key = codec::bytes(in.getWrappedMarkKey())};
    if (in.isCharter()) {
      version.charter = read_charter(in.getCharter());
    } else {
      codec::require(in.isAmendment(), "a roster version is of a kind that this release does not know");
      version.motion = codec::bytes(in.getAmendment().getMotion());
      version.approvals = codec::read_each(in.getAmendment().getApprovals(), max_members);
      version.pin = codec::read(in.getAmendment().getPin());
    }
    for (const auto seal : in.getSeals()) version.seals[seal.getMember()] = codec::bytes(seal.getBox());
    return version;
  });
}

Bytes CertifiedVersion::encode() const {
  return codec::encode<schema::CertifiedVersion>([&](auto out) {
    out.setBody(codec::blob(body));
    codec::write(out.initBallot(), ballot);
    codec::write_each(out.initAcceptances(codec::count(acceptances)), acceptances);
  });
}

CertifiedVersion CertifiedVersion::decode(ByteView bytes) {
  return codec::decode<schema::CertifiedVersion>(bytes, [](auto in) {
    return CertifiedVersion{codec::bytes(in.getBody()), codec::read(in.getBallot()),
                            codec::read_each(in.getAcceptances(), max_members)};
  });
}

Bytes acceptance_message(const Ballot& ballot, ByteView body) {
  Bytes message(12 + sizeof(Hash));
  boost::endian::store_little_u64(message.data(), ballot.round);
  boost::endian::store_little_u32(message.data() + 8, ballot.leader);
  std::ranges::copy(hash_of(body), message.begin() + 12);
  return message;
}

}  // namespace soden
