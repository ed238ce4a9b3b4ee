#include "daemon/http/upload.hpp"
#include "daemon/json/files.hpp"

namespace soden {
namespace {

Content take_content(Fields& fields) {
  static const std::map<std::string, Content> contents{
      {"listings", Content::listings},   {"people", Content::people},
      {"borrowers", Content::borrowers}, {"applications", Content::applications},
      {"contracts", Content::contracts}, {"loans", Content::loans}};
  const auto found = contents.find(fields.text("content").value_or("listings"));
  if (found == contents.end())
    refuse_request("there is no such content",
                   "use listings, people, borrowers, applications, contracts or loans");
  return found->second;
}

void outline_file(const Call& call) {
  Upload upload{call, Content::listings};
  upload.options.content = take_content(upload.fields);
  const auto tell = [call](service::FileIntake& file) {
    const auto [sheets, rows, layout, problem] = file.outline();
    Json outline{{"sheets", sheets}, {"rows", rows}, {"columns", json_of(layout)}};
    if (problem) outline["problem"] = json_of(*problem)["error"];
    call->reply(reply_of(outline));
  };
  upload.run(tell, Lane::screenings);
}

const Routes outline_routes{
    {"POST", "/v1/outline", Scope::status, "A file's sheets, first rows and columns", outline_file,
     takes_file},
};

}  // namespace
}  // namespace soden
