@0xc296d5559496c8fe;
# The objects that members sign. Each is a packed Cap'n Proto message, and a signature or hash covers the
# exact bytes of the Data field that holds it. Fields may be added; none may change its meaning.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");

struct Signed {
  body @0 :Data;
  signature @1 :Data;
}

# Feeds

struct Head {
  term @0 :UInt32;
  seq @1 :UInt64;
  incarnation @2 :UInt64;
  digest @3 :UInt64;
}

struct Coverage {
  incarnation @0 :UInt64;
  seq @1 :UInt64;
}

struct Range {
  first @0 :UInt64;
  last @1 :UInt64;
}

struct UpdateHeader {
  format @0 :UInt16;
  lender @1 :UInt32;
  term @2 :UInt32;  # The roster version that gave the lender the signing key.
  seq @3 :UInt64;
  incarnation @4 :UInt64;
  previous @5 :Data;  # Hash of the previous header.
  keyVersion @6 :UInt32;  # The roster version whose data key encrypts the payload.
  payloadHash @7 :Data;
  part @8 :UInt32;  # From 1 in a checkpoint, otherwise 0.
  through @9 :UInt64;  # A part restates the marks above the previous part's, up to this one.
  covers @10 :List(Coverage);  # In part 1.
  skipped @11 :List(Range);  # In part 1.
}

struct Update {
  header @0 :Data;
  signature @1 :Data;
  payload @2 :Data;  # An encrypted Change.
}

struct Note {
  format @0 :UInt16;
  author @1 :UInt32;
  topic @2 :UInt16;
  version @3 :UInt64;
  content @4 :Data;
}

# The roster

struct Applicant {
  name @0 :Text;
  key @1 :Data;
  address @2 :Text;
}

struct Marking {
  epoch @0 :UInt8;
  scheme @1 :UInt16;
  region @2 :Text;
  canonicalVersion @3 :UInt32;
}

struct Motion {
  kind @0 :UInt16;
  subject @1 :UInt32;
  applicant @2 :Applicant;
  marking @3 :Marking;
  rotations @4 :UInt32;
  absent @5 :List(UInt32);
  category @6 :Category;
  allowsFacts @7 :Bool;
  attempt @8 :UInt32;
}

struct Category {
  name @0 :Text;
  rank @1 :UInt8;
  protective @2 :Bool;
  names @3 :List(Name);

  struct Name {
    language @0 :Text;
    text @1 :Text;
  }
}

struct Vote {
  member @0 :UInt32;
  signature @1 :Data;
}

struct Ballot {
  round @0 :UInt64;
  leader @1 :UInt32;
}

struct Version {
  format @0 :UInt16;
  number @1 :UInt32;
  previous @2 :Data;
  union {
    charter :group {
      name @3 :Text;
      categories @4 :List(Text);
      founders @5 :List(Applicant);
      marking @6 :Marking;
    }
    amendment :group {
      motion @7 :Data;
      approvals @8 :List(Vote);
      pin @9 :Head;
    }
  }
  keyCommitment @10 :Data;
  seals @11 :List(Seal);
  wrappedPreviousKey @12 :Data;
  wrappedMarkKey @13 :Data;  # When the version opens a marking epoch.

  struct Seal {
    member @0 :UInt32;
    box @1 :Data;
  }
}

struct CertifiedVersion {
  body @0 :Data;
  ballot @1 :Ballot;
  acceptances @2 :List(Vote);
}

struct Card {
  format @0 :UInt16;
  holder @1 :Applicant;
  consortium @2 :Data;  # Empty if the holder has none.
  consortiumName @3 :Text;
  rosterNumber @4 :UInt32;
  rosterHash @5 :Data;
  follower @6 :Bool;
}
