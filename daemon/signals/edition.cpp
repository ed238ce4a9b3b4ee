#include "daemon/signals/edition.hpp"

#include <algorithm>
#include <array>

#include <boost/endian/conversion.hpp>

namespace soden::signals {
namespace {

Signal signal_in(ByteView row) {
  if (row.size() != sizeof(std::uint32_t)) throw_damaged("a signal has the wrong length");
  return Signal::unpacked(boost::endian::load_little_u32(row.data()));
}

}  // namespace

std::uint32_t Signal::minute_of(WallTime time) {
  return static_cast<std::uint32_t>(
      std::chrono::floor<std::chrono::minutes>(time).time_since_epoch().count());
}

std::optional<Duration> Signal::age_at(WallTime now) const {
  const Duration age = now - WallTime{std::chrono::minutes{minute}};
  if (minute == 0 || age >= risk::SignalCounts::windows.back() || age < -std::chrono::days{1})
    return std::nullopt;
  return std::max(age, Duration{0});
}

Signal Edition::find(Snapshot& store, Mark mark) const {
  const auto row = store.get(table(), mark);
  return row ? signal_in(*row) : Signal{};
}

std::optional<Mark> Edition::read(Snapshot& store, Mark first, std::size_t most, Rows& rows) const {
  std::optional<Mark> rest;
  store.scan(table(), first, last_mark, [&](Mark mark, ByteView row) {
    if (most-- == 0) rest = mark;
    if (!rest) rows[mark] = signal_in(row);
    return !rest;
  });
  return rest;
}

void Edition::write(Transaction& store, const Rows& rows) {
  for (const auto& [mark, signal] : rows) {
    const Signal before = find(store, mark);
    if (signal == before) continue;
    applied += (signal.minute != 0 ? 1 : 0) - (before.minute != 0 ? 1 : 0);
    borrowing += (signal.borrowing ? 1 : 0) - (before.borrowing ? 1 : 0);
    std::array<std::uint8_t, sizeof(std::uint32_t)> row{};
    boost::endian::store_little_u32(row.data(), signal.packed());
    signal.empty() ? store.erase(table(), mark) : store.put(table(), mark, row);
  }
}

}  // namespace soden::signals
