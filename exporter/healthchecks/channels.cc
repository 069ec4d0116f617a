#include "exporter/healthchecks/channels.h"

#include "evaluator/base/crypto.h"
#include "exporter/healthchecks/handlers.h"

namespace heartwatch::healthchecks {
namespace {

std::string ChannelId(const std::string& name) { return AsUuid(Hex(Sha256("channel " + name))); }

// Terraform finds a channel by Healthchecks' name for its kind.
std::string KindOf(const Receiver& receiver) {
  static const Labels kOtherNames{{"pagerduty", "pd"}, {"pushover", "po"}, {"teams", "msteams"}};
  const auto other = kOtherNames.find(receiver.type);
  return other == kOtherNames.end() ? receiver.type : other->second;
}

}  // namespace

std::string ChannelsOf(const Settings& settings, const Paging& paging) {
  std::vector<std::string> names;
  for (const Step& step : *settings.escalation) AddMissing(step.PossibleReceivers(), names);
  std::erase_if(names, [&](const std::string& name) { return !Contains(paging.receivers, name); });
  std::ranges::transform(names, names.begin(), ChannelId);
  std::ranges::sort(names);
  return Join(names, ",");
}

absl::StatusOr<Json> EscalationFor(const std::string& channels, const Paging& paging) {
  if (channels.empty()) return Json("none");
  const std::vector<std::string>& receivers = paging.receivers;
  // With none to choose from, "all" must not come to mean that nobody is paged.
  if (channels == "*") return receivers.empty() ? Json() : Json::array({{{"notify", receivers}}});
  std::vector<std::string> ids;
  std::ranges::transform(receivers, std::back_inserter(ids), ChannelId);
  std::vector<std::string> chosen;
  for (const std::string_view given : Split(channels, ',')) {
    if (given.empty()) return absl::InvalidArgumentError("empty channel identifier");
    auto found = std::ranges::find(receivers, given);
    if (found == receivers.end())
      found = receivers.begin() + (std::ranges::find(ids, Lower(given)) - ids.begin());
    if (found == receivers.end()) {
      return absl::InvalidArgumentError("invalid channel identifier: " + Shorten(given, 100));
    }
    AddMissing({*found}, chosen);
  }
  return Json::array({{{"notify", chosen}}});
}

Answer ListChannels(Call& call) {
  Json channels = Json::array();
  for (const std::string& name : call.paging().receivers) {
    if (const Receiver* receiver = call.config.FindReceiver(name))
      channels.push_back({{"id", ChannelId(name)}, {"name", name}, {"kind", KindOf(*receiver)}});
  }
  return JsonResponse(Dump({{"channels", channels}}));
}

}  // namespace heartwatch::healthchecks
