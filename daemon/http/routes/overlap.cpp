#include "daemon/services/overlap.hpp"

#include <fmt/format.h>

#include "daemon/guard/inquiry.hpp"
#include "daemon/http/routes.hpp"

namespace soden {

namespace {

std::size_t sample_size(Fields fields) {
  const std::uint64_t size = fields.count("sample").value_or(service::usual_sample);
  fields.finish("sample");
  if (size == 0 || size > Inquiry::max_marks)
    refuse_request("the sample's size is not allowed", fmt::format("use 1 to {}", Inquiry::max_marks));
  return size;
}

Json tell_overlap(const Call& call) {
  const std::size_t size = sample_size(Fields{call->query()});
  const auto state = call->node().sync_state();
  const auto [names, overlap, guarded] = service::compare_lists(call->node(), *state);
  Json report{{"identifiers", overlap.distinct},
              {"lenders", Json::array()},
              {"pairs", Json::array()},
              {"guarded", guarded},
              {"clock", json_of(state->clock())}};
  for (std::size_t one = 0; one < names.size(); ++one) {
    const std::uint64_t listings = overlap.shared[one][one];
    report["lenders"].push_back({{"name", names[one]},
                                 {"listings", listings},
                                 {"unique", overlap.unique[one]},
                                 {"gained", overlap.distinct - listings}});
    for (std::size_t other = one + 1; other < names.size(); ++other)
      report["pairs"].push_back(
          {{"lenders", Json::array({names[one], names[other]})}, {"shared", overlap.shared[one][other]}});
  }
  if (!guarded.empty() && !state->write_refusal)
    report["sample_spends"] = service::OwnSample{call->node(), size}.cost();
  std::vector<Phrase> warnings;
  if (state->doubt) warnings.push_back(stock_phrase(explain(*state->doubt)));
  if (overlap.mixed_epochs) {
    warnings.push_back(phrase(
        "lists_under_other_keys",
        "the lists are under different mark keys, so they share more than this shows; measure again when "
        "every lender has imported its list anew"));
  }
  put_phrases(report, "warnings", warnings);
  return report;
}

Json estimate_overlap(const Call& call) {
  const service::OwnSample sample{call->node(), sample_size(Fields{call->body()})};
  Json report{{"listings", sample.listings()},
              {"sample", sample.size()},
              {"spent", sample.cost()},
              {"lenders", Json::array()}};
  for (const auto& [lender, found, shared, least, most] : sample.estimate())
    report["lenders"].push_back(
        {{"name", lender}, {"found", found}, {"shared", shared}, {"least", least}, {"most", most}});
  return report;
}

const Routes overlap_routes{
    {"GET", "/v1/overlap", Scope::policy, "What the open lists share, and what each adds",
     on(Lane::long_calls, tell_overlap), takes_query},
    {"POST", "/v1/overlap/sample", Scope::policy, "Estimate how much of this lender's list each other has",
     on(Lane::long_calls, estimate_overlap)},
};

}  // namespace

}  // namespace soden
