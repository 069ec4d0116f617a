#include "exporter/healthchecks/unique.h"

#include "exporter/api/slugs.h"
#include "exporter/healthchecks/fields.h"

namespace heartwatch::healthchecks {

UniqueSearch::UniqueSearch(const Json& sent, const Call& call)
    : sent_(sent), call_(call), fields_(sent.value("unique", std::set<std::string>())) {
  const auto is_sent = [&](const std::string& field) { return sent.contains(field); };
  if (!std::ranges::all_of(fields_, is_sent)) fields_.clear();
  const auto wanted = [&](const char* field) {
    return fields_.contains(field) ? OneLine(sent.value(field, "")) : "";
  };
  slug_ = wanted("slug");
  name_ = wanted("name");
  tags_ = wanted("tags");
}

bool UniqueSearch::IsEqualIn(const std::string& field, const Agent& agent) const {
  const Settings& settings = *agent.settings;
  if (field == "slug") return slug_ == SlugOf(agent, call_.config);
  if (field == "name") return name_ == settings.name;
  if (field == "tags") return tags_ == settings.tags;
  if (field == "grace") return sent_[field] == settings.Grace() / 1s;
  return sent_[field] == (settings.schedule ? kUsualTimeout : settings.interval / 1s);
}

std::vector<std::string_view> UniqueSearch::Namesakes(const Core& core) const {
  return core.fleet().directory().IdsCalled(Directory::By::kName, name_, call_.caller.tenant);
}

bool UniqueSearch::NeedsScan(const Core& core) const {
  return !fields_.empty() && slug_.empty() &&
         (name_.empty() || Namesakes(core).size() >= Directory::kMostNamesakes);
}

bool UniqueSearch::Fits(const Agent& agent) const {
  // What merely registered itself was never given a tag or a timeout to be found by.
  const bool is_check = agent.settings->IsDeclared() || fields_.contains("slug");
  return is_check && InProject(call_, agent) && call_.caller.Controls(agent.settings->tenants) &&
         std::ranges::all_of(fields_, [&](auto& field) { return IsEqualIn(field, agent); });
}

const Agent* UniqueSearch::Find(const Core& core, const std::string& scanned) const {
  std::vector<const Agent*> candidates;
  if (NeedsScan(core)) {
    candidates = {core.fleet().Find(scanned)};
  } else if (!slug_.empty()) {
    candidates = AgentsWithSlug(call_, core, slug_);
  } else if (!name_.empty()) {
    for (const std::string_view id : Namesakes(core)) candidates.push_back(core.fleet().Find(id));
  }
  const auto found = std::ranges::find_if(
      candidates, [&](const Agent* agent) { return agent != nullptr && Fits(*agent); });
  return found == candidates.end() ? nullptr : *found;
}

}  // namespace heartwatch::healthchecks
