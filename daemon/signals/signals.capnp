@0xb6f0e4a17c93d528;
# What nodes say and keep about signals. Lists of marks and columns are coded as filter/sparse.hpp describes, and times
# are milliseconds since 1970.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");

struct SignalSync {
  union {
    fetch @0 :Fetch;
    delivery @1 :Delivery;
  }

  struct Fetch {
    id @0 :UInt64;
    position @1 :UInt64;
    key @2 :UInt64;
    isLoading @3 :Bool;
    from @4 :UInt64;
  }

  struct Delivery {
    id @0 :UInt64;
    refusal @1 :UInt8;
    publicKeys @2 :List(Data);
    oldestEpoch @3 :UInt8;
    incomplete @4 :Bool;
    restarts @5 :Bool;
    position @6 :UInt64;
    behind @7 :Bool;
    rows @8 :List(Rows);  # One for each key.
    hasMore @9 :Bool;
    moreFrom @10 :UInt64;
  }

  struct Rows {
    marks @0 :Data;
    signals @1 :Data;  # Each is its minute times two, plus one if the person is borrowing. 0 takes the row away.
  }
}

struct Edition {
  publicKey @0 :Data;
  table @1 :UInt32;
  applied @2 :UInt64;
  borrowing @3 :UInt64;
}

struct OwnSignals {
  edition @0 :Edition;
  sealedSeed @1 :Data;
  keyMade @2 :Int64;
  position @3 :UInt64;
  oldestEpoch @4 :UInt8;
  incompleteUntil @5 :Int64;
}

struct SignalCopy {
  whole @0 :Edition;
  loading @1 :Edition;
  from @2 :UInt64;
  position @3 :UInt64;
  heard @4 :Int64;
}

# From a follower to its lender's node, and back.
struct SignalRequest {
  id @0 :UInt64;
  people @1 :List(Query);

  struct Query {
    marks @0 :List(UInt64);
    epochs @1 :Data;  # One for each mark.
    applied @2 :Bool;
  }
}

struct SignalReply {
  id @0 :UInt64;
  people @1 :List(Outcome);

  struct Outcome {
    applied @0 :List(UInt16);
    borrowing @1 :UInt16;
    published @2 :Bool;
    unasked @3 :List(UInt32);
    whys @4 :Data;  # One for each of those.
  }
}
