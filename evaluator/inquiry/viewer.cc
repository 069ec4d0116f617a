#include "evaluator/inquiry/viewer.h"

#include <fmt/core.h>

#include "evaluator/outbox/notification.h"
#include "evaluator/schedule/field_words.h"

namespace heartwatch {

bool Viewer::SeesAgent(const std::string& id) const {
  return id != kUnnamedCause && (SeesAll() || Sees(config_.TenantsOf(id)));
}

std::string Viewer::When(Time time) const {
  const absl::CivilSecond local = zone_.At(ToAbsl(time)).cs;
  const bool this_year = local.year() == zone_.At(ToAbsl(wall_)).cs.year();
  const std::string format = fmt::format("%a {} %b{} %H:%M{} %Z", local.day(),
                                         this_year ? "" : " %Y", local.second() == 0 ? "" : ":%S");
  return absl::FormatTime(format, ToAbsl(time), zone_);
}

std::string Viewer::Cause(const std::string& id) const {
  return SeesAgent(id) ? AsCode(id) : "a shared cause";
}

std::string Viewer::Route(const std::vector<Step>& steps) const {
  std::vector<std::string> parts;
  for (const Step& step : steps) {
    std::vector<std::string> names;
    const auto add = [&](std::span<const std::string> receivers, const std::string& words) {
      const bool seen =
          std::ranges::all_of(receivers, [&](auto& one) { return SeesReceiver(one); });
      AddMissing({seen ? words : "another team"}, names);
    };
    for (const std::string& name : step.notify) add({&name, 1}, AsCode(name));
    for (const RotationRef& rota : step.rotations)
      add(rota.receivers,
          fmt::format("whoever is {} in {}", rota.next ? "next" : "on call", AsCode(rota.name)));
    if (names.empty()) continue;
    std::string part = Listed(names);
    part += step.after == 0s ? " at once" : " after " + FormatDuration(step.after);
    part += HowUrgently(step.urgency);
    if (step.hours)
      part += (step.hours->outside ? ", outside " : ", during ") + AsCode(step.hours->name);
    if (step.repeat) part += ", again every " + FormatDuration(*step.repeat);
    parts.push_back(std::move(part));
  }
  return parts.empty() ? "nobody" : Join(parts, "; ");
}

std::string AsCode(std::string_view name) { return "`" + Replace(name, "`", "'") + "`"; }

std::string Listed(std::vector<std::string> items, int64_t total) {
  if (total > std::ssize(items)) items.push_back(fmt::format("{} more", total - std::ssize(items)));
  return WithAnd(items);
}

std::string ListedAsCode(std::span<const std::string> names, int64_t total) {
  std::vector<std::string> items(names.size());
  std::ranges::transform(names, items.begin(), AsCode);
  return Listed(std::move(items), total);
}

std::string_view HowUrgently(Urgency urgency) {
  return Names("", " loudly", " as an emergency")[static_cast<size_t>(urgency)];
}

}  // namespace heartwatch
