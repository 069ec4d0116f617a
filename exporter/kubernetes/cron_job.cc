// Each Job of a CronJob is one run, with the Job's uid as its id.

#include "exporter/kubernetes/catch_up.h"
#include "exporter/kubernetes/jobs.h"
#include "exporter/kubernetes/reporter.h"

namespace heartwatch::kubernetes {
namespace {

// A Job that is deleted with its CronJob or namespace may be seen to go first, so wait this long.
constexpr Duration kDeletionSettles = 5s;

bool IsIn(const Jobs& jobs, const std::string& id) {
  const auto job = jobs.find(id);
  return job != jobs.end() && !job->second.WasCutShort();
}

class CronJobReporter : public Reporter {
 public:
  CronJobReporter(const AgentState& state, KnownRuns runs, Time watched_until)
      : known_(std::move(runs)),
        watched_until_(watched_until),
        last_success_(state.last_success),
        told_success_(state.last_success),
        failure_(state.last_run_failed ? state.message : ""),
        said_{state.status, state.message} {}

  Reports Report(const Object& object, const Cluster& cluster, const AgentState& state,
                 Time now) override {
    const Jobs& shown = cluster.JobsOf(object.Key());
    const Jobs unseen = std::exchange(first_look_, false) ? TakeUp(object, shown) : Jobs();
    std::vector<const Jobs::value_type*> jobs;
    for (const Jobs* some : {&shown, &unseen}) {
      for (const auto& entry : *some) {
        NoteSuccess(entry.second);
        if (!known_.ended.contains(entry.first)) jobs.push_back(&entry);
      }
    }
    std::ranges::sort(jobs, {}, [](const auto* entry) { return OrderOf(entry->second); });

    // Abandoned Jobs are reported first, so that a good run has the last word.
    Look look{object, cluster, state, now};
    for (const auto* entry : jobs) {
      if (entry->second.WasCutShort()) OpenIfMissed(entry->first, entry->second, look);
    }
    std::erase_if(jobs, [](const auto* entry) { return entry->second.WasCutShort(); });
    CloseVanished([&](const std::string& id) { return IsIn(shown, id) || IsIn(unseen, id); }, look);
    for (const auto* entry : jobs) {
      if (!entry->second.finished) GiveUpIfOvertaken(entry->first, entry->second, look);
    }
    for (const auto* entry : jobs) {
      const auto& [id, job] = *entry;
      if (job.finished) {
        Finish(id, job, look);
      } else if (!known_.ended.contains(id)) {
        Follow(id, job, look);
      }
    }
    std::erase_if(known_.ended, [&](const std::string& id) { return !shown.contains(id); });
    Beat(look);
    return std::move(look.reports);
  }

 private:
  using Condition = std::pair<Health, std::string>;

  struct Open {
    explicit Open(Time at) : started(at), renewed(at) {}

    Time started;
    Time renewed;
    Time gone_at = kNever;
    std::string epitaph = "A Job was deleted before the watcher saw how it ended.";
  };

  // The inputs and results of one call of Report.
  struct Look {
    const Object& object;
    const Cluster& cluster;
    const AgentState& state;
    Time now;
    Reports reports{};
    std::optional<Progress> worst{};
    std::vector<std::string> renewed{};
    bool settling = false;

    Progress Of(const Job& job) {
      return ProgressOf(job, cluster.PodsOf(job.key), object.space, state, now, reports);
    }
  };

  Jobs TakeUp(const Object& object, const Jobs& shown) {
    for (const auto& [id, started] : known_.open) {
      Open& run = open_.emplace(id, started).first->second;
      if (!shown.contains(id)) run.gone_at = Time();
    }
    return CatchUp(object, shown, last_success_, watched_until_, known_);
  }

  void NoteSuccess(const Job& job) {
    if (!job.finished || !job.failure.empty()) return;
    if (!job.name.empty()) seen_.AddGoodRun(*job.finished - job.Began() + 1s, *job.finished);
    last_success_ = std::max(last_success_, job.finished);
  }

  // A Job that came and went between two looks still counts as a run.
  void OpenIfMissed(const std::string& id, const Job& job, Look& look) {
    if (!open_.contains(id) && job.created >= last_success_) Follow(id, job, look);
  }

  void CloseVanished(const auto& is_there, Look& look) {
    for (auto next = open_.begin(); next != open_.end();) {
      auto& [id, run] = *next++;
      if (is_there(id)) continue;
      run.gone_at = std::min(run.gone_at, look.now);
      if (!look.reports.Reached(run.gone_at + kDeletionSettles, look.now)) {
        look.settling = true;
        continue;
      }
      // Clearing away a hung Job after a later one has succeeded is no new failure.
      const bool overtaken = failure_.empty() && look.object.last_success >= run.started;
      End(std::string(id), overtaken,
          Paragraph({overtaken ? "A later Job has succeeded." : "", run.epitaph}), look);
    }
  }

  // Gives up an old Job that cannot start, which would turn each later good run into a new page.
  void GiveUpIfOvertaken(const std::string& id, const Job& job, Look& look) {
    if (job.created >= last_success_) return;
    const Progress progress = look.Of(job);
    if (progress.status != Health::kFailed) return;
    if (open_.contains(id)) End(id, false, progress.message, look);
    known_.ended.insert(id);
  }

  void Follow(const std::string& id, const Job& job, Look& look) {
    Progress progress = look.Of(job);
    // While the agent is down for its last run, keep that message, so that reminders still say why.
    if (!progress.troubled && !failure_.empty()) progress.message = failure_;
    const auto [entry, starts] = open_.try_emplace(id, look.now);
    if (starts) {
      said_.second = progress.message;
      look.reports.packets.push_back(
          {{"type", Name(BeatType::kRunStarted)}, {"run_id", id}, {"message", progress.message}});
    }
    Open& run = entry->second;
    run.epitaph = Paragraph({"Job " + job.name + " was deleted before it finished.",
                             progress.troubled ? progress.message : ""});
    const bool current = job.created >= last_success_;
    if (current && (!look.worst || progress.Gravity() >= look.worst->Gravity())) {
      look.worst = progress;
    }
    // A Job that has paged for not starting is renewed for ever, so it does not page again as
    // overdue.
    const Time until = progress.status == Health::kFailed
                           ? kNever
                           : RenewUntil(job, known_.timed, seen_, look.state);
    const Duration max_runtime = look.state.max_runtime;
    if (run.renewed < until && look.now < Plus(until, max_runtime) &&
        look.reports.Reached(std::min(run.renewed + max_runtime / 3, until), look.now)) {
      run.renewed = look.now;
      look.renewed.push_back(id);
    }
  }

  Json& End(const std::string& id, bool good, const std::string& text, Look& look) {
    known_.timed |= good && open_.contains(id);
    // Under Forbid, the slots that the Job blocked are not owed, so send a heartbeat to meet them.
    if (open_.erase(id) > 0 && look.object.forbids_overlap) look.renewed.emplace_back();
    known_.ended.insert(id);
    failure_ = good ? "" : text;
    said_ = {good ? Health::kHealthy : said_.first, failure_};
    Json packet{{"type", Name(BeatType::kRunFinished)}, {"run_id", id}, {"output", text}};
    if (good) packet["last_success"] = OrNull(told_success_);
    if (!good) packet.update({{"status", Name(Health::kFailed)}, {"message", text}});
    return look.reports.packets.emplace_back(std::move(packet));
  }

  void Finish(const std::string& id, const Job& job, Look& look) {
    const bool good = job.failure.empty();
    const auto [fault, all_done] =
        EndingOf(job, look.cluster.PodsOf(job.key), look.object.space, look.state);
    if (good) told_success_ = std::max({told_success_, job.finished, job.completed});
    const bool blocks = job.lingers && look.object.forbids_overlap;
    const std::string text = Paragraph(
        {blocks ? "A Pod had yet to stop, and under Forbid no Job starts until it has." : "",
         DescribeEnd(job, fault)});
    Json& packet = End(id, good, text, look);
    if (blocks) packet["message"] = said_.second = text;  // For the page of the next run.
    if (!good && fault.exit_code.value_or(0) != 0) packet["exit_code"] = OrNull(fault.exit_code);
    // Send the exit code without a status, so that `ok_exit_codes` can excuse it.
    if (!good && all_done) packet.erase("status");
  }

  // A heartbeat with no run id meets a slot, so one is sent only for a Job that is open or has just
  // ended. They repeat for a Job in trouble, or the slots that it blocks would page as worse.
  void Beat(Look& look) {
    if (look.worst && !look.settling) {
      const Condition condition{look.worst->status, look.worst->message};
      const Duration pace = PaceFor(std::max<Duration>(look.state.grace, 1s));
      const bool repeats = look.worst->troubled && look.reports.Reached(beat_at_ + pace, look.now);
      if ((std::exchange(said_, condition) != condition || repeats) && look.renewed.empty()) {
        look.renewed.emplace_back();
      }
    }
    for (const std::string& id : look.renewed) {
      look.reports.packets.push_back(
          {{"run_id", id}, {"status", Name(said_.first)}, {"message", said_.second}});
      beat_at_ = look.reports.again = look.now;  // The next look works out when to beat again.
    }
  }

  KnownRuns known_;
  RunLengths seen_;
  Time watched_until_;
  std::optional<Time> last_success_;
  std::optional<Time> told_success_;  // CatchUp takes what ended before this as already reported.
  std::string failure_;               // Of the last run.
  Condition said_;
  std::map<std::string, Open> open_;
  Time beat_at_;
  bool first_look_ = true;
};

}  // namespace

std::unique_ptr<Reporter> NewCronJobReporter(const AgentState& state, KnownRuns runs,
                                             Time watched_until) {
  return std::make_unique<CronJobReporter>(state, std::move(runs), watched_until);
}

}  // namespace heartwatch::kubernetes
