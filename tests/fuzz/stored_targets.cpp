// What comes back from a disk or an operator's editor: keys, backups, a store's records and scenarios.

#include <algorithm>
#include <array>
#include <fstream>

#include <boost/endian/conversion.hpp>
#include <sodium.h>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/lender_state.hpp"
#include "daemon/replica/listing.hpp"
#include "daemon/runtime/backup.hpp"
#include "keys/key_file.hpp"
#include "simulations/sim/scenario_file.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/temp_dir.hpp"

namespace soden::fuzz {
namespace {

using test::TempDir;

std::filesystem::path file_with(const TempDir& folder, ByteView content) {
  std::filesystem::path path = folder / "input";
  std::ofstream{path, std::ios::binary} << text_of(content);
  return path;
}

Identity fixed_identity() {
  SeededRandom random{1};
  return Identity{random};
}

/// With no passphrase, so that no input can ask for a gigabyte of stretching.
bool run_key_file(ByteView input) {
  const TempDir folder;
  const auto identity =
      attempt<Error>([&] { return read_key_file(file_with(folder, input), KeyFileMode::any); });
  if (identity)
    expect(identity->public_key() == fixed_identity().public_key(), "damage never makes another key");
  return identity.has_value();
}

std::vector<Bytes> key_file_seeds() {
  const TempDir folder;
  write_key_file(folder / "key", fixed_identity());
  std::string line;
  std::getline(std::ifstream{folder / "key"}, line);
  return seeds_from({line, "\uFEFF\r\n" + line + "\r\n\r\n"});
}

/// A whole backup whose one frame of rows is `rows`, laid out as daemon/runtime/backup.hpp says.
Bytes backup_of(ByteView rows) {
  const Identity identity = fixed_identity();
  crypto_secretstream_xchacha20poly1305_state stream{};
  std::array<std::uint8_t, crypto_secretstream_xchacha20poly1305_HEADERBYTES> stream_header{};
  crypto_secretstream_xchacha20poly1305_init_push(&stream, stream_header.data(),
                                                  identity.seed().derive("soden backup").reveal().data());
  Bytes file = copy_of(bytes_of("soden-backup"));
  const auto append = [&](ByteView bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); };
  const auto append_number = [&](std::size_t number) {
    std::array<std::uint8_t, 4> bytes{};
    boost::endian::store_little_u32(bytes.data(), static_cast<std::uint32_t>(number));
    append(bytes);
  };
  const auto append_frame = [&](ByteView plain, const Bytes& context, std::uint8_t tag) {
    Bytes sealed(plain.size() + crypto_secretstream_xchacha20poly1305_ABYTES);
    crypto_secretstream_xchacha20poly1305_push(&stream, sealed.data(), nullptr, plain.data(), plain.size(),
                                               context.data(), context.size(), tag);
    append_number(plain.size());
    append(sealed);
  };
  append_number(backup_format);
  append(identity.public_key().bytes);
  append(stream_header);
  append_frame(bytes_of("name = 'a'\n"), Bytes{file}, crypto_secretstream_xchacha20poly1305_TAG_MESSAGE);
  append_frame(rows, {}, crypto_secretstream_xchacha20poly1305_TAG_MESSAGE);
  append_frame({}, {}, crypto_secretstream_xchacha20poly1305_TAG_FINAL);
  return file;
}

/// The first byte says whether the rest is the file, or rows to seal into one. No fuzzer gets past the seals.
bool run_backup(ByteView input) {
  const bool seals = take_byte(input) % 2 == 1;
  const TempDir place;
  const auto file = file_with(place, seals ? backup_of(input) : copy_of(input));
  const Folder folder{place / "node"};
  const bool restored =
      attempt<Error>([&] { return restore_backup(file, fixed_identity(), {}, folder); }).has_value();
  expect(restored ? folder.has_store() : !std::filesystem::exists(folder.path()),
         "a restore does all or nothing");
  return restored;
}

std::vector<Bytes> backup_seeds() {
  // The table `meta`, with its row that names the format.
  const Bytes rows{table::meta.kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, store_format, 0, 0, 0};
  return {after_byte(1, rows), after_byte(0, backup_of(rows))};
}

bool run_listing(ByteView input) {
  const auto listing = attempt<Error>([&] { return Listing::from_row(input); });
  if (!listing) return false;
  Bytes row;
  listing->to_row(row);
  expect(std::ranges::equal(row, input), "a listing has one row");
  return true;
}

std::vector<Bytes> listing_seeds() {
  Bytes row;
  Listing{.category = 2, .disputed = true, .listed = first_day, .expires = last_day, .tags = {3, 4}}.to_row(
      row);
  return {row};
}

std::vector<Bytes> lender_state_seeds() {
  LenderState lender_state{.feed = {.head = {1, 9, 5}, .base = 3, .lineage = {{5, 9}}},
                           .contents = {{2, 0, 1}}};
  lender_state.feed.checkpoint = {8, 1, 77};
  lender_state.log.first_removal = last_day;
  lender_state.guarding = {1, Guarding::Mode::guarded, false, {{{2}, 1, {3}}}, {0}};
  return {LenderState{}.encode(), lender_state.encode()};
}

bool run_scenario(ByteView input) {
  const TempDir folder;
  const auto scenario = attempt<Error>([&] { return sim::load_scenario(file_with(folder, input), {}); });
  if (!scenario) return false;
  expect(scenario->outbound_only < scenario->nodes && scenario->nodes <= sim::max_nodes,
         "some node can be dialled");
  expect(std::ranges::is_sorted(scenario->faults, {}, &sim::Fault::at), "faults are in order of time");
  for (const sim::Fault& fault : scenario->faults) {
    expect(fault.at >= 0s && fault.at < scenario->duration && fault.lasts > 0s,
           "a fault falls within the run");
  }
  return true;
}

std::vector<Bytes> scenario_seeds() {
  return seeds_from(
      {"name = 'a'\nnodes = 9\noutbound_only = 2\nduration = '2m'\n[link]\nloss = '0.5%'\nbandwidth = '1 "
       "Gbit/s'\n"
       "[workload]\nwithdrawals = 0.2\n",
       "[[fault]]\nat = '9s'\nkind = 'skew'\nnodes = ['1-2, 4', 6]\noffset = '-1d'\nlasts = '5s'\n"
       "[[fault]]\nat = '1.5s'\nkind = 'join'\ncount = 2\n"});
}

}  // namespace

std::vector<Target> stored_targets() {
  return {{"key_file", run_key_file, key_file_seeds},
          {"backup", run_backup, backup_seeds, 100},
          {"listing", run_listing, listing_seeds},
          {"account", survives_recoding<LenderState, Error>, lender_state_seeds},
          {"scenario", run_scenario, scenario_seeds}};
}

}  // namespace soden::fuzz
