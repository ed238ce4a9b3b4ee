@0x98a06fa58bc9b3e5;
# What peers say to each other. Each frame is one packed Message. Fields and kinds of message may be added:
# a node ignores those that it does not know.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");
using import "/keys/signed.capnp".Ballot;
using import "/keys/signed.capnp".Head;

struct Message {
  union {
    hello @0 :Hello;
    refusal @1 :UInt16;
    versions @2 :Versions;
    moreVersions @3 :Void;
    ping @4 :Int64;  # Milliseconds since 1970.
    summary @5 :Summary;
    announce @6 :Announce;
    push @7 :Push;
    treePlace @8 :TreePlace;
    fetch @9 :Fetch;
    updates @10 :Updates;
    noteOffer @11 :List(NoteStamp);
    noteRequest @12 :List(NoteStamp);
    notes @13 :List(Data);
    direct @14 :Data;  # A Word of daemon/guard/asks.capnp.
    # The next three go only to a peer whose hello says that it takes repeats.
    repeat @15 :Repeat;
    overdue @16 :List(NoteStamp);
    sameSummary @17 :Void;
  }
}

struct Hello {
  protocol @0 :UInt16;
  consortium @1 :Data;
  rosterSize @2 :UInt32;
  rosterHash @3 :Data;
  incarnation @4 :UInt64;
  time @5 :Int64;
  takesRepeats @6 :Bool;
}

struct Repeat {
  author @0 :UInt32;
  version @1 :UInt64;
  signature @2 :Data;
}

struct Versions {
  versions @0 :List(Data);
  first @1 :UInt32;
  rosterSize @2 :UInt32;
}

struct Holding {
  lender @0 :UInt32;
  head @1 :Head;
  base @2 :UInt64;
  partial @3 :Bool;
  relayed @4 :Bool;
}

struct NoteStamp {
  author @0 :UInt32;
  topic @1 :UInt16;
  version @2 :UInt64;
}

struct Summary {
  holdings @0 :List(Holding);
  notes @1 :List(NoteStamp);
  caughtUp @2 :Bool;  # It is informed, and lacks nothing.
  informed @3 :Bool;
  lacking @4 :List(UInt32);
}

struct Announce {
  holding @0 :Holding;
  onTree @1 :Bool;
}

struct Push {
  holding @0 :Holding;
  update @1 :Data;
  label @2 :Data;
}

struct TreePlace {
  root @0 :UInt32;
  depth @1 :UInt16;
  underYou @2 :Bool;
}

struct Fetch {
  lender @0 :UInt32;
  from @1 :UInt64;
  graft @2 :Bool;
  relayed @3 :Bool;
}

struct Updates {
  holding @0 :Holding;
  updates @1 :List(Data);
}

# The content of notes. That of an address note is the address as text.

struct Heartbeat {
  incarnation @0 :UInt64;
  head @1 :Head;
  caughtUp @2 :Bool;
  wantsReceipts @3 :Bool;
  receipts @4 :List(Receipt);

  struct Receipt {
    lender @0 :UInt32;
    term @1 :UInt32;
    seq @2 :UInt64;
    incarnation @3 :UInt64;
  }
}

struct Stance {
  proposed @0 :List(Data);
  approvals @1 :List(Approval);
  number @2 :UInt32;
  promised @3 :Ballot;
  accepted @4 :Ballot;
  acceptedBody @5 :Data;
  acceptance @6 :Data;
  challenge @7 :UInt64;
  echoes @8 :List(Echo);
  refoundingBody @9 :Data;
  refoundingAcceptance @10 :Data;
  # Motions that extend listings. They are apart so that an older release cannot vote for what it would misread.
  proposedExtensions @11 :List(Data);

  struct Approval {
    motion @0 :Data;
    signature @1 :Data;
  }

  struct Echo {
    member @0 :UInt32;
    challenge @1 :UInt64;
  }
}
