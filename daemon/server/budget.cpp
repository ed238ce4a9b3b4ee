#include "daemon/server/budget.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include <spdlog/spdlog.h>

#include "daemon/server/memory.hpp"

namespace soden {
namespace {

/// After this long a wait counts as a stall.
constexpr std::chrono::seconds stall_time{1};
constexpr std::chrono::seconds log_interval{10};

std::string cause_of(Shortage shortage) {
  constexpr std::array<const char*, shortage_names.size()> causes{
      "the node has no more memory for its clients", "the node has too many connections",
      "the node has too many batches or files to read", "the client was silent for too long"};
  return causes.at(static_cast<std::size_t>(shortage));
}

}  // namespace

Error overloaded_error(Shortage shortage) {
  return {"overloaded", cause_of(shortage) + ", so this request was not carried out",
          "send it again in a moment, with fewer or smaller requests at once, and without pausing"};
}

std::shared_ptr<ClientBudget::Account> ClientBudget::open(std::size_t base, std::function<void()> evict) {
  std::list<Account*> entry{nullptr};  // Made first, so that no account is ever without its place.
  auto account = std::make_shared<Account>(*this, std::move(evict));
  entry.front() = account.get();
  account->place_ = entry.begin();
  const std::lock_guard lock{mutex_};
  accounts_.splice(accounts_.end(), entry);
  if (usage_.bytes + base > max_client_bytes) make_room(*account, base, base);
  account->base_ = base;
  usage_.bytes += base;
  return account;
}

bool ClientBudget::make_room(const Account& asker, std::size_t growth, std::size_t needed) {
  struct Client {
    std::size_t bytes = 0;
    bool has_extra = false;
  };
  struct Candidate {
    Account* account;
    Client* client;
  };
  std::unordered_map<std::string_view, Client> clients;
  std::vector<Candidate> candidates;
  std::size_t rivals = 0;
  for (Account* account : accounts_) {
    Client& client = clients[account->client_];
    client.bytes += account->base_ + account->extra_;
    if (account->extra_ > 0 && !std::exchange(client.has_extra, true)) ++rivals;
    if (account != &asker && !account->is_evicted_ && account->waiting_since() != Clock::time_point::max())
      candidates.push_back({account, &client});
  }
  std::ranges::sort(candidates, std::greater{}, [](const Candidate& one) {
    return std::tuple{one.account->extra_ > 0, one.client->bytes, one.account->extra_.load()};
  });

  const std::size_t askers_bytes = clients[asker.client_].bytes + growth;
  // A client that pauses with little in hand is not to blame.
  const std::size_t modest_bytes = usage_.bytes / (2 * std::max<std::size_t>(rivals, 1));
  const auto stalled_before = Clock::now() - stall_time;
  std::erase_if(candidates, [&](const Candidate& one) {
    return one.client->bytes < std::min(modest_bytes, askers_bytes);
  });
  std::vector<Account*> victims;
  std::size_t freed = 0;
  for (const auto& [account, client] : candidates) {
    if (freed >= needed) break;
    const bool has_stalled = account->extra_ > 0 && account->waiting_since() < stalled_before;
    if (!has_stalled && client->bytes <= askers_bytes) continue;
    victims.push_back(account);
    freed += account->base_ + account->extra_;
    client->bytes -= account->base_ + account->extra_;
  }
  if (freed < needed) return false;

  for (Account* victim : victims) {
    usage_.bytes -= std::exchange(victim->base_, 0) + victim->extra_.exchange(0);
    victim->is_evicted_ = true;
    victim->evict_();
    note(Shortage::memory, victim->client_);
  }
  return true;
}

void ClientBudget::count_refusal(Shortage shortage, std::string_view client) {
  const std::lock_guard lock{mutex_};
  note(shortage, client);
}

void ClientBudget::note(Shortage shortage, std::string_view client) {
  const auto index = static_cast<std::size_t>(shortage);
  const std::uint64_t count = ++usage_.refusals.at(index);
  const auto now = Clock::now();
  if (now < quiet_until_.at(index)) return;
  quiet_until_.at(index) = now + log_interval;
  spdlog::warn("turned away a client ({}), since {}; that makes {} for this cause",
               client.empty() ? "no token" : client, cause_of(shortage), count);
}

ClientBudget::Usage ClientBudget::usage() const {
  const std::lock_guard lock{mutex_};
  return usage_;
}

ClientBudget::Account::~Account() {
  const std::lock_guard lock{budget_.mutex_};
  budget_.usage_.bytes -= base_ + extra_;
  budget_.accounts_.erase(place_);
}

void ClientBudget::Account::belongs_to(const std::string& client) {
  if (client == client_) return;
  const std::lock_guard lock{budget_.mutex_};
  client_ = client;
}

bool ClientBudget::Account::hold(std::size_t bytes, bool insists) {
  const std::size_t extra = bytes - std::min(bytes, small_request_bytes);
  if (extra == extra_) return true;
  const std::size_t spare = extra > extra_ ? spare_memory_for_clients() : SIZE_MAX;
  const std::lock_guard lock{budget_.mutex_};
  if (is_evicted_) return extra == 0;
  std::size_t& total = budget_.usage_.bytes;
  if (extra > extra_) {
    const std::size_t growth = extra - extra_;
    const std::size_t room = std::min(spare, max_client_bytes - std::min(total, max_client_bytes));
    if (growth > room && !budget_.make_room(*this, growth, growth - room) && !insists) {
      budget_.note(Shortage::memory, client_);
      return false;
    }
  }
  total = total - extra_.exchange(extra) + extra;
  return true;
}

}  // namespace soden
