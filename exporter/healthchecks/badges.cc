// A badge says whether a check is up, or all those with a tag. Its URL is its only secret.
//
//   /b/2/KEY.svg                          a check; with 3 in place of 2, it can also be late
//   /badge/PROJECT/SIGNATURE-2/TAG.svg    a tag; without the -2, likewise
//   /badge/PROJECT/SIGNATURE-2.svg        the whole project

#include "evaluator/base/crypto.h"
#include "evaluator/base/url.h"
#include "exporter/api/page.h"
#include "exporter/healthchecks/check_operations.h"

namespace heartwatch::healthchecks {
namespace {

constexpr std::string_view kEveryTag = "*";
constexpr std::string_view kTwoStates = "-2";
constexpr size_t kLongestLabel = 100;

enum class BadgeFormat : uint8_t { kSvg, kJson, kShields };
constexpr auto NamesOf(BadgeFormat) { return Names("svg", "json", "shields"); }

struct Badge {
  std::string label;
  bool shows_late = false;
  int64_t total = 0;
  int64_t grace = 0;
  int64_t down = 0;

  void Count(std::string_view status) {
    ++total;
    grace += status == "grace" ? 1 : 0;
    down += status == "down" ? 1 : 0;
  }
};

struct BadgeLook {
  std::string_view status;
  std::string_view colour;
  std::string_view shields_colour;
};

BadgeLook LookOf(const Badge& badge) {
  if (badge.down > 0) return {"down", "#c62828", "critical"};
  if (badge.grace > 0 && badge.shows_late) return {"late", "#b45309", "important"};
  return {"up", "#2e7d32", "success"};
}

// `textLength` makes the words fit in whichever font the reader has.
std::string SvgOf(const Badge& badge) {
  constexpr size_t kLetter = 7;
  constexpr size_t kMargin = 6;
  const BadgeLook look = LookOf(badge);
  size_t label = 0;
  for (std::string_view rest = badge.label; !rest.empty(); TakeCharacter(rest)) label += kLetter;
  const size_t status = look.status.size() * kLetter;
  const size_t split = label + 2 * kMargin;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img">)"
      R"(<title>{1}: {2}</title><rect width="{0}" height="20" rx="3" fill="{3}"/>)"
      R"(<rect width="{4}" height="20" rx="3" fill="#444"/>)"
      R"(<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">)"
      R"(<text x="{5}" y="14" textLength="{6}">{1}</text>)"
      R"(<text x="{7}" y="14" textLength="{8}">{2}</text></g></svg>)",
      split + status + 2 * kMargin, EscapeHtml(badge.label), look.status, look.colour, split,
      kMargin, label, split + kMargin, status);
}

Response ResponseOf(Badge badge, BadgeFormat format) {
  badge.label = Shorten(OneLine(badge.label), kLongestLabel);
  const BadgeLook look = LookOf(badge);
  const Json json = format == BadgeFormat::kShields ? Json{{"schemaVersion", 1},
                                                           {"label", badge.label},
                                                           {"message", look.status},
                                                           {"color", look.shields_colour}}
                                                    : Json{{"status", look.status},
                                                           {"total", badge.total},
                                                           {"grace", badge.grace},
                                                           {"down", badge.down}};
  Response response = format == BadgeFormat::kSvg ? Response(200, "image/svg+xml", SvgOf(badge))
                                                  : JsonResponse(Dump(json));
  response.headers = "Cache-Control: no-cache\r\n";
  return response;
}

absl::Status NoSuchBadge() { return absl::NotFoundError("no such badge"); }

// Takes the ending off the last segment of a path.
std::optional<BadgeFormat> TakeFormat(std::string& name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return std::nullopt;
  const std::string ending = name.substr(dot + 1);
  name.resize(dot);
  return ParseName<BadgeFormat>(ending);
}

// `tenant` is empty for the whole fleet.
std::string ProjectOf(const std::string& tenant, const Signer& signer) {
  return signer.Signature("project/" + tenant);
}

std::string SignatureOf(const std::string& tenant, std::string_view tag, const Signer& signer) {
  return signer.Signature(fmt::format("tag/{}/{}", tenant, tag));
}

std::optional<std::string> TenantOf(const std::string& project, const Config& config,
                                    const Signer& signer) {
  if (EqualInConstantTime(project, ProjectOf("", signer))) return "";
  for (const Tenant& tenant : config.tenants) {
    if (EqualInConstantTime(project, ProjectOf(tenant.name, signer))) return tenant.name;
  }
  return std::nullopt;
}

}  // namespace

Answer ListBadges(Call& call) {
  std::set<std::string> tags{std::string(kEveryTag)};
  call.ScanAgents([&](const Agent& agent, const Core&, Time) {
    for (std::string& tag : SplitWords(agent.settings->tags)) tags.insert(std::move(tag));
    return true;
  });
  const Signer signer = operations::SignerOf(call);
  const std::string& tenant = call.caller.tenant;
  const std::string project =
      fmt::format("{}/badge/{}/", call.BaseUrl(), ProjectOf(tenant, signer));
  std::map<std::string, Json> badges;
  for (const std::string& tag : tags) {
    const std::string start = project + SignatureOf(tenant, tag, signer);
    const std::string end = tag == kEveryTag ? "" : "/" + PercentEncode(tag);
    for (const std::string_view format : kNames<BadgeFormat>) {
      badges[tag][std::string(format)] = fmt::format("{}{}{}.{}", start, kTwoStates, end, format);
      badges[tag][fmt::format("{}3", format)] = fmt::format("{}{}.{}", start, end, format);
    }
  }
  return JsonResponse(Dump({{"badges", badges}}));
}

Answer GetTagBadge(Call& call) {
  std::vector<std::string> path = call.request.path();
  const std::optional<BadgeFormat> format = TakeFormat(path.back());
  const std::string tag = path.size() > 3 ? path[3] : std::string(kEveryTag);
  const bool shows_late = !path[2].ends_with(kTwoStates);
  if (!shows_late) path[2].resize(path[2].size() - kTwoStates.size());
  const Signer signer = operations::SignerOf(call);
  const std::optional<std::string> tenant = TenantOf(path[1], call.config, signer);
  if (signer.seed.empty() || !format || !tenant ||
      !EqualInConstantTime(path[2], SignatureOf(*tenant, tag, signer))) {
    return NoSuchBadge();
  }

  const absl::StatusOr<ReadSlots::Slot> slot = call.backend.badges.Take(*tenant);
  if (!slot.ok()) return slot.status();
  call.caller = {{Role::kRead, *tenant, ""}, ""};
  Badge badge{tag == kEveryTag ? "heartwatch" : tag, shows_late};
  call.ScanAgents([&](const Agent& agent, const Core&, Time now) {
    if (agent.id != kSelfId && (tag == kEveryTag || HasTag(agent, tag)))
      badge.Count(StatusOf(agent, now));
    return true;
  });
  return ResponseOf(std::move(badge), *format);
}

Answer GetCheckBadge(Call& call) {
  std::string key = call.request.path()[2];
  const std::optional<BadgeFormat> format = TakeFormat(key);
  const std::optional<Check> check = operations::WithBadge(call, key);
  if (!format || !check) return NoSuchBadge();
  Badge badge{check->Label(), call.request.path()[1] == "3"};
  badge.Count(check->status());
  return ResponseOf(std::move(badge), *format);
}

}  // namespace heartwatch::healthchecks
