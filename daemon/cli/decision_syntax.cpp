// The commands of a risk team.

#include "daemon/cli/commands.hpp"
#include "daemon/cli/syntax.hpp"

namespace soden {
namespace {

void declare_policy(const Commands& declare) {
  constexpr const char* applications = "Past applications: identifiers, a date, and repaid or not";
  declare("show", command::policy_show, "Print the policy in force, and the learned score");
  declare("reload", command::policy_reload, "Take [policy] and [audit] from soden.toml again");
  declare("train", command::policy_train, "Learn a risk score from past outcomes")
      .file(applications)
      .taking_rows();
  declare("evaluate", command::policy_evaluate, "Give precision and recall on rows held out")
      .file(applications)
      .taking_rows();
}

void declare_allowlist(const Commands& declare) {
  declare("list", command::allow_list, "Show the allowlist");
  declare("remove", command::allow_remove, "Take identifiers off the allowlist")
      .option("ID", "", declare.arguments.subject, "An id from `allow list`, in place of identifiers")
      .identifiers();
}

void declare_disputes(const Commands& declare) {
  declare("list", command::dispute_list, "Show the open disputes, with their age")
      .forward_flag("all", "Show the closed ones too")
      .option("--file", "FILE", declare.arguments.file, "Say which lines of your own list each is about")
      .reading();
  const auto closing = [&](const std::string& name, auto command, const std::string& help) {
    return declare(name, command, help).subject("ID", "The dispute's id, or the start of it");
  };
  constexpr const char* reply = "A line for the lender that asked";
  closing("uphold", command::dispute_uphold, "Keep this lender's disputed listings")
      .forward("reply", "TEXT", reply);
  closing("withdraw", command::dispute_withdraw, "Withdraw them").forward("reply", "TEXT", reply);
  closing("cancel", command::dispute_cancel, "Take back a dispute that this lender opened");
}

void declare_audit(const Commands& declare) {
  declare("export", command::audit_export, "Print the chain as JSON Lines")
      .forward("after", "N", "Only the records after this one");
  declare("verify", command::audit_verify, "Check the node's chain, or an export")
      .option("FILE", "", declare.arguments.file, "An export, which needs no node; - is standard input")
      .forward("hash", "HASH", "A hash that an earlier verify gave, which the chain must still have");
  declare("show", command::audit_show, "Show everything recorded about a person").identifiers();
}

}  // namespace

void declare_decisions(const Commands& declare) {
  Arguments& a = declare.arguments;
  declare("policy", nullptr, "Show, reload, train and evaluate how matches become decisions");
  declare_policy(declare.under("policy"));
  declare("allow", command::allow, "Have this node's decisions disregard a person's listings")
      .forward("reason", "TEXT", "Why (required)")
      .forward("expires", "YYYY-MM-DD", "The last day on which it counts (default: 90 days on)")
      .identifiers();
  declare_allowlist(declare.under("allow"));
  declare("dispute", command::dispute, "Ask the lenders that list a person to review it")
      .forward("reason", "TEXT", "Why, for them to read (required)")
      .forward("lender", "NAME", "Ask this lender alone")
      .identifiers();
  declare_disputes(declare.under("dispute"));
  declare("watch", command::watch, "Register borrowers, to hear when another lender lists one")
      .option("FILE", "", a.file, "Their identifiers, with a `reference` column; - is standard input")
      .forward_flag("replace", "Also stop watching those that the file no longer has")
      .forward("reference", "TEXT", "Your reference for one borrower, in place of a file")
      .identifiers()
      .taking_rows();
  declare("unwatch", command::unwatch, "Stop watching identifiers").identifiers();
  declare("events", command::events, "Show what other lenders have done to watched borrowers")
      .forward("after", "CURSOR", "Only the events after this one")
      .forward_flag("follow", "Go on printing them as they come");
  declare("audit", nullptr, "Export, verify and search the record of what was done, and by whom");
  declare_audit(declare.under("audit"));
}

}  // namespace soden
