#include "daemon/json/files.hpp"

namespace soden {

Json json_of(const LeftOff& left_off) {
  Json list = Json::array();
  for (const auto& [cause, rows, cells, first_line] : left_off.counts())
    put_phrase(list.emplace_back(Json{{"rows", rows}, {"cells", cells}, {"first_line", first_line}}), "cause",
               cause);
  return list;
}

Json json_of(const Layout& layout) {
  Json list = Json::array();
  for (const Column& column : layout.columns)
    list.push_back({{"header", column.header}, {"read_as", name_of(column.field)}});
  return list;
}

Json screened_answer(const service::Screening::Outcome& outcome, Json checked) {
  if (outcome.answers == nullptr) return {{"verdict", "invalid"}, {"reason", outcome.rejection}};
  if (!outcome.rejection.empty()) checked["rejection"] = outcome.rejection;
  return checked;
}

}  // namespace soden
