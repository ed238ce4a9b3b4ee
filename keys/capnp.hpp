#pragma once

// Helpers for the files that read and write Cap'n Proto. Heavy: keep it out of other headers.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <capnp/message.h>
#include <capnp/serialize-packed.h>
#include <fmt/format.h>

#include "keys/error.hpp"
#include "keys/head.hpp"
#include "keys/roster_version.hpp"
#include "keys/signed.capnp.h"

namespace soden::codec {

/// Returns the packed bytes of a `Root` that `fill` has filled in, which `decode` always accepts.
template <class Root, class Fill>
Bytes encode(const Fill& fill) {
  capnp::MallocMessageBuilder message{128};
  fill(message.initRoot<Root>());
  const std::size_t words = message.sizeInWords();
  kj::VectorOutputStream out{9 * words + 64};  // Growing it would copy a large message several times.
  capnp::writePackedMessage(out, message);
  Bytes bytes{out.getArray().begin(), out.getArray().end()};
  // Zeros pack so well that `decode` would take them for a bomb, and a member could sign some to have every
  // relay of them blamed. Readers ignore what follows a message.
  if (words > bytes.size() + 64) bytes.resize(words, 0xff);
  return bytes;
}

/// Returns what `read` makes of a packed `Root`. Memory and depth are bounded whatever the bytes declare;
/// anything wrong with them throws Malformed.
template <class Root, class Read>
auto decode(ByteView bytes, const Read& read) {
  // The reader's destructor throws on a segment that is cut short, and some compilers then leak a value that
  // was being returned.
  std::optional<std::invoke_result_t<Read, typename Root::Reader>> value;
  try {
    kj::ArrayInputStream in{{bytes.data(), bytes.size()}};
    // A packed word that says anything takes two bytes or more; the rest is room for defaults and rereading.
    capnp::PackedMessageReader message{in,
                                       {.traversalLimitInWords = 4 * bytes.size() + 256, .nestingLimit = 8}};
    value.emplace(read(message.getRoot<Root>()));
  } catch (const kj::Exception&) {
    throw Malformed{"a message cannot be decoded"};
  }
  return std::move(*value);
}

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Malformed{otherwise};
}

inline void require_format(unsigned found, unsigned known, std::string_view what) {
  if (found != known) {
    throw Malformed{fmt::format("{} has format {}, and this release reads format {}", what, found, known)};
  }
}

inline capnp::Data::Reader blob(ByteView bytes) { return {bytes.data(), bytes.size()}; }
inline ByteView view(capnp::Data::Reader field) { return {field.begin(), field.size()}; }
inline Bytes bytes(capnp::Data::Reader field) { return {field.begin(), field.end()}; }
inline std::string text(capnp::Text::Reader field) { return {field.begin(), field.size()}; }

/// Reads a hash, key or signature.
template <class Array>
Array fixed(capnp::Data::Reader field) {
  Array array{};
  require(field.size() == array.size(), "a hash, key or signature has the wrong length");
  std::copy(field.begin(), field.end(), array.begin());
  return array;
}

template <class Items>
unsigned count(const Items& items) {
  return static_cast<unsigned>(items.size());
}

// Each `write` has a `read`, and lists of either follow.

void write(schema::Head::Builder out, const Head& head);
Head read(schema::Head::Reader in);
void write(schema::Coverage::Builder out, const Coverage& coverage);
Coverage read(schema::Coverage::Reader in);
void write(schema::Range::Builder out, const Range& range);
Range read(schema::Range::Reader in);
void write(schema::Applicant::Builder out, const Applicant& applicant);
Applicant read(schema::Applicant::Reader in);
void write(schema::Vote::Builder out, const Vote& vote);
Vote read(schema::Vote::Reader in);
void write(schema::Ballot::Builder out, const Ballot& ballot);
Ballot read(schema::Ballot::Reader in);

template <class List, class Items, class Write>
void write_each(List out, const Items& items, const Write& write_one) {
  unsigned index = 0;
  for (const auto& item : items) write_one(out[index++], item);
}

template <class List, class Read>
auto read_each(List in, std::size_t most, const Read& read_one) {
  require(in.size() <= most, "a list is too long");
  std::vector<std::remove_cvref_t<decltype(read_one(in[0]))>> items;
  items.reserve(in.size());
  for (const auto item : in) items.push_back(read_one(item));
  return items;
}

template <class List, class Items>
void write_each(List out, const Items& items) {
  write_each(out, items, [](auto one, const auto& item) { write(one, item); });
}

template <class List>
auto read_each(List in, std::size_t most) {
  return read_each(in, most, [](auto one) { return read(one); });
}

inline void write_blobs(capnp::List<capnp::Data>::Builder out, const std::vector<Bytes>& blobs) {
  for (unsigned index = 0; index < blobs.size(); ++index) out.set(index, blob(blobs[index]));
}

/// A `Signed` envelope.
struct Envelope {
  Bytes body;
  Signature signature{};

  [[nodiscard]] Bytes encode() const;
  static Envelope decode(ByteView encoded);
};

}  // namespace soden::codec
