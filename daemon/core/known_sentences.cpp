#include "daemon/core/known_sentences.hpp"

#include <optional>

namespace soden {
namespace {

struct KnownSentence {
  std::string_view code;
  /// How it begins, with {} for each argument. Some text follows each.
  std::string_view start;
};

const std::initializer_list<KnownSentence> known_sentences{
    {"no_link", "no link to {} at {}: "},
    {"nobody_to_dial", "neither this node nor any member that it knows can be dialled"},
    {"clock_skew", "the clock of {} is {} s "},
    {"cloned", "ALARM: {} is cloned"},
    {"rosters_conflict", "ALARM: {} has a roster that conflicts"},
    {"refounded_since_card", "ALARM: the consortium of {} was refounded"},
    {"left_out_is_running", "ALARM: {} was left out"},
    {"updates_held_up", "updates from {} are held up"},
    {"writes_too_fast", "{} is writing faster than"},
    {"feed_forked", "the feed of {} has forked"},
    {"taking_updates_back", "peers hold updates of this lender"},
    {"cannot_enact", "this node was restored, lost its store or may have been rolled back"},
    {"store_lost", "this node's store was lost"},
    {"signals_lost", "this node has lost some or all of its signals"},
    {"list_merged", "this lender's list was merged"},
    {"updates_void", "this lender's old key signed updates"},
    {"updates_void", "this lender's new key goes on"},
    {"own_list_key_lost", "this lender's old identity key held the key"},
    {"ties_lost", "{} of this lender's listings lost the tie"},
    {"absent_is_back", "{} is back, so this lender's vote"},
    {"bad_proof", "{} answered an ask with a proof"},
    {"upheld_before", "Already reviewed and upheld. It can be disputed again from {}."},
    {"marks_moved", "The listings may have moved to a new mark key"},
    {"remark_too_long", "the {} must be one line of at most {} bytes"},
    {"remark_names_someone", "the {} repeats one of the identifiers"},
    {"remark_names_someone", "the {} has what looks like a phone number"},
    {"no_reason", "no reason is given"},
    {"name_taken", "that cannot be proposed: a member is already named {};"},
    {"key_taken", "that cannot be proposed: that key already belongs to {};"},
    {"key_retired", "that cannot be proposed: that key was retired"},
    {"last_member", "that cannot be proposed: the last member cannot leave"},
    {"category_exists", "that cannot be proposed: that category exists"},
    {"bad_category_name", "that cannot be proposed: a category's name is"},
    {"listing_expired", "a listing from {} ends on {}, which has passed"},
};

/// Every argument is a name, an address, a number or a day, so none has a space.
std::optional<std::vector<Phrase>> arguments_in(std::string_view sentence, std::string_view start) {
  std::vector<Phrase> arguments;
  for (bool is_first = true;; is_first = false) {
    const std::string_view fixed = start.substr(0, start.find("{}"));
    const std::size_t at = sentence.find(fixed);
    if (at == std::string_view::npos || (is_first && at > 0) || sentence.find(' ') < at) return std::nullopt;
    if (!is_first) arguments.emplace_back(std::string{sentence.substr(0, at)});
    if (fixed.size() == start.size()) return arguments;
    sentence.remove_prefix(at + fixed.size());
    start.remove_prefix(fixed.size() + 2);
  }
}

}  // namespace

Phrase recognised(std::string sentence) {
  Phrase said{std::move(sentence)};
  for (const auto& [code, start] : known_sentences) {
    if (auto arguments = arguments_in(said.text, start)) {
      said.code = code;
      said.arguments = std::move(*arguments);
      break;
    }
  }
  return said;
}

}  // namespace soden
