@0xa00d213cc6b02461;
# The plaintext of an update, which is a wire format, and the records of the store.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");
using import "/keys/signed.capnp".Coverage;
using import "/keys/signed.capnp".Head;
using import "/keys/signed.capnp".Range;

# Lists of marks and columns are coded as filter/sparse.hpp describes. Days count from 1970.
struct Change {
  listed @0 :Data;

  # A value for each listed mark.
  epochs @1 :Data;
  categories @2 :Data;  # Plus 64 if it has facts, so that an older release refuses what it would misread.
  disputed @3 :Data;
  byHand @4 :Data;
  listedDays @5 :Data;
  durations @6 :Data;  # Days from listed to expires.
  tagCounts @7 :Data;
  tags @8 :Data;  # Every listing's, in order.

  withdrawn @9 :Data;
  dropped @10 :Data;
  noMoves @11 :Bool;  # No dropped mark is one whose identifier has moved to a new epoch.

  sealed @12 :Data;  # Withdrawals, encrypted under a key of the lender's own.
  statesWithdrawals @13 :Bool;  # In a checkpoint part: they are all that the lender has in the part's range.

  # Which of its lender's saved sources list each mark. Both are empty if none does.
  shareRows @14 :List(Data);  # The different rows that they have in the store.
  shareChoices @15 :Data;  # For each listed mark, its place among those.

  guarding @16 :Data;  # A Guarding, in an update that changes it and in a checkpoint's first part.
  facts @17 :Data;  # A value for each listing that has any.
}

struct Guarding {
  version @0 :UInt64;
  mode @1 :UInt8;  # 1 for open, 2 for guarded, and 0 if the lender has never chosen.
  moving @2 :Bool;
  keys @3 :List(Key);
  epochs @4 :Data;
  sealedQuotas @5 :Data;
  signalsVersion @6 :UInt64;
  signalsOn @7 :Bool;
  signalsFollowBook @8 :Bool;
  sealedSignalQuotas @9 :Data;

  struct Key {
    publicKey @0 :Data;
    generation @1 :UInt64;
    sealedSeed @2 :Data;  # Empty if it is lost.
  }
}

# What an import found under one mark, and what it left. An empty field is nothing.
struct UndoRecord {
  listing @0 :Data;
  shares @1 :Data;
  withdrawal @2 :Data;
  listingAfter @3 :Data;
  heldAfter @4 :Bool;
}

struct Withdrawals {
  marks @0 :Data;
  records @1 :List(Record);  # One for each mark.
  released @2 :Data;

  struct Record {
    incarnation @0 :UInt64;
    seq @1 :UInt64;  # 0 for the update that carries it.
    day @2 :UInt16;
    epoch @3 :UInt8;
    held @4 :Bool;
    sources @5 :Data;  # Four little-endian bytes each.
  }
}

struct LogSize {
  updates @0 :UInt64;
  bytes @1 :UInt64;
  entries @2 :UInt64;
  firstRemoval @3 :UInt32;  # A day, or 0.
  parts @4 :UInt64;
}

struct LenderState {
  head @0 :Head;
  hash @1 :Data;
  base @2 :UInt64;
  partial @3 :Bool;
  lineage @4 :List(Coverage);
  checkpointStart @5 :UInt64;  # 0 if none is under way.
  checkpointNextPart @6 :UInt32;
  checkpointNextMark @7 :UInt64;

  rowsByEpoch @8 :List(UInt64);
  digestLow @9 :UInt64;
  digestHigh @10 :UInt64;
  log @11 :LogSize;
  logSinceCheckpoint @12 :LogSize;
  changingEpoch @13 :Bool;
  skipped @14 :List(Range);
  guarding @15 :Data;
}

struct LocalState {
  catchingUp @0 :Bool;
  ownFeedMissing @1 :Bool;
  lastHeard @2 :Int64;
  muted @3 :List(UInt32);
  forgetful @4 :Bool;
  mayHaveForked @5 :Bool;
  lacking @6 :List(UInt32);
  mustSkip @7 :Bool;
  withdrawalsLost @8 :Bool;
  replaced @9 :List(Replacement);
  continuity @10 :Text;
  notices @11 :List(Text);
  vetted @12 :List(UInt32);
  asksForgotten @13 :Bool;
  signalsForgotten @14 :Bool;

  struct Replacement {
    source @0 :UInt32;
    update @1 :Coverage;
  }
}

struct JournalEntry {
  head @0 :Head;
  added @1 :Data;  # Read as touched, and not written.
  touched @2 :Data;
  day @3 :UInt32;
  withdrawn @4 :Data;
  yielded @5 :Data;
}

struct JournalState {
  floor @0 :Head;
  bytes @1 :UInt64;
  merged @2 :List(Coverage);
}
