#pragma once

#include <fmt/format.h>

#include "daemon/replica/bulk.hpp"
#include "daemon/replica/publisher.hpp"
#include "daemon/store/memory_store.hpp"
#include "tests/support/assembly.hpp"

namespace soden::test {

inline constexpr Day march_14 = std::chrono::year{2026} / 3 / 14;

inline Identifier phone(std::size_t number) { return {Kind::phone, fmt::format("+849{:08}", number)}; }
inline Identifier national_id(std::size_t number) {
  return {Kind::national_id, fmt::format("079{:09}", number)};
}

struct Request {
  Person person;
  Terms terms;
};

inline std::vector<Request> phones(std::size_t first, std::size_t count) {
  std::vector<Request> requests;
  for (std::size_t number = first; number < first + count; ++number) requests.push_back({{phone(number)}});
  return requests;
}

/// One member's replica and publisher with no network: a test carries its updates to another by hand.
class OfflineMember final : private TimeSource, private Wire {
 public:
  OfflineMember(Assembly& assembly, MemberId id, Limits limits = {},
                std::unique_ptr<Store> disk = std::make_unique<MemoryStore>())
      : store{founded(std::move(disk), assembly.roster)},
        replica{*store, assembly[id], *this, {limits}},
        own_feed{replica, assembly[id]},
        context_{assembly[id], *this, assembly.random,        *this, replica, own_feed,
                 {},           {},    assembly.random.next(), id},
        publisher{replica, own_feed, context_, usual_rows_per_part,
                  [this](const Update& update) { outbox.push_back(update); }} {}

  Tally edit(Intent intent, const std::vector<Request>& requests) {
    Batch batch{replica.finder().view()->markers};
    std::uint32_t line = 0;
    for (const Request& request : requests) batch.add(request.person, request.terms, ++line);
    batch.sort();
    const auto open_editor = [&] { return Editor{*store, context_.self, replica.roster(), today}; };
    const BulkPlan plan = intent == Intent::replace ? plan_bulk(open_editor(), batch, intent) : BulkPlan{};
    return publish_bulk(batch, intent, plan, 0, [&](const auto& work, auto&&...) {
      Editor editor = open_editor();
      work(editor);
      publisher.publish(editor.take());
    });
  }

  void send_to(OfflineMember& other) { other.replica.apply(std::exchange(outbox, {})); }
  [[nodiscard]] Matches find(const Person& person) const {
    return replica.finder().find({&person, 1}, today).matches[0];
  }
  [[nodiscard]] bool lists(std::size_t number) const { return !find({phone(number)}).empty(); }

  Day today = march_14;
  std::unique_ptr<Store> store;
  Replica replica;
  OwnFeed own_feed;
  std::vector<Update> outbox;

 private:
  static std::unique_ptr<Store> founded(std::unique_ptr<Store> disk, const Roster& roster) {
    found_store(*disk, roster, march_14);
    return disk;
  }

  [[nodiscard]] WallTime wall() const override { return today; }
  [[nodiscard]] Duration steady() const override { return {}; }
  void dial(const PublicKey&, const std::string&) override {}
  void send(LinkId, Frame) override {}
  void trust(LinkId) override {}
  void close(LinkId) override {}

  Context context_;

 public:
  Publisher publisher;
};

}  // namespace soden::test
