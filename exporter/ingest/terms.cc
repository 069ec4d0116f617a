#include "exporter/ingest/terms.h"

#include "evaluator/base/status.h"

namespace heartwatch {
namespace {

constexpr Duration kFurthestAhead = 100 * 365 * 24h;

// Leaves `time` as it is if there is no text.
absl::Status ReadTimeTerm(std::string_view name, const std::string& text, absl::TimeZone zone,
                          std::optional<Time>& time) {
  if (text.empty()) return absl::OkStatus();
  const absl::StatusOr<Time> read = ParseTimeIn(text, zone);
  if (!read.ok()) return Explained(name, read.status());
  time = *read;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SilenceTerms> SilenceTerms::Read(MemberOf member) {
  SilenceTerms terms;
  absl::Status read = ReadTimeTerm("startsAt", member("startsAt"), {}, terms.starts_at);
  read.Update(ReadTimeTerm("endsAt", member("endsAt"), {}, terms.ends_at));
  if (!read.ok()) return read;
  const std::string expect = member("expectRuns");
  const std::optional<bool> expect_runs = expect.empty() ? true : ParseBool(expect);
  if (!expect_runs) return absl::InvalidArgumentError("expectRuns: expected true or false");
  terms.expect_runs = *expect_runs;

  const std::string duration = member("duration");
  if (terms.ends_at) {
    if (!duration.empty()) return absl::InvalidArgumentError("duration: give either it or endsAt");
    return terms;
  }
  const absl::StatusOr<Duration> length = ParseDuration(duration);
  if (!length.ok()) return Explained("duration", length.status());
  if (*length == 0s) return absl::InvalidArgumentError("duration: must be more than zero");
  terms.duration = *length;
  return terms;
}

absl::StatusOr<int64_t> SilenceTerms::Add(Silence silence, Core& core, Time now) const {
  const Time wall = core.clock().ToWall(now);
  const Time from = starts_at.value_or(wall);
  const Time until = ends_at.value_or(from + duration);
  if (ends_at && until <= std::max(from, wall))
    return absl::InvalidArgumentError("endsAt: must be after both the start and the present");
  if (until <= wall) return absl::InvalidArgumentError("startsAt: it would be over already");
  if (std::max(from, ends_at.value_or(from)) > wall + kFurthestAhead)
    return absl::InvalidArgumentError("startsAt and endsAt: at most 100 years from now");
  silence.starts_at = now + (std::max(from, wall) - wall);
  silence.excuses_runs = !expect_runs;
  return core.AddSilence(std::move(silence), until - std::max(from, wall), now);
}

CoverTerms CoverTerms::Read(MemberOf member) {
  return {Composed(member("member")), member("from"), member("until")};
}

absl::StatusOr<Cover> CoverTerms::Add(const std::string& rotation, std::string by, Core& core,
                                      Time now) const {
  const Rota* rota = core.rotas().Find(rotation);
  if (rota == nullptr) return absl::NotFoundError("no such rotation");
  std::optional<Time> begins;
  std::optional<Time> ends;
  absl::Status read = ReadTimeTerm("from", from, rota->rotation().zone, begins);
  read.Update(ReadTimeTerm("until", until, rota->rotation().zone, ends));
  if (!read.ok()) return read;
  const Time wall = core.clock().ToWall(now);
  Cover cover{0, rotation, member, begins.value_or(wall), {}, std::move(by)};
  cover.until = ends.value_or(rota->Planned(std::max(cover.from, wall)).until);
  if (cover.until == kNever)
    return absl::InvalidArgumentError("until: required, as that shift has no end");
  return core.AddCover(std::move(cover), now);
}

}  // namespace heartwatch
