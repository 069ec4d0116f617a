#include "evaluator/config/reload.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

using NameList = std::vector<std::string>;

constexpr size_t kMostNamed = 5;
constexpr size_t kLongestName = 60;

// Adds "agents [a, b]", unless there are no names.
void ListNames(std::string_view what, NameList names, NameList& to) {
  const size_t count = names.size();
  if (count == 0) return;
  names.resize(std::min(count, kMostNamed));
  for (std::string& name : names) name = Shorten(name, kLongestName);
  if (count > kMostNamed) names.push_back(fmt::format("and {} more", count - kMostNamed));
  to.push_back(fmt::format("{} [{}]", what, Join(names, ", ")));
}

// Lists the names that `others` lacks.
void ListExtra(std::string_view what, NameList names, NameList others, NameList& to) {
  std::ranges::sort(names);
  std::ranges::sort(others);
  NameList extra;
  std::ranges::set_difference(names, others, std::back_inserter(extra));
  ListNames(what, std::move(extra), to);
}

// What `config` has and `other` lacks.
NameList Extras(const Config& config, const Config& other) {
  NameList extras;
  ListExtra("files", KeysOf(config.included), KeysOf(other.included), extras);
  ListExtra("agents", KeysOf(config.declared), KeysOf(other.declared), extras);
  ListExtra("match entries", config.match_names, other.match_names, extras);
  ListExtra("receivers", KeysOf(config.receivers), KeysOf(other.receivers), extras);
  ListExtra("escalations", KeysOf(config.paging.escalations), KeysOf(other.paging.escalations),
            extras);
  ListExtra("hours", KeysOf(config.paging.hours), KeysOf(other.paging.hours), extras);
  ListExtra("calendars", KeysOf(config.calendars), KeysOf(other.calendars), extras);
  ListExtra("rotations", KeysOf(config.rotations), KeysOf(other.rotations), extras);
  ListExtra("tenants", config.TenantNames(), other.TenantNames(), extras);

  std::map<std::string, int64_t> secrets;
  for (const auto& [digest, credential] : config.credentials) {
    const auto same = other.credentials.find(digest);
    if (same != other.credentials.end() && same->second == credential) continue;
    ++secrets[credential.agent.empty() ? fmt::format("{} token", Name(credential.role))
                                       : "agent key"];
  }
  for (const auto& [what, count] : secrets) {
    extras.push_back(Counted(count, what));
  }
  return extras;
}

// By section and name. Several `match` entries can have the same name.
auto DigestsOf(const Config& config) {
  std::map<std::pair<std::string_view, std::string_view>, uint64_t> digests;
  for (const ConfigPart& part : config.parts) digests[{part.section, part.name}] += part.digest;
  return digests;
}

// What both have, but differently.
NameList Alterations(const Config& running, const Config& next) {
  std::map<std::string_view, NameList> sections;
  const auto before = DigestsOf(running);
  for (const auto& [part, digest] : DigestsOf(next)) {
    const auto old = before.find(part);
    if (old != before.end() && old->second != digest)
      sections[part.first].emplace_back(part.second);
  }
  for (const auto& [name, receiver] : next.receivers) {
    const Receiver* old = running.FindReceiver(name);
    if (old != nullptr && *old != *receiver) sections["receivers"].push_back(name);
  }
  NameList altered;
  for (const auto& [section, names] : sections) {
    if (names.front().empty()) {
      altered.emplace_back(section);
    } else {
      ListNames(section, names, altered);
    }
  }
  return altered;
}

}  // namespace

// A file that an editor or a deploy has left empty or half written must not disarm heartwatch.
std::optional<std::string> WhyNotReload(const Config& running, const Config& next) {
  if (next.file_is_empty && !running.file_is_empty)
    return "the file is empty: running with no settings needs a restart";
  for (const auto& [file, was_empty] : running.included) {
    const auto now = next.included.find(file);
    if (!was_empty && now != next.included.end() && now->second)
      return file +
             ": the file has become empty: if that is meant, delete it or write 'agents: []'";
  }
  if (next.listen != running.listen) return "listen: changing it needs a restart";
  if (next.data_dir != running.data_dir) return "data_dir: changing it needs a restart";
  if (next.max_connections != running.max_connections)
    return "max_connections: changing it needs a restart";
  if (next.database_url != running.database_url) return "database_url: changing it needs a restart";
  if (next.advertise_url != running.advertise_url)
    return "advertise_url: changing it needs a restart";
  if (next.receivers.empty() && !running.receivers.empty()) {
    return "receivers: removing the last receiver needs a restart";
  }
  if (running.has_tokens && !next.has_tokens)
    return "tokens: removing the last token needs a restart";
  return std::nullopt;
}

std::string DescribeReload(const Config& running, const Config& next) {
  const auto list = [](const NameList& parts) {
    return parts.empty() ? "nothing" : Join(parts, ", ");
  };
  const NameList altered = Alterations(running, next);
  return fmt::format("added {}; removed {}{}", list(Extras(next, running)),
                     list(Extras(running, next)),
                     altered.empty() ? "" : "; changed " + list(altered));
}

}  // namespace heartwatch
