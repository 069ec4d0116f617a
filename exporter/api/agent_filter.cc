#include "exporter/api/agent_filter.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"

namespace heartwatch {
namespace {

constexpr size_t kMostTerms = 20;

constexpr auto kReasonTitles =
    Names("Cut off", "Run overdue", "No heartbeat", "Crashlooping", "Failed", "Failing repeatedly",
          "Too many runs fail", "Too few instances", "Runs too often", "Degraded too long",
          "No progress", "Idle too long");
static_assert(kReasonTitles.size() == kNames<Reason>.size());

template <class Enum>
absl::Status ReadChoice(const Request& request, std::string_view name,
                        std::optional<Enum>& choice) {
  const std::string text = request.Query(name).value_or("");
  choice = ParseName<Enum>(text);
  if (choice || text.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{}: {}", name, ExpectedNames<Enum>()));
}

}  // namespace

bool IsShown(const AgentSummary& agent, Show show) {
  switch (agent.condition) {
    case Condition::kDown:
      return show == Show::kDown ||
             (show == Show::kUnhandled && !agent.acknowledged && !agent.silenced);
    case Condition::kLate:
      return show == Show::kLate;
    case Condition::kIdle:
      return show == Show::kIdle;
    case Condition::kPaused:
      return show == Show::kPaused;
    default:
      return show == Show::kUp;
  }
}

std::string_view TitleOf(Reason reason) { return kReasonTitles[static_cast<size_t>(reason)]; }

absl::StatusOr<AgentFilter> AgentFilter::Read(const Call& call, std::vector<std::string> others) {
  const Request& request = call.request;
  AgentFilter filter;
  others.insert(others.begin(), {"show", "reason", "kind", "tenant", "cause", "q"});
  absl::Status status = call.CheckQuery(others);
  status.Update(ReadChoice(request, "show", filter.show_));
  status.Update(ReadChoice(request, "reason", filter.reason_));
  status.Update(ReadChoice(request, "kind", filter.kind_));
  if (!status.ok()) return status;
  filter.caller_ = call.caller;
  filter.tenant_ = request.Query("tenant").value_or("");
  filter.cause_ = Composed(request.Query("cause").value_or(""));
  status = filter.Search(request.Query("q").value_or(""));
  if (!status.ok()) return Explained("q", status);
  return filter;
}

absl::Status AgentFilter::Search(std::string_view words) {
  for (const std::string& word : SplitWords(Composed(OneLine(words)))) {
    const bool glob = word.size() <= kMaxGlobBytes && !OnlyMatch(word);
    Term& term = terms_.emplace_back(Term{word, "", "", glob});
    if (const size_t equals = word.find('='); equals != std::string_view::npos) {
      term.name = word.substr(0, equals);
      term.value = word.substr(equals + 1);
    }
  }
  if (terms_.size() <= kMostTerms) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("expected at most {} words", kMostTerms));
}

bool AgentFilter::Has(const AgentSummary& agent, const Term& term) const {
  // Each `value` ends in a NUL.
  const auto fits = [&](std::string_view name, std::string_view value) {
    return strcasestr(value.data(), term.word.c_str()) != nullptr ||
           (!term.name.empty() && SameWord(name, term.name) &&
            strcasecmp(value.data(), term.value.c_str()) == 0);
  };
  const Settings& settings = *agent.settings;
  const auto tagged = [&] {
    return std::ranges::any_of(SplitWords(settings.tags),
                               [&](const std::string& tag) { return fits("tag", tag); });
  };
  const auto labelled = [&](const auto& label) { return fits(label.first, label.second); };
  return fits("id", agent.id) || (term.glob && GlobMatches(term.word, agent.id)) ||
         fits("name", settings.name) || (!settings.tags.empty() && tagged()) ||
         std::ranges::any_of(settings.labels, labelled) ||
         std::ranges::any_of(*agent.pushed_labels, labelled) ||
         std::ranges::any_of(settings.tenants,
                             [&](const std::string& tenant) {
                               return caller_.Sees({tenant}) && fits("tenant", tenant);
                             }) ||
         (agent.condition == Condition::kDown &&
          (fits("reason", Name(agent.reason)) || fits("reason", TitleOf(agent.reason))));
}

bool AgentFilter::Counts(const AgentSummary& agent) const {
  return (!kind_ || agent.settings->kind == kind_) &&
         (tenant_.empty() ||
          (Contains(agent.settings->tenants, tenant_) && caller_.Sees({tenant_}))) &&
         (cause_.empty() || (agent.cause != nullptr && agent.cause->id == cause_)) &&
         std::ranges::all_of(terms_, [&](const Term& term) { return Has(agent, term); });
}

bool AgentFilter::Chooses(const AgentSummary& agent) const {
  return (!show_ || IsShown(agent, *show_)) &&
         (!reason_ || (agent.condition == Condition::kDown && agent.reason == reason_));
}

}  // namespace heartwatch
