#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/load/includes.h"
#include "evaluator/load/load.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/import/kinds.h"

namespace heartwatch {
namespace {

using Claim = FoundJob::Claim;

constexpr size_t kLongestMadeUpId = 100;

// Letters of any script, but no punctuation, symbols or emoji.
bool BelongsInId(int32_t code) {
  if (code < 0x80) return code == '_' || absl::ascii_isalnum(static_cast<unsigned char>(code));
  return (code >= 0xC0 && code < 0x2000) || (code >= 0x3040 && code < 0xD7B0) ||
         (code >= 0xFF10 && code < 0xFFA0);
}

// "Nightly backup (DB)" is "nightly-backup-db".
std::string ReadableId(std::string_view words) {
  const std::string text = Lower(Composed(OneLine(words)));
  std::string id;
  for (std::string_view rest = Head(text, kLongestMadeUpId); !rest.empty();) {
    if (const auto [code, bytes] = TakeCharacter(rest); BelongsInId(code)) {
      id += bytes;
    } else if (!id.empty() && !id.ends_with('-')) {
      id += '-';
    }
  }
  if (id.ends_with('-')) id.pop_back();
  return id.empty() ? "job" : id;
}

// Merges the jobs that share an id or a key, which must be one agent, with all their schedules.
void JoinDuplicates(Findings& found) {
  std::vector<FoundJob> jobs;
  StringMap<size_t> by_id;
  StringMap<size_t> by_key;
  for (FoundJob& job : found.jobs) {
    size_t first = jobs.size();
    if (job.claim == Claim::kReportsAs) first = by_id.emplace(job.id, first).first->second;
    if (!job.key.empty()) first = by_key.emplace(job.key, first).first->second;
    if (first == jobs.size()) {
      jobs.push_back(std::move(job));
    } else if (FoundJob& same = jobs[first];
               job.key.empty() && !job.expressions.empty() && job.rules == same.rules) {
      std::ranges::move(job.expressions, std::back_inserter(same.expressions));
      std::ranges::move(job.notes, std::back_inserter(same.notes));
    } else {
      found.LeaveOut(job.origin, "it reports as the same agent as " + same.origin);
    }
  }
  found.jobs = std::move(jobs);
}

// Duplicates are numbered last, so that none takes an id that another job has by its name.
void GiveIds(std::vector<FoundJob>& jobs, const std::string& prefix) {
  StringMap<int> taken{{std::string(kSelfId), 1}};  // With the last number that was tried.
  std::vector<FoundJob*> unnumbered;
  for (const Claim claim : {Claim::kReportsAs, Claim::kSlug, Claim::kName}) {
    for (FoundJob& job : jobs) {
      if (job.claim != claim) continue;
      // An id must not contain the key, since ids are shown to people who may not know keys.
      const bool shows_key = !job.key.empty() && job.id.find(job.key) != std::string::npos;
      if (claim != Claim::kReportsAs) job.id = prefix + ReadableId(shows_key ? "" : job.id);
      if (!taken.emplace(job.id, 1).second) unnumbered.push_back(&job);
    }
  }
  for (FoundJob* job : unnumbered) {
    const std::string wanted = job->id;
    while (!taken.emplace(job->id, 1).second)
      job->id = fmt::format("{}-{}", wanted, ++taken[wanted]);
  }
}

std::string EntryOf(const FoundJob& job, const JobSettings& details) {
  JobSettings all;
  all.Set("id", job.id);
  std::ranges::copy(details.pairs, std::back_inserter(all.pairs));
  all.Set("key", job.key);
  if (job.expressions.size() == 1) {
    all.Set(job.dialect, job.expressions[0]);
  } else {
    all.Set(job.dialect, job.expressions);
  }
  std::ranges::copy(job.rules.pairs, std::back_inserter(all.pairs));
  std::string entry;
  for (const auto& [key, value] : all.pairs) {
    entry += fmt::format("  {} {}: {}\n", entry.empty() ? '-' : ' ', key, value);
  }
  return entry;
}

// Why the entry would not load. It asks the configuration's reader, so the rules are written once.
std::optional<std::string> FaultIn(const std::string& entry) {
  const absl::Status status = ParseConfig("agents:\n" + entry).status();
  if (status.ok()) return std::nullopt;
  const std::string cause = Cause(status);
  return cause.substr(cause.find(": ") + 2);  // Without the place.
}

absl::StatusOr<std::string> LoadableEntry(FoundJob& job) {
  if (std::string whole = EntryOf(job, job.details); !FaultIn(whole)) return whole;
  if (const auto fault = FaultIn(EntryOf(job, {}))) return absl::InvalidArgumentError(*fault);
  JobSettings kept;
  for (const auto& detail : job.details.pairs) {
    if (const auto fault = FaultIn(EntryOf(job, {{detail}}))) {
      job.notes.push_back("not carried over: " + *fault);
    } else {
      kept.pairs.push_back(detail);
    }
  }
  return EntryOf(job, kept);
}

}  // namespace

absl::StatusOr<Imported> WriteConfiguration(Findings found, const std::string& prefix) {
  if (found.jobs.size() > kMostJobs) return TooManyJobs();
  JoinDuplicates(found);
  GiveIds(found.jobs, prefix);

  const std::vector<std::string> never_stale = (*ParseConfig(""))->built_in_scale_to_zero;
  Imported imported;
  for (FoundJob& job : found.jobs) {
    if (Contains(never_stale, job.id)) job.rules.Set("kind", "always-on");
    const absl::StatusOr<std::string> entry = LoadableEntry(job);
    if (!entry.ok()) {
      found.LeaveOut(job.origin, Cause(entry.status()));
      continue;
    }
    for (const std::string& note : job.notes) {
      found.Note(fmt::format("{} ({})", job.origin, job.id), note);
    }
    imported.yaml += fmt::format("  # {}\n{}", OneLine(job.origin), *entry);
    ++imported.agents;
    if (job.key.empty() && job.claim != Claim::kReportsAs) ++imported.unreported;
    if (imported.yaml.size() > kMaxFileBytes) return TooManyJobs();
  }
  imported.yaml.insert(0, imported.agents == 0 ? "agents: []\n" : "agents:\n");
  if (imported.yaml.size() > kMaxFileBytes) return TooManyJobs();
  if (const absl::Status status = ParseConfig(imported.yaml).status(); !status.ok()) {
    return Explained("the jobs do not load as one file: import the source in parts", status);
  }
  imported.notes = std::move(found.notes);
  return imported;
}

}  // namespace heartwatch
