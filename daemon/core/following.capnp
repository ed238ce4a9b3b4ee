@0x8a435e9303fdcc78;
# Tokens, and what a lender's node and its followers store and say. Times are milliseconds since 1970.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("soden::schema");
using import "/keys/signed.capnp".Head;

struct Token {
  name @0 :Text;
  scope @1 :UInt8;  # 0 unless it says all.
  hash @2 :Data;
  created @3 :Int64;
  scopes @4 :UInt32;  # A bit for each.
  expires @5 :Int64;  # 0 for never.
  role @6 :UInt8;     # 0 for an app's.
}

struct Follower {
  name @0 :Text;
  key @1 :Data;
  revoked @2 :Bool;
}

# What a follower holds. It has one of these outstanding at a time, and each is answered by one Supply.
struct Poll {
  format @0 :UInt16;
  rosterSize @1 :UInt32;
  feeds @2 :List(FeedState);
  briefing @3 :Data;  # The hash of the one that it has.
  request @4 :Request;  # If it is set, the rest is not, and this is no poll. Sent only to a node that `relays`.
  signalRequest @5 :Data;  # Likewise, and only to a node whose lender takes part. See signals.capnp.
}

struct FeedState {
  lender @0 :UInt32;
  head @1 :Head;
  muted @3 :Bool;  # In a Poll: the follower cannot store this lender's updates for now.
  # The rest are only in a Supply.
  age @2 :Int64 = -1;  # Of the lender's newest heartbeat that the head bears out.
  restart @4 :Bool;  # The follower's copy is of another history, and must go.
  updates @5 :List(Data);
  lacking @6 :Bool;  # The node has yet to catch up with this lender.
}

struct Supply {
  format @0 :UInt16;
  revoked @1 :Bool;
  caughtUp @2 :Bool;  # It is informed, and lacks no lender that is not muted.
  silence @3 :Int64;  # Since the node last heard from another member.
  versions @4 :List(Data);  # From the poll's rosterSize on.
  keyVersion @5 :UInt32;
  sealedKey @6 :Data;  # That version's data key, to the follower's key.
  briefing @7 :Data;
  feeds @8 :List(FeedState);
  informed @9 :Bool;
  relays @10 :Bool;
  reply @11 :Reply;  # If it is set, the rest is not, and this answers no poll.
  signalReply @12 :Data;  # Likewise.
}

# For guarded marks, which the node obtains on its own quota.
struct Request {
  id @0 :UInt64;
  background @1 :Bool;
  wants @2 :List(Want);

  struct Want {
    lender @0 :UInt32;
    marks @1 :List(UInt64);
  }
}

struct Reply {
  id @0 :UInt64;
  marks @1 :List(Obtained);
  outcomes @2 :List(Outcome);

  struct Obtained {
    key @0 :UInt64;
    open @1 :UInt64;
    guarded @2 :UInt64;
  }

  struct Outcome {
    lender @0 :UInt32;
    spent @1 :UInt64;
    failure @2 :UInt8;  # 0 if there was none.
  }
}

struct Briefing {
  policy @0 :Text;
  model @1 :Data;
  tokens @2 :List(Token);
  allowances @3 :List(Allowed);
  surges @4 :List(Surge);
  finerTokens @5 :List(Token);  # Apart, so that a follower that would misread them does not know them.

  struct Surge {
    lender @0 :UInt32;
    since @1 :Int64;
    before @2 :UInt64;
  }

  struct Allowed {
    mark @0 :UInt64;
    kind @1 :UInt8;
    expires @2 :UInt16;
  }
}
