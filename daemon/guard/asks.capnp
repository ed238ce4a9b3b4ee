@0xd3a1c57be4092f6d;
# What members say to each other about guarded lists, and what a lister keeps of it.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");

# The content of a direct message.
struct Word {
  union {
    ask @0 :Ask;
    answer @1 :Answer;
    signalSync @2 :Data;  # A SignalSync of signals.capnp.
  }
}

struct Ask {
  id @0 :UInt64;
  keys @1 :List(UInt64);
  elements @2 :Data;  # Blinded, 32 bytes each. With none, it asks only for the quota.
  forSignals @3 :Bool;
}

struct Answer {
  id @0 :UInt64;  # 0 if it only tells of a new quota.
  refusal @1 :UInt8;  # Why the elements that follow those evaluated were not, or 0.
  evaluations @2 :List(Evaluation);  # One for each key, or none.
  hasStanding @3 :Bool;
  daily @4 :UInt64;
  left @5 :UInt64;
  forSignals @6 :Bool;

  struct Evaluation {
    elements @0 :Data;
    proof @1 :Data;
  }
}

struct Account {
  day @0 :UInt16;
  used @1 :UInt64;
  granted @2 :UInt64;
  asked @3 :UInt64;
  refused @4 :UInt64;
}

# Sealed in the lister's feed.
struct Quotas {
  entries @0 :List(Entry);

  struct Entry {
    member @0 :UInt32;  # 0 for those that have no entry.
    daily @1 :UInt64;
  }
}
