#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/url.h"
#include "evaluator/calendar/icalendar.h"
#include "evaluator/notify/links.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"
#include "exporter/api/rotation_operations.h"

namespace heartwatch {
namespace {

constexpr int64_t kUsualDays = 35;
constexpr int64_t kMostDays = 366;
constexpr size_t kMostShifts = 1000;
constexpr Duration kPastInFeed = 7 * 24h;
constexpr std::string_view kFeedSuffix = ".ics";

// With the zone's offset, so that it reads as the rota does.
Json EdgeJson(Time time, absl::TimeZone zone) {
  return time == kNever || time == kAtOnce ? Json() : Json(FormatTime(time, zone));
}

Json ShiftJson(const Shift& shift, const Rota& rota) {
  return {{"members", rota.NamesIn(shift)},
          {"receivers", rota.ReceiversIn(shift)},
          {"from", EdgeJson(shift.from, rota.rotation().zone)},
          {"until", EdgeJson(shift.until, rota.rotation().zone)},
          {"hole", shift.hole},
          {"cover", shift.cover == 0 ? Json() : Json(shift.cover)}};
}

Json CoverJson(const Cover& cover, absl::TimeZone zone) {
  return {{"id", cover.id},
          {"rotation", cover.rotation},
          {"member", cover.member},
          {"from", FormatTime(cover.from, zone)},
          {"until", FormatTime(cover.until, zone)},
          {"createdBy", OrNull(cover.by)}};
}

Json RotationJson(const Call& call, const operations::RotaView& view, const Span& ahead) {
  const Rota& rota = view.rota;
  const Rotation& rotation = rota.rotation();
  Json json = NewObject(14);
  json["name"] = rotation.name;
  json["timezone"] = rotation.zone.name();
  json["calendar"] = OrNull(rotation.calendar);
  json["problem"] = OrNull(view.problem);
  for (const RotaMember& member : rotation.members)
    json["members"].push_back({{"name", member.name}, {"receivers", member.receivers}});
  json["now"] = ShiftJson(rota.At(ahead.began()), rota);
  json["next"] = ShiftJson(rota.NextAfter(ahead.began()), rota);
  for (const Shift& shift : rota.During(ahead, kMostShifts))
    json["shifts"].push_back(ShiftJson(shift, rota));
  Json& covers = json["covers"] = Json::array();
  for (const Cover& cover : view.covers) covers.push_back(CoverJson(cover, rotation.zone));
  json["mayCover"] = operations::MayCover(call.caller, rotation);
  json["feedUrl"] =
      fmt::format("{}/on-call/{}/{}{}", call.BaseUrl(), PercentEncode(rotation.name),
                  Links{"", call.backend.signing_key}.Signature(rotation), kFeedSuffix);
  return json;
}

// `member` is empty for the shifts of all.
std::vector<Occurrence> ShiftEvents(const Rota& rota, const std::string& member, Time wall) {
  const Span span = Span::Between(wall - kPastInFeed, wall + kMostDays * 24h);
  std::vector<Shift> shifts =
      rota.During(Span::Between(span.began(), rota.At(wall).from), kMostShifts);
  std::ranges::move(rota.During(Span::Between(wall, span.ended), kMostShifts),
                    std::back_inserter(shifts));
  std::vector<Occurrence> events;
  for (const Shift& shift : shifts) {
    const std::vector<std::string> names = rota.NamesIn(shift);
    const bool listed = !events.empty() && events.back().span.ended > shift.from;
    if (listed || (!member.empty() && !Contains(names, member))) continue;
    events.push_back({Span::Between(shift.from == kAtOnce ? span.began() : shift.from,
                                    shift.until == kNever ? span.ended : shift.until),
                      false, fmt::format("{}: {}", rota.rotation().name, Join(names, ", "))});
  }
  return events;
}

}  // namespace

Answer ListRotations(Call& call) {
  if (absl::Status known = call.CheckQuery({"days"}); !known.ok()) return known;
  const std::optional<std::string> given = call.request.Query("days");
  const int64_t days = given ? ParseInteger(*given).value_or(0) : kUsualDays;
  if (days < 1 || days > kMostDays) return absl::InvalidArgumentError("days: expected 1 to 366");
  const Time wall = call.Wall();
  std::vector<std::string> items;
  for (const operations::RotaView& view : operations::Rotas(call))
    items.push_back(Dump(RotationJson(call, view, Span::Between(wall, wall + days * 24h))));
  return Listing("rotations", items, "null");
}

Answer AddCover(Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  if (!body.ok()) return body.status();
  CoverTerms terms;
  const absl::Status read = ReadObject(*body, [&](MemberOf member) {
    terms = CoverTerms::Read(member);
    return absl::OkStatus();
  });
  const std::string name = Composed(call.request.path()[2]);
  const absl::StatusOr<Cover> cover = read.ok() ? operations::AddCover(call, name, terms) : read;
  if (!cover.ok()) return cover.status();
  const auto rotation = call.config.rotations.find(name);
  const bool known = rotation != call.config.rotations.end();
  return JsonResponse(Dump(CoverJson(*cover, known ? rotation->second.zone : absl::UTCTimeZone())));
}

Answer RemoveCover(Call& call) {
  const std::vector<std::string>& path = call.request.path();
  const absl::Status removed =
      operations::RemoveCover(call, Composed(path[2]), ParseInteger(path[4]).value_or(0));
  if (!removed.ok()) return removed;
  return JsonResponse(R"({"removed":true})");
}

// A calendar program can send no token, so the link itself is the secret.
Answer GetRotationFeed(Call& call) {
  if (absl::Status known = call.CheckQuery({"member"}); !known.ok()) return known;
  const std::vector<std::string>& path = call.request.path();
  const std::optional<operations::RotaView> view =
      operations::RotaByLink(call, Composed(path[1]), Replace(path[2], kFeedSuffix, ""));
  if (!view) return absl::NotFoundError("no such feed");
  const Rotation& rotation = view->rota.rotation();
  std::string member = Composed(call.request.Query("member").value_or(""));
  if (!member.empty()) {
    const std::optional<size_t> found = view->rota.FindMember(member);
    if (!found) return absl::InvalidArgumentError("member: not one of this rotation's");
    member = rotation.members[*found].name;
  }
  const Time wall = call.Wall();
  return Response(
      200, "text/calendar; charset=utf-8",
      WriteICalendar("On call: " + rotation.name, ShiftEvents(view->rota, member, wall), wall));
}

}  // namespace heartwatch
