#include "exporter/healthchecks/check.h"

#include "evaluator/base/crypto.h"
#include "exporter/api/slugs.h"
#include "exporter/healthchecks/fields.h"
#include "exporter/ingest/ping.h"

namespace heartwatch::healthchecks {
namespace {

Json IsoOrNull(std::optional<Time> wall) { return wall ? Json(IsoTime(*wall)) : Json(); }

}  // namespace

std::string_view StatusOf(const Agent& agent, Time now) {
  if (agent.paused_at) return "paused";
  if (agent.IsDown()) return "down";
  if (!agent.heard_at || agent.AwaitsFirstReport()) return "new";
  return IsLate(agent, now) ? "grace" : "up";
}

std::string UuidOfId(const std::string& id) { return AsUuid(Hex(Sha256("check " + id))); }

std::string UniqueKey(const std::string& id, const std::string& key) {
  return Hex(Sha1(Replace(IsUuid(key) ? Lower(key) : UuidOfId(id), "-", "").substr(0, 16)));
}

std::string IsoTime(Time wall, bool with_fraction) {
  return absl::FormatTime(with_fraction ? "%Y-%m-%dT%H:%M:%E6S%Ez" : "%Y-%m-%dT%H:%M:%S%Ez",
                          ToAbsl(wall), absl::UTCTimeZone());
}

Check::Check(const Agent& agent, const Core& core, Time now)
    : id_(agent.id),
      slug_(SlugOf(agent, *core.config())),
      key_(core.KeyOf(agent)),
      badge_key_(core.derived_keys().KeyOf(agent, DerivedKeys::Use::kBadge)),
      settings_(agent.settings),
      declaration_(settings_->IsInFile() ? nullptr : agent.declaration),
      status_(StatusOf(agent, now)),
      started_(agent.paused_at ? std::ranges::any_of(agent.work->runs, &Run::in_pause)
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

std::string Check::Url(const Call& call) const {
  return fmt::format("{}/api/{}/checks/{}", call.BaseUrl(), VersionOf(call),
                     ShowsKeyTo(call.caller) && IsUuid(key_) ? key_ : UuidOfId(id_));
}

Json Check::ToJson(const Call& call) const {
  Json json = FieldsOf(*settings_, declaration_.get(), call.paging());
  if (json["name"].get<std::string>().empty() && !settings_->slug) json["name"] = slug_;
  json["slug"] = slug_;
  json["status"] = within_grace_ && VersionOf(call) == "v1" ? "started" : status_;
  json["started"] = started_;
  json["n_pings"] = pings_;
  json["last_ping"] = IsoOrNull(last_ping_);
  json["next_ping"] = IsoOrNull(next_ping_);
  json["badge_url"] = fmt::format("{}/b/2/{}.svg", call.BaseUrl(), badge_key_);
  if (last_duration_) json["last_duration"] = *last_duration_ / 1s;
  if (ShowsKeyTo(call.caller)) {
    json["ping_url"] = call.PingUrl(key_);
  } else {
    json["unique_key"] = UniqueKey(id_, key_);
  }
  if (call.caller.role != Role::kAdmin) {
    json.erase("channels");
    return json;
  }
  const std::string url = Url(call);
  json["uuid"] = url.substr(url.rfind('/') + 1);
  json["update_url"] = url;
  json["pause_url"] = url + "/pause";
  json["resume_url"] = url + "/resume";
  return json;
}

}  // namespace heartwatch::healthchecks
