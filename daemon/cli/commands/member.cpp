#include <thread>

#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/terminal.hpp"
#include "keys/card.hpp"

namespace soden::command {
namespace {

std::vector<std::string> absent_members;

/// Completes "a proposal to".
std::string purpose_of(const Json& proposal) {
  const std::string& action = text_at(proposal, "action");
  if (action == "rotate_data_key") return "rotate the data key";
  if (action == "rotate_mark_key") return "rotate the mark key";
  if (action == "allow_guarding") return "allow guarded lists";
  if (action == "allow_facts") return "allow facts on listings";
  const std::string& name = text_at(proposal, "name");
  if (action == "add_category") return "add the category " + name;
  if (action == "refound") return "refound the consortium without " + name;
  return fmt::format("{} {}", action == "replace_key" ? "replace the key of" : action,
                     name.empty() ? "a member" : name);
}

std::string categories_in_words(const Json& categories) {
  std::vector<std::vector<std::string>> rows{{"CATEGORY", "RANK", "VIETNAMESE", "ENGLISH"}};
  for (const Json& category : categories) {
    rows.push_back({text_at(category, "name"), std::to_string(count_at(category, "rank")),
                    category.at("names").value("vi", ""), category.at("names").value("en", ""),
                    flag_at(category, "protective") ? "protective" : ""});
  }
  return tabulated(rows);
}

std::string with_warnings(const std::string& text, const Json& proposal) {
  return proposal.contains("warnings") ? text + '\n' + warnings_in(proposal) : text;
}

void confirm_vote(const Arguments& arguments, const Json& proposal) {
  const std::string& action = text_at(proposal, "action");
  std::string what = fmt::format("This votes to {}.", purpose_of(proposal));
  if (action == "add" || action == "replace_key") {
    const std::string& address = text_at(proposal, "address");
    what += fmt::format(
        "\n  address      {}\n  fingerprint  {}\nConfirm the fingerprint by phone: this key will read every "
        "list.",
        address.empty() ? "none, it only dials out" : address, text_at(proposal, "fingerprint"));
  } else if (action == "remove") {
    what += fmt::format("\n  fingerprint  {}\nIts listings will leave every node.",
                        text_at(proposal, "fingerprint"));
  } else if (action == "rotate_mark_key") {
    what += "\nEach lender's listings keep the old key until it imports them again.";
  } else if (action == "allow_guarding") {
    what +=
        "\nEach lender may then guard its list, which the others can ask only within its quota, and while "
        "its node is up.";
  } else if (proposal.contains("category")) {
    what += '\n' + categories_in_words(Json::array({proposal["category"]})) +
            "It cannot be changed or taken back.";
  } else if (action == "allow_facts") {
    what +=
        "\nEach lender may then give a listing's band of amount, its days past due, and the day it was "
        "settled.";
  } else if (action == "refound") {
    what +=
        "\nTheir listings will leave this node. If they are running, the consortium will be split in two, "
        "and they "
        "can only rejoin with new keys. Make sure by phone that they are gone.";
  }
  confirm(arguments, with_warnings(what, proposal), "Vote for it?");
}

int report_vote(const Arguments& arguments, const Json& vote) {
  const std::string& id = text_at(vote, "proposal");
  const std::size_t approvals = vote.at("approvers").size();
  std::string text = fmt::format("The proposal to {} ", purpose_of(vote));
  if (flag_at(vote, "accepted")) {
    text += "is accepted.";
  } else if (text_at(vote, "action") == "refound") {
    text += fmt::format(
        "has {} of the {} votes that it needs. It takes effect when every member that is left has run the "
        "same command, and they are linked.",
        approvals, count_at(vote, "needed"));
  } else if (approvals >= count_at(vote, "needed")) {
    text += fmt::format("({}) has its votes, and takes effect once a majority of the members is online.", id);
  } else {
    text += fmt::format(
        "has {} of the {} votes that it needs. Other members vote with:\n  soden member approve {}",
        approvals, count_at(vote, "needed"), id);
  }
  print_result(arguments, vote, text);
  return 0;
}

/// The proposal as it would stand, so that the node can warn of it first.
Json preview(Remote& remote, Json request) {
  request["dry_run"] = true;
  return remote.post("/v1/members/propose", request);
}

int propose(const Arguments& arguments, const Json& request) {
  Remote remote{arguments};
  confirm_vote(arguments, preview(remote, request));
  return report_vote(arguments, remote.post("/v1/members/propose", request));
}

int propose_with_card(const Arguments& arguments, const std::string& action) {
  const std::string text = card_argument(arguments.subject);
  (void)Card::read(text);
  return propose(arguments, {{"action", action}, {"card", text}});
}

/// The open proposal whose id starts with `prefix`. One that was made a moment ago may still be on its way.
std::optional<Json> find_proposal(Remote& remote, const std::string& prefix) {
  if (prefix.size() < 4) throw Error{"usage", "the id is too short", "give at least its first 4 characters"};
  for (int attempt = 0; attempt < 40; ++attempt) {
    Json::array_t found = remote.get("/v1/members").at("proposals");
    std::erase_if(found,
                  [&](const Json& proposal) { return !text_at(proposal, "proposal").starts_with(prefix); });
    if (found.size() > 1) throw Error{"usage", "several proposals start like that", "give more of the id"};
    if (!found.empty()) return std::optional<Json>{std::in_place, found.front()};
    std::this_thread::sleep_for(Duration{50});
  }
  return std::nullopt;
}

[[noreturn]] void throw_no_proposal(const std::string& id) {
  throw Error{"unknown_proposal", fmt::format("no open proposal has the id {}", id),
              "see `soden member list`: it may be accepted already, or cancelled"};
}

int member_add(const Arguments& arguments) { return propose_with_card(arguments, "add"); }
int member_replace_key(const Arguments& arguments) { return propose_with_card(arguments, "replace_key"); }
int member_rotate_data_key(const Arguments& arguments) {
  return propose(arguments, {{"action", "rotate_data_key"}});
}
int member_rotate_mark_key(const Arguments& arguments) {
  return propose(arguments, {{"action", "rotate_mark_key"}});
}
int member_add_category(const Arguments& arguments) {
  return propose(arguments,
                 with_forwarded({{"action", "add_category"}, {"name", arguments.subject}}, arguments));
}

int member_allow_facts(const Arguments& arguments) { return propose(arguments, {{"action", "allow_facts"}}); }

int member_refound(const Arguments& arguments) {
  return propose(arguments, {{"action", "refound"}, {"without", absent_members}});
}

int member_leave(const Arguments& arguments) {
  Remote remote{arguments};
  const Json request{{"action", "leave"}};
  confirm(arguments,
          with_warnings(
              "This lender will leave the consortium. Its listings will leave every node, and it will get no "
              "more updates.",
              preview(remote, request)),
          "Leave?");
  return report_vote(arguments, remote.post("/v1/members/propose", request));
}

int member_remove(const Arguments& arguments) {
  const Json roster = Remote{arguments}.get("/v1/members");
  for (const Json& member : roster.at("members")) {
    if (::strcasecmp(text_at(member, "name").c_str(), arguments.subject.c_str()) != 0) continue;
    if (flag_at(member, "self")) return member_leave(arguments);
    return propose(arguments, {{"action", "remove"}, {"name", member.at("name")}});
  }
  throw Error{"unknown_member", fmt::format("no member is named {}", arguments.subject),
              "see `soden member list`"};
}

int member_approve(const Arguments& arguments) {
  Remote remote{arguments};
  const auto proposal = find_proposal(remote, arguments.subject);
  // Nobody may confirm what cannot be shown, but a script's late vote is the daemon's to judge.
  if (!proposal && !arguments.yes) throw_no_proposal(arguments.subject);
  if (proposal) confirm_vote(arguments, *proposal);
  const std::string& id = proposal ? text_at(*proposal, "proposal") : arguments.subject;
  return report_vote(arguments, remote.post("/v1/members/approve", {{"proposal", id}}));
}

int member_cancel(const Arguments& arguments) {
  Remote remote{arguments};
  const auto proposal = find_proposal(remote, arguments.subject);
  if (!proposal) throw_no_proposal(arguments.subject);
  print_result(arguments, remote.post("/v1/members/cancel", {{"proposal", text_at(*proposal, "proposal")}}),
               fmt::format("This lender no longer votes to {}.", purpose_of(*proposal)));
  return 0;
}

int member_list(const Arguments& arguments) {
  const Json roster = Remote{arguments}.get("/v1/members");
  std::vector<std::vector<std::string>> rows{{"MEMBER", "FINGERPRINT", "ADDRESS"}};
  for (const Json& member : roster.at("members")) {
    const std::string& address = text_at(member, "address");
    rows.push_back({text_at(member, "name"), text_at(member, "fingerprint"),
                    address.empty() ? "none known" : address, flag_at(member, "self") ? "this node" : ""});
  }
  std::string text = rows.size() > 1 ? tabulated(rows) : "This node has not been admitted yet.\n";
  if (const Json categories = roster.value("categories", Json::array()); !categories.empty())
    text += '\n' + categories_in_words(categories);
  if (roster.value("facts_allowed", false)) text += "Listings may carry facts.\n";
  for (const Json& proposal : roster.at("proposals")) {
    text += fmt::format("\nProposal {}: {}\n", text_at(proposal, "proposal"), purpose_of(proposal));
    if (const std::string& fingerprint = text_at(proposal, "fingerprint"); !fingerprint.empty()) {
      text += fmt::format("  fingerprint  {}\n", fingerprint);
    }
    text += fmt::format("  votes        {} of {}: {}\n", proposal.at("approvers").size(),
                        count_at(proposal, "needed"), joined(proposal.at("approvers")));
    text += warnings_in(proposal);
  }
  print_result(arguments, roster, text);
  return 0;
}

const Command member_command{
    Heading::operating, "member", "Show and vote on membership and keys", nullptr, [](Syntax syntax) {
      syntax.command("list", "Show the members and the open proposals", member_list);
      syntax.command("add", "Propose a new member, and vote for it", member_add)
          .subject("CARD", "The applicant's card, or a file that holds it");
      syntax.command("remove", "Propose to remove a member, and vote for it", member_remove)
          .subject("NAME", "The member");
      syntax.command("approve", "Vote for a proposal", member_approve)
          .subject("ID", "Its id, or the start of it");
      syntax.command("cancel", "Take back this lender's proposal or vote", member_cancel)
          .subject("ID", "Its id, or the start of it");
      syntax.command("leave", "Leave the consortium, which needs nobody's approval", member_leave);
      syntax.command("replace-key", "Propose a new key for a member, who keeps its list", member_replace_key)
          .subject("CARD", "A card with the member's name and its new key");
      syntax.command("rotate-data-key", "Propose a new key for encrypting updates", member_rotate_data_key);
      syntax.command("rotate-mark-key", "Propose a new marking epoch", member_rotate_mark_key);
      syntax
          .command("add-category", "Propose a new category of listing, and vote for it", member_add_category)
          .subject("NAME", "As files and policies will have it; `victim` needs no options")
          .forward("rank", "N", "Its place from 1 for the mildest; those from there on move up")
          .forward("vi", "TEXT", "Its name in Vietnamese, for customers")
          .forward("en", "TEXT", "Its name in English")
          .forward_flag("protective", "It asks for verification, and never denies");
      syntax.command("allow-facts", "Propose that listings may give amount, days past due and settlement",
                     member_allow_facts);
      syntax
          .command("refound", "Go on without a lost majority; run it at every member that is left",
                   member_refound)
          .repeated("--without", "NAME", absent_members, "A member that is gone for good; may repeat")
          .required();
    }};

}  // namespace
}  // namespace soden::command
