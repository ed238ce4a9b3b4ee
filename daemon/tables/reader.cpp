#include "daemon/tables/reader.hpp"

#include <utility>

#include "daemon/tables/formats/open.hpp"
#include "daemon/tables/row_reader.hpp"

namespace soden::tables {
namespace {

/// A phone or a national ID has its zeros put back, but any number could be an account or a device.
void refuse_lost_zeros(const Format& format, const Layout& layout) {
  if (!format.loses_zeros || !(layout.has(Field::bank_account) || layout.has(Field::device))) return;
  throw Error{"invalid_file",
              phrase("xls_loses_zeros",
                     "the workbook has a format that shows leading zeros, which soden cannot read in .xls"),
              "save it as xlsx"};
}

Sample sample_of(Records& records) {
  Sample sample;
  sample.fill(records);
  return sample;
}

}  // namespace
}  // namespace soden::tables

namespace soden {

class TableReader::State {
 public:
  State(ByteSource source, const FileOptions& options)
      : settings_{options},
        records_{tables::open_records(std::move(source), settings_)},
        sample_{tables::sample_of(*records_)},
        rows_{tables::survey(sample_.records(), records_->format(), settings_), records_->format(),
              settings_} {
    tables::refuse_lost_zeros(records_->format(), layout());
  }

  [[nodiscard]] const Layout& layout() const noexcept { return rows_.layout(); }

  const Row* next() {
    if (replayed_ < sample_.records().size()) return &rows_.read(sample_.records()[replayed_++]);
    if (const tables::Record* record = records_->next()) return &rows_.read(*record);
    rows_.finish();
    tables::refuse_lost_zeros(records_->format(), layout());  // A further sheet may have added a column.
    return nullptr;
  }

 private:
  tables::Settings settings_;
  std::unique_ptr<tables::Records> records_;
  tables::Sample sample_;
  std::size_t replayed_ = 0;
  tables::RowReader rows_;
};

TableReader::TableReader(ByteSource source, const FileOptions& options)
    : state_{std::make_unique<State>(std::move(source), options)} {}
TableReader::TableReader(TableReader&&) noexcept = default;
TableReader& TableReader::operator=(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

const Layout& TableReader::layout() const noexcept { return state_->layout(); }
const Row* TableReader::next() { return state_->next(); }

}  // namespace soden
