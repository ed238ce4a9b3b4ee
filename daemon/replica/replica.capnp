@0xa00d213cc6b02461;
# The plaintext of an update, which is a wire format, and the records of the store.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");
using import "/keys/signed.capnp".Coverage;
using import "/keys/signed.capnp".Head;

# Lists of marks and columns are coded as filter/sparse.hpp describes. Days count from 1970.
struct Change {
  listed @0 :Data;

  # A value for each listed mark.
  epochs @1 :Data;
  categories @2 :Data;
  disputed @3 :Data;
  byHand @4 :Data;
  listedDays @5 :Data;
  durations @6 :Data;  # Days from listed to expires.
  tagCounts @7 :Data;
  tags @8 :Data;  # Every listing's, in order.

  withdrawn @9 :Data;
  dropped @10 :Data;
}

struct LogSize {
  updates @0 :UInt64;
  bytes @1 :UInt64;
  entries @2 :UInt64;
  firstRemoval @3 :UInt32;  # A day, or 0.
}

struct Account {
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
}

struct LocalState {
  catchingUp @0 :Bool;
  ownFeedMissing @1 :Bool;
  lastHeard @2 :Int64;
  muted @3 :List(UInt32);
  forgetful @4 :Bool;
}

struct JournalEntry {
  head @0 :Head;
  added @1 :Data;
  touched @2 :Data;
  day @3 :UInt32;
}

struct JournalState {
  floor @0 :Head;
  bytes @1 :UInt64;
}
