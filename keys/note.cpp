#include "keys/note.hpp"

#include "keys/capnp.hpp"

namespace soden {
namespace {

Bytes body_of_note(NoteKey key, std::uint64_t version, ByteView content) {
  return codec::encode<schema::Note>([&](auto out) {
    out.setFormat(note_format);
    out.setAuthor(key.author);
    out.setTopic(static_cast<std::uint16_t>(key.topic));
    out.setVersion(version);
    out.setContent(codec::blob(content));
  });
}

}  // namespace

Signature Note::signature() const { return codec::Envelope::decode(encoded).signature; }

Bytes Note::reissued(std::uint64_t new_version, const Signature& new_signature) const {
  return codec::Envelope{body_of_note(key, new_version, content), new_signature}.encode();
}

Note Note::sign(NoteKey key, std::uint64_t version, Bytes content, const Hash& consortium,
                const Identity& identity) {
  codec::Envelope envelope{body_of_note(key, version, content)};
  envelope.signature = identity.sign(Purpose::note, consortium, envelope.body);
  return {key, version, std::move(content), envelope.encode()};
}

std::string address_in(const Note& note) {
  return std::string{is_address_text(text_of(note.content)) ? text_of(note.content) : ""};
}

std::optional<Note> Note::verify(ByteView encoded, const Roster& roster) {
  codec::require(encoded.size() <= max_note_bytes, "a note is too long");
  const auto envelope = codec::Envelope::decode(encoded);
  Note note = codec::decode<schema::Note>(envelope.body, [](auto in) {
    codec::require_format(in.getFormat(), note_format, "a note");
    return Note{{in.getAuthor(), Topic{in.getTopic()}}, in.getVersion(), codec::bytes(in.getContent())};
  });
  note.encoded = envelope.encode();
  codec::require(note.encoded.size() <= max_note_bytes && note.content.size() <= max_note_bytes,
                 "a note is too long");
  const Member* author = roster.find(note.key.author);
  if (author == nullptr ||
      !author->key().verify(Purpose::note, roster.consortium(), envelope.body, envelope.signature)) {
    return std::nullopt;
  }
  return note;
}

}  // namespace soden
