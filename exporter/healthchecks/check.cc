#include "exporter/healthchecks/check.h"

#include <absl/strings/str_cat.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json_writer.h"
#include "exporter/api/slugs.h"
#include "exporter/healthchecks/fields.h"
#include "exporter/ingest/ping.h"

namespace heartwatch::healthchecks {
namespace {

std::optional<std::string> IsoOrNull(std::optional<Time> wall) {
  return wall ? std::optional(IsoTime(*wall)) : std::nullopt;
}

std::string ChecksUrl(const Call& call) {
  return fmt::format("{}/api/{}/checks/", call.BaseUrl(), VersionOf(call));
}

}  // namespace

bool HasTag(const Agent& agent, const std::string& tag) {
  const std::string& tags = agent.settings->tags;
  // The search spares most agents the split.
  return tags.find(tag) != std::string::npos && Contains(SplitWords(tags), tag);
}

std::string_view StatusOf(const Agent& agent, Time now) {
  if (agent.IsPaused()) return "paused";
  if (agent.IsDown()) return "down";
  if (!agent.heard_at || agent.AwaitsFirstReport()) return "new";
  return IsLate(agent, now) ? "grace" : "up";
}

std::string UuidOfId(const std::string& id) { return AsUuid(Hex(Sha256("check " + id))); }

std::string UniqueKey(const std::string& id, const std::string& key) {
  return Hex(Sha1(Replace(IsUuid(key) ? Lower(key) : UuidOfId(id), "-", "").substr(0, 16)));
}

std::string IsoTime(Time wall, bool with_fraction) {
  std::string text = FormatTime(std::chrono::floor<std::chrono::seconds>(wall));
  text.pop_back();
  if (with_fraction) text += fmt::format(".{:03}000", UnixMillis(wall) % 1000);
  return text += "+00:00";
}

Check::Check(const Agent& agent, const Core& core, Time now)
    : id_(agent.id),
      slug_(SlugOf(agent, *core.config())),
      key_(core.KeyOf(agent)),
      badge_key_(core.derived_keys().KeyOf(agent, DerivedKeys::Use::kBadge)),
      settings_(agent.settings),
      declaration_(settings_->IsInFile() ? nullptr : agent.declaration),
      status_(StatusOf(agent, now)),
      started_(agent.IsPaused() ? std::ranges::any_of(agent.work->runs, &Run::in_pause)
                                : !agent.work->runs.empty()),
      within_grace_(started_ && !agent.holding.Has(Reason::kRunOverdue)),
      pings_(agent.work->run_reports + agent.work->side_pings),
      last_duration_(agent.work->run_duration) {
  if (!agent.AwaitsFirstReport()) last_ping_ = core.clock().ToWall(agent.heard_at);
  const Time next = std::min(agent.due, started_ ? agent.work->runs.back().started : kNever);
  if (next != kNever && !agent.IsDown()) next_ping_ = core.clock().ToWall(next);
}

// A key from the file is a secret of the operator's, unless it came from Healthchecks.
bool Check::ShowsKeyTo(const Caller& caller) const {
  return caller.MayManage(*settings_) && !key_.empty() && (declaration_ || IsUuid(key_));
}

std::string Check::Label() const { return settings_->name.empty() ? slug_ : settings_->name; }

std::string Check::UuidFor(const Caller& caller) const {
  return ShowsKeyTo(caller) && IsUuid(key_) ? key_ : UuidOfId(id_);
}

std::string Check::Url(const Call& call) const { return ChecksUrl(call) + UuidFor(call.caller); }

Response Check::ToResponse(const Call& call, int status) const {
  std::string json;
  Writer(call).Append(json, *this);
  return JsonResponse(std::move(json), status);
}

Check::Writer::Writer(const Call& call)
    : call_(call), base_url_(call.BaseUrl()), checks_url_(ChecksUrl(call)) {}

void Check::Writer::UseSettingsOf(const Check& check) {
  if (settings_ == check.settings_ && declaration_ == check.declaration_) return;
  settings_ = check.settings_;
  declaration_ = check.declaration_;
  Json fields = FieldsOf(*settings_, declaration_.get(), call_.paging());
  name_ = fields["name"];
  fields.erase("name");
  if (call_.caller.role != Role::kAdmin) fields.erase("channels");
  other_fields_ = Dump(fields);
  other_fields_.pop_back();
}

void Check::Writer::Append(std::string& json, const Check& check) {
  UseSettingsOf(check);
  json += other_fields_;
  const auto add = [&](std::string_view name, const auto& value) {
    AppendMember(json, name, value);
  };
  add("name", name_.empty() && !settings_->slug ? check.slug_ : name_);
  add("slug", check.slug_);
  add("status", check.within_grace_ && VersionOf(call_) == "v1" ? "started" : check.status_);
  add("started", check.started_);
  add("n_pings", check.pings_);
  add("last_ping", IsoOrNull(check.last_ping_));
  add("next_ping", IsoOrNull(check.next_ping_));
  add("badge_url", absl::StrCat(base_url_, "/b/2/", check.badge_key_, ".svg"));
  if (check.last_duration_) add("last_duration", *check.last_duration_ / 1s);
  if (check.ShowsKeyTo(call_.caller)) {
    add("ping_url", PingUrlAt(base_url_, check.key_));
  } else {
    add("unique_key", UniqueKey(check.id_, check.key_));
  }
  if (call_.caller.role == Role::kAdmin) {
    const std::string uuid = check.UuidFor(call_.caller);
    add("uuid", uuid);
    add("update_url", absl::StrCat(checks_url_, uuid));
    add("pause_url", absl::StrCat(checks_url_, uuid, "/pause"));
    add("resume_url", absl::StrCat(checks_url_, uuid, "/resume"));
  }
  json += '}';
}

}  // namespace heartwatch::healthchecks
