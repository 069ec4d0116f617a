#include "evaluator/policy/processes.h"

#include <algorithm>

#include "evaluator/policy/meaning.h"
#include "evaluator/policy/outages.h"

namespace heartwatch {
namespace {

constexpr Duration kShortestCleanLife = 5min;

template <class Test>
Process* Newest(std::vector<Process>& processes, Test test) {
  const auto found = std::find_if(processes.rbegin(), processes.rend(), test);
  return found == processes.rend() ? nullptr : &*found;
}

// Two reports are of one start if they share a boot id or a timestamp and differ in neither.
bool SameStart(const Process& known, const Process& reported) {
  const bool both_ids = !known.boot_id.empty() && !reported.boot_id.empty();
  const bool both_times = known.timestamp && reported.timestamp;
  const bool both_named = !known.instance.empty() && !reported.instance.empty();
  return (both_ids || both_times) && (!both_ids || known.boot_id == reported.boot_id) &&
         (!both_times || known.timestamp == reported.timestamp) &&
         (!both_named || known.instance == reported.instance);
}

// How long one process may be silent before it counts as gone: three heartbeats, at the slowest
// pace that any has kept. In a short life, one repeated heartbeat looks like twice the pace. So a
// pace is taken to be faster than the interval only once some process has lived for three.
Duration Patience(const Agent& agent, const Gaps& gaps) {
  const Duration interval = agent.settings->Interval();
  Duration slowest{};
  bool known = false;
  for (const Process& process : agent.replicas->processes) {
    if (process.beats < 2 || process.started == Time()) continue;
    const Duration life =
        process.heard - process.started - gaps.AwayBetween(process.started, process.heard);
    slowest = std::max(slowest, life / (process.beats - 1));
    known |= life >= 3 * interval;
  }
  const Duration pace = known ? slowest : std::max(slowest, interval);
  return std::clamp(3 * pace, interval, agent.settings->Threshold());
}

bool IsInDoubt(const Process& process, const Process& newest) {
  return !process.IsOver() && process.heard <= newest.started && &process != &newest;
}

// Drops old processes that are over. Running ones stay, or their next heartbeat would be a start.
// One that ended just before the window stays for another: without it, the start that replaced it
// would seem to have replaced some other process.
void MakeRoom(Agent& agent, Time now) {
  std::vector<Process>& processes = agent.replicas.Edit().processes;
  const Time too_old = now - 2 * agent.settings->crashloop_window;
  size_t spare = processes.size() - std::min(processes.size(), kRecentStarts - 1);
  std::erase_if(processes, [&](const Process& process) {
    if (spare == 0) return false;
    --spare;
    return process.IsOver() && std::max(process.heard, process.missed_at) <= too_old;
  });
  if (processes.size() < kMaxProcesses) return;
  // If none is over, drop the newest: the oldest will be the first to prove a crashloop.
  const auto over = std::ranges::find_if(processes, &Process::IsOver);
  processes.erase(over == processes.end() ? over - 1 : over);
}

void AddProcess(Agent& agent, Process process, Time at) {
  std::vector<Process>& processes = agent.replicas.Edit().processes;
  const Process* last_heard = nullptr;
  for (Process& earlier : processes) {
    if (earlier.instance != process.instance) continue;
    if (last_heard == nullptr || earlier.heard >= last_heard->heard) last_heard = &earlier;
    const bool same_place = !process.instance.empty() || earlier.boot_id == process.boot_id;
    if (same_place && !earlier.IsOver()) earlier.fate = ProcessState::kEnded;
  }
  process.restart = last_heard == nullptr || last_heard->fate != ProcessState::kCleanExit;
  process.started = process.heard = processes.empty() ? at : std::max(at, processes.back().started);
  if (process.restart) ++agent.replicas.Edit().restarts_total;
  MakeRoom(agent, at);
  processes.push_back(std::move(process));
}

// Adds a process that may have started at any time, and so is nobody's restart.
Process& AddOfUnknownAge(Agent& agent, Process process, Time at) {
  std::vector<Process>& processes = agent.replicas.Edit().processes;
  MakeRoom(agent, at);
  process.heard = at;
  return *processes.insert(processes.begin(), std::move(process));
}

// Whether a process could have lived for an interval or more before `at`, and not have been heard.
bool CouldHaveHidden(const Agent& agent, const Gaps& gaps, Time at) {
  const Duration threshold = agent.settings->Threshold();
  return AfterHearing(at - threshold, threshold - agent.settings->Interval(), gaps,
                      agent.replicas->outages) >= at;
}

// Fills in the fields that earlier reports of the process left out. Returns whether any changed.
bool Complete(Process& known, const Process& reported) {
  bool changed = false;
  const auto fill = [&](auto& field, const auto& value) {
    const std::remove_cvref_t<decltype(field)> none{};
    if (field != none || value == none) return;
    field = value;
    changed = true;
  };
  fill(known.instance, reported.instance);
  fill(known.boot_id, reported.boot_id);
  fill(known.timestamp, reported.timestamp);
  fill(known.version, reported.version);
  return changed;
}

// The process that an anonymous `stopped` is from: the oldest that could be alive, as in a rollout.
Process* Stopper(Agent& agent, Time at) {
  std::vector<Process>& processes = agent.replicas.Edit().processes;
  const auto oldest = std::ranges::find_if(processes, [&](const Process& process) {
    return process.instance.empty() && !process.IsOver() &&
           at - process.heard <= agent.settings->Threshold();
  });
  return oldest == processes.end() ? nullptr : &*oldest;
}

bool NoteStop(Agent& agent, Process* process, const Heartbeat& beat, Time at) {
  const bool named = !beat.boot_id.empty() || !beat.instance.empty();
  if (Process* stopper = named ? nullptr : Stopper(agent, at)) process = stopper;
  if (process == nullptr) {
    process = &AddOfUnknownAge(agent, {}, at);
    process->instance = beat.instance;
    process->boot_id = beat.boot_id;
  }
  const bool retry = process->fate >= ProcessState::kEnded && (named || agent.stopped);
  if (retry) return false;
  const Duration life = at - std::max(process->started, agent.known_since);
  const bool clean =
      agent.settings->MayIdle() && (beat.exit_code == 0 || life >= kShortestCleanLife);
  process->fate = clean ? ProcessState::kCleanExit : ProcessState::kEnded;
  process->heard = std::max(process->heard, at);
  return true;
}

// Returns whether the heartbeat can change a decision. Only the first after a newer process's
// start, or after a gap, can.
bool NoteAlive(Process& process, const Process& newest, const Gaps& gaps, Time at) {
  const bool news = process.IsOver() || gaps.AnyAfter(process.heard) || IsInDoubt(process, newest);
  process.fate = ProcessState::kRunning;
  ++process.beats;
  process.heard = std::max(process.heard, at);
  return news;
}

}  // namespace

bool NoteProcess(Agent& agent, const Heartbeat& beat, const Gaps& gaps, Time at) {
  const bool starts = beat.type == BeatType::kStarted;
  const bool stops = beat.type == BeatType::kStopped;
  const bool identified = starts || !beat.boot_id.empty();
  if (!identified && !stops && agent.replicas->processes.empty()) return false;

  Process reported;
  reported.instance = beat.instance;
  reported.boot_id = beat.boot_id;
  reported.version = beat.version;
  if (starts && beat.timestamp) reported.timestamp = beat.timestamp->time;
  std::vector<Process>& processes = agent.replicas.Edit().processes;
  Process* process = Newest(processes, [&](const Process& known) {
    return identified ? SameStart(known, reported) : known.instance == beat.instance;
  });
  bool changed = process != nullptr && Complete(*process, reported);
  // A process first heard of at its clean exit may have started at any time, so it is no restart.
  const bool leaves = stops && beat.exit_code == 0 && beat.instance.empty();
  if (process == nullptr && identified && !leaves) {
    if (!starts && beat.instance.empty() && CouldHaveHidden(agent, gaps, at)) {
      process = &AddOfUnknownAge(agent, std::move(reported), at);
    } else {
      AddProcess(agent, std::move(reported), at);
      process = &processes.back();
    }
    changed = true;
  }
  if (stops) return NoteStop(agent, process, beat, at) || changed;
  if (process == nullptr || starts || (!identified && beat.instance.empty())) return changed;
  return NoteAlive(*process, processes.back(), gaps, at) || changed;
}

bool RevealsLostStart(const Agent& agent, const Heartbeat& beat, const Gaps& gaps, Time at) {
  const std::vector<Process>& processes = agent.replicas->processes;
  return beat.type == BeatType::kStopped && IsCrash(beat) && !beat.boot_id.empty() &&
         !processes.empty() &&
         std::ranges::find(processes, beat.boot_id, &Process::boot_id) == processes.end() &&
         CouldHaveHidden(agent, gaps, at);
}

bool HasProcessInDoubt(const Agent& agent) {
  const std::vector<Process>& processes = agent.replicas->processes;
  return std::ranges::any_of(processes,
                             [&](const Process& one) { return IsInDoubt(one, processes.back()); });
}

TimedUpdate MissProcesses(Agent& agent, const Gaps& gaps, Time now) {
  TimedUpdate update;
  if (!agent.replicas) return update;
  std::vector<Process>& processes = agent.replicas.Edit().processes;
  std::optional<Duration> patience;  // Most heartbeats find no process in doubt.
  for (Process& process : processes) {
    if (!IsInDoubt(process, processes.back())) continue;
    if (!patience) patience = Patience(agent, gaps);
    Time missed = ReplicaDeadline({process.heard, process.heard + *patience}, agent, gaps);
    // While none is heard, an outage that nobody has noticed yet may be hiding them all.
    if (now >= std::max(missed, agent.due)) missed = AllReplicasGoneAt(agent, gaps, now);
    if (now < missed) {
      update.next = std::min(update.next, missed);
      continue;
    }
    process.fate = ProcessState::kMissing;
    process.missed_at = now;
    update.changed = true;
  }
  return update;
}

int64_t RestartsInWindow(const Agent& agent, Time now, std::optional<std::string_view> instance) {
  int64_t restarts = 0;
  std::string_view deployed;
  for (auto process = agent.replicas->processes.rbegin();
       process != agent.replicas->processes.rend(); ++process) {
    if (now - process->started >= agent.settings->crashloop_window) break;
    if (instance && process->instance != *instance) continue;
    if (deployed.empty()) deployed = process->version;
    if (process->restart && (process->version.empty() || process->version == deployed)) ++restarts;
  }
  return restarts;
}

}  // namespace heartwatch
