@0xdfb9b2118bab580a;
# What a node keeps for its own lender's risk team, and the letters in which lenders dispute listings.
# A field called sealed is encrypted as vault.hpp describes. Times are milliseconds, and days, since 1970.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");

struct Allowance {
  kind @0 :UInt8;
  since @1 :Int64;
  expires @2 :UInt16;
  actor @3 :Text;
  sealedReason @4 :Data;
}

# The borrowers who have one identifier.
struct Watchers {
  kind @0 :UInt8;
  borrowers @1 :List(Borrower);
  newerMarks @2 :List(UInt64);  # The identifier's, in each later epoch that there was when it was last watched.

  struct Borrower {
    id @0 :UInt64;  # A keyed hash of the reference.
    sealedReference @1 :Data;
    partners @2 :List(UInt64);  # The borrower's national IDs or, for one of those, its other identifiers.
  }
}

struct WatchState {
  identifiers @0 :UInt64;
  oldestEpoch @1 :UInt8;
  lastCursor @2 :UInt64;
}

# Listings under an older mark key that a checkpoint has dropped, and may yet restate under a newer one.
struct PendingEvents {
  entries @0 :List(Entry);

  struct Entry {
    lender @0 :UInt32;
    mark @1 :UInt64;
    listing @2 :Data;  # As its table had it.
  }
}

struct Event {
  type @0 :UInt8;
  time @1 :Int64;
  mark @2 :UInt64;
  kind @3 :UInt8;
  sealedReference @4 :Data;
  lender @5 :Text;
  category @6 :Text;
  listed @7 :UInt16;
  expires @8 :UInt16;
  disputed @9 :Bool;
  before @10 :UInt64;  # A surge has these two, or `details` of the same names.
  added @11 :UInt64;
  samePerson @12 :Bool;
  details @13 :List(Detail);  # Of an event about no borrower.
  facts @14 :UInt32;
  protective @15 :Bool;
  struct Detail {
    name @0 :Text;
    text @1 :Text;
    number @2 :UInt64;  # If it has no text.
  }
}

# Stored sealed, whole.
struct AuditRecord {
  statement @0 :Text;  # The JSON that the chain hashes.
  groups @1 :List(Group);
  originalHash @2 :Data;  # Set once an erasure has rewritten the statement.

  struct Group {
    name @0 :Text;
    marks @1 :Data;  # Coded as filter/sparse.hpp describes.
  }
}

struct AuditHead {
  records @0 :UInt64;
  hash @1 :Data;
}

struct Model {
  trained @0 :Int64;
  counts @1 :List(Count);

  struct Count {
    trait @0 :Text;
    repaid @1 :UInt64;
    unpaid @2 :UInt64;
  }
}

# Stored sealed, whole. A letter carries only what the other lender needs of it.
struct Dispute {
  id @0 :UInt64;
  opened @1 :Int64;
  marks @2 :List(UInt64);
  kinds @3 :Data;  # One for each mark.
  reason @4 :Text;
  state @5 :UInt8;
  reply @6 :Text;

  incoming @7 :Bool;
  peer @8 :UInt32;
  peerName @9 :Text;
  received @10 :Int64;
  closed @11 :Int64;
  listings @12 :UInt32;
  settledUntil @13 :Int64;
}

# The content of a member's post note.
struct Post {
  envelopes @0 :List(Envelope);

  struct Envelope {
    recipient @0 :UInt32;
    sealedKey @1 :Data;  # A sealed box, to the recipient's key.
    letter @2 :Data;     # A Letter, encrypted under that key.
  }
}

struct Letter {
  requests @0 :List(Dispute);
  answers @1 :List(Dispute);
}

# Stored sealed, whole.
struct Source {
  name @0 :Text;
  choices @1 :List(Pair);  # Reading options: name and value.
  columns @2 :List(Pair);  # Header, and the field that it is read as.
  maxGrowth @3 :Float64;  # These three are percentages.
  maxRemoval @4 :Float64;
  maxRejected @5 :Float64;
  every @6 :Int64;  # 0 if it is never overdue.
  saved @7 :Int64;
  lastImport @8 :Int64;
  imports @9 :UInt64;

  struct Pair {
    first @0 :Data;
    second @1 :Data;
  }
}

struct Import {
  time @0 :Int64;
  actor @1 :Text;
  source @2 :Text;
  replace @3 :Bool;
  state @4 :UInt8;
  rows @5 :UInt64;
  rejected @6 :UInt64;
  added @7 :UInt64;
  changed @8 :UInt64;
  removed @9 :UInt64;
  published @10 :Bool;
}

struct Growth {
  samples @0 :List(Sample);
  surgeSince @1 :Int64;  # 0 if there is no surge.
  surgeBefore @2 :UInt64;
  surgeListings @3 :UInt64;
  surgeCoversAll @4 :Bool;
  surgeLatest @5 :Int64;

  struct Sample {
    time @0 :Int64;
    rows @1 :UInt64;
  }
}

# A watched mark's standing in the guarded lists.
struct Covers {
  entries @0 :List(Entry);

  struct Entry {
    lender @0 :UInt32;
    marks @1 :List(Keyed);
    told @2 :Data;  # The row of the listing that the last event told of, if any.
  }

  struct Keyed {
    key @0 :UInt64;
    mark @1 :UInt64;
  }
}

# Stored sealed, whole.
struct CheckRecord {
  time @0 :Int64;
  actor @1 :Text;
  reference @2 :Text;
  marks @3 :List(UInt64);
  kinds @4 :Data;  # One for each mark.
  answer @5 :Text;
  verdict @6 :Text;
  decision @7 :UInt8;
  policy @8 :Text;
  modelTrained @9 :Int64;  # 0 if there was no learned score.
  auditRecord @10 :UInt64;
  listings @11 :List(Ground);
  byRisk @12 :Bool;
  inDoubt @13 :Bool;
  byApplications @14 :Bool;
  byBorrowing @15 :Bool;
  applied @16 :List(UInt16);  # Lenders in each window. Empty if there were no signals.
  borrowing @17 :UInt16;
  struct Ground {
    kind @0 :UInt8;
    lender @1 :Text;
    category @2 :Text;
    listed @3 :UInt16;
    expires @4 :UInt16;
    disputed @5 :Bool;
    protective @6 :Bool;
    facts @7 :UInt32;
  }
}

# Stored sealed, whole.
struct Webhook {
  url @0 :Text;
  secret @1 :Data;
  authority @2 :Text;
  types @3 :UInt32;  # A bit for each type of event.
  created @4 :Int64;
  cursor @5 :UInt64;
}
