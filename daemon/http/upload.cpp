#include "daemon/http/upload.hpp"

#include <malloc.h>

#include "daemon/json/files.hpp"
#include "daemon/services/listings.hpp"

namespace soden {
namespace {

Query without_repeatable(Query query) {
  for (const ReadingOption& option : reading_options()) {
    if (option.may_repeat) query.erase(std::string{option.name});
  }
  return query;
}

void work_on_file(const Call& call, const service::IntakeOptions& options,
                  const std::function<void(service::FileIntake&)>& work) {
  service::FileIntake file{call->node(), [&](std::span<char> out) { return call->read(out); }, options};
  try {
    work(file);
  } catch (const std::bad_alloc&) {
    call->fail(std::make_exception_ptr(out_of_memory_error()));
  } catch (const Error& error) {
    if (error.code() != "invalid_rows" && error.code() != "confirmation_required")
      return call->fail(std::current_exception());
    Json refusal = json_of(error);
    refusal["error"]["file"] = with_report(file, Json::object());
    call->reply(reply_of(refusal, status_for(error.code())));
  }
}

}  // namespace

Upload::Upload(Call call, Content content)
    : fields{without_repeatable(call->query())}, options{content}, call_{std::move(call)} {
  for (const ReadingOption& option : reading_options()) {
    if (option.may_repeat) {
      const auto [first, end] = call_->query().equal_range(option.name);
      options.choices.insert(first, end);
    } else if (option.type.empty()) {
      if (fields.flag(option.name)) options.choices.emplace(option.name, "true");
    } else if (const auto value = fields.text(option.name)) {
      options.choices.emplace(option.name, *value);
    }
  }
  options.skip_invalid = fields.flag("skip_invalid");
  options.keep_rejects = fields.flag("rejects");
  options.keep_sample = fields.flag("sample");
  constexpr std::uint64_t max_rejections_shown = 1000;
  options.rejections_shown = fields.count("rejected_rows").value_or(options.rejections_shown);
  if (options.rejections_shown == 0 || options.rejections_shown > max_rejections_shown)
    refuse_request("`rejected_rows` is out of range", fmt::format("use 1 to {}", max_rejections_shown));
  confirmed = fields.flag("yes");
  wants_progress = fields.flag("progress");
}

void Upload::run(std::function<void(service::FileIntake&)> work, Lane lane) {
  fields.finish("the options in docs/http.md");
  const auto step = [call = call_, given = options, work = std::move(work)] {
    work_on_file(call, given, work);
    ::malloc_trim(0);  // Or each upload thread's heap would stay the size of its largest file.
  };
  call_->after(service::until_writable(), [call = call_, lane, step] { call->on(lane, step); });
}

Json with_report(service::FileIntake& file, Json summary) {
  const service::FileReport& report = file.report();
  summary.update({{"rows", report.rows},
                  {"rejected", report.rejected},
                  {"repairs", report.repairs},
                  {"rejected_rows", Json::array()},
                  {"left_off", json_of(report.left_off)},
                  {"layout", file.layout().describe()},
                  {"columns", json_of(file.layout())}});
  for (const auto& [line, reason] : report.first_rejections)
    put_phrase(summary["rejected_rows"].emplace_back(Json{{"line", line}}), "reason", reason);
  if (file.options().keep_sample) summary["sample"] = Json::array();
  for (const auto& [line, cells] : report.sample)
    summary["sample"].push_back({{"line", line}, {"cells", cells}});
  if (file.options().keep_rejects)
    summary["rejects"] = {{"csv", report.rejects}, {"rows", report.rejects_kept}};
  return summary;
}

}  // namespace soden
