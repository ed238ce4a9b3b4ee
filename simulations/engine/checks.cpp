// The part of Cluster that plays the apps which ask.

#include <fmt/format.h>

#include "daemon/services/evidence.hpp"
#include "simulations/engine/cluster.hpp"

namespace soden::sim {

std::vector<PersonId> Cluster::sample(std::size_t count) {
  std::vector<PersonId> people(count);
  for (PersonId& person : people) {
    const bool imported = next_imported_ > first_imported && dice_.chance(0.25);
    person = static_cast<PersonId>(imported ? first_imported + dice_.below(next_imported_ - first_imported)
                                            : dice_.below(scenario_.workload.people));
  }
  return people;
}

void Cluster::ask_listers(Host& host, std::vector<PersonId> people,
                          std::function<void(const Answers&)> then) {
  // Signals have checks of their own.
  service::CheckOptions options{.wants_rulings = false};
  std::optional<Wait> wait;
  if (host.node().finder().has_guarded_lists()) {
    const std::vector<Person> applicants = people_of(people);
    wiretap_.note_check(host, applicants);
    if (!host.serve([&](soden::Node& node) { wait = service::ask_listers(node, applicants, options); }))
      return;
  }
  if (!wait) return then(judge_.examine(host, people));
  host.await(std::move(*wait), [this, &host, people = std::move(people), then = std::move(then),
                                inquiry = options.inquiry] { then(judge_.examine(host, people, inquiry)); });
}

void Cluster::check(std::size_t node, std::vector<PersonId> people,
                    std::function<void(const Answers&)> then) {
  const auto count = [this, node, people, then = std::move(then),
                      start = scheduler_.now()](const Answers& answers) {
    const std::chrono::duration<double, std::milli> time = scheduler_.now() - start;
    if (time > 0s) result_.check_times.push_back(time.count());
    count_verdicts(answers, people);
    if (then) then(answers);
    const double share = scenario_.workload.references;
    if (share > 0 && !people.empty() && dice_.chance(share)) record((*this)[node], answers, people);
  };
  ask_listers((*this)[node], std::move(people), count);
}

Answers Cluster::ask(std::size_t node, std::span<const PersonId> people) {
  std::optional<Answers> given;
  check(node, {people.begin(), people.end()}, [&](const Answers& answers) { given = answers; });
  while (!given && (*this)[node].has_waiters()) advance(1ms);
  return std::move(given).value();
}

void Cluster::record(Host& host, const Answers& answers, std::span<const PersonId> people) {
  const std::string reference = fmt::format("loan-{}", dice_.below(20));
  const std::string text = fmt::format("{} at {}", name_of(answers.verdict(0)), now().count());
  Answers decided = answers;
  decided.rulings.resize(people.size());
  try {
    host.serve([&](soden::Node& node) {
      decided = service::recorded(
          node, decided, people_of(people), {{0, reference}},
          [&](const Answers&, std::size_t) { return std::string{text}; }, "app");
      records_judge_.note_check(host, people[0], decided.check_ids.at(0), reference, text);
      reach("check_recorded");
    });
  } catch (const Error&) {
    // Its disk is full, or it has not been admitted, and the app gets no answer.
  }
}

void Cluster::count_verdicts(const Answers& answers, std::span<const PersonId> people) {
  const auto second = static_cast<std::size_t>(now() / 1s);
  if (second >= result_.verdicts.size()) result_.verdicts.resize(second + 1);
  Result::Verdicts& counts = result_.verdicts[second];
  for (std::size_t index = 0; index < people.size(); ++index) {
    const Verdict given = answers.verdict(index);
    ++(given == Verdict::clear ? counts.clear : given == Verdict::listed ? counts.listed : counts.unknown);
    if (given == Verdict::clear && judge_.is_wanted(people[index])) ++counts.late_clear;
  }
  for (const Unasked& unasked : answers.unasked) reach(fmt::format("unasked_{}", name_of(unasked.why)));
}

std::vector<PersonId> Cluster::closing_sample() {
  constexpr std::size_t most_evaluated = 100;
  const bool has_guards = member_hosts().front()->node().finder().has_guarded_lists();
  const std::size_t known =
      has_guards ? std::min(scenario_.workload.people, most_evaluated) : scenario_.workload.people;
  std::vector<PersonId> people = sample(size() > closely_watched && has_guards ? 1 : 16);
  for (PersonId person = 0; size() <= closely_watched && person < known; ++person) people.push_back(person);
  return people;
}

std::optional<std::string> Cluster::unasked_list(const std::vector<PersonId>& people) {
  // Elsewhere the network keeps some askers from some listers for good.
  const bool may_be_apart = scenario_.topology != Topology::open && size() > 2;
  std::optional<std::string> reason;
  for (Host* host : member_hosts()) {
    std::optional<std::string>& complaint = nodes_[host->site()].unasked;
    if (!host->node().finder().has_guarded_lists()) continue;
    if (complaint && !host->has_waiters()) {
      ask_listers(*host, people, [&complaint, may_be_apart](const Answers& answers) {
        complaint.reset();
        for (const Unasked& unasked : answers.unasked) {
          if (unasked.why != Why::quota && (unasked.why != Why::unreachable || !may_be_apart))
            complaint = fmt::format("cannot ask {}: {}", unasked.lender, name_of(unasked.why));
        }
      });
    }
    if (complaint) reason = fmt::format("{} {}", host->name(), *complaint);
  }
  return reason;
}

}  // namespace soden::sim
