#include "evaluator/inquiry/script.h"

#include "evaluator/policy/run_rules.h"
#include "evaluator/store/runs.h"

namespace heartwatch {
namespace {

// The median length of the runs that are kept whole. Used where an older release stored no length.
std::optional<Duration> UsualLength(std::span<const HistoryReader::Finish> finishes) {
  std::vector<Duration> lengths;
  for (const HistoryReader::Finish& finish : finishes) {
    if (const auto length = finish.run ? DurationOf(*finish.run) : std::nullopt)
      lengths.push_back(*length);
  }
  if (lengths.empty()) return std::nullopt;
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  return *middle;
}

Heartbeat FinishOf(const EndedRun& run) {
  Heartbeat beat;
  beat.type = BeatType::kRunFinished;
  beat.exit_code = run.exit_code;
  beat.values = run.values;
  beat.instance = run.instance;
  return beat;
}

// Whether the run failed by a rule, which other settings may judge otherwise. Any other failure is
// one that the job reported itself.
bool FailedByRule(const EndedRun& run, const Settings& settings) {
  return !JudgeRun(settings, FinishOf(run), DurationOf(run)).good;
}

bool IsSilenceOf(const Event& event) {
  return event.reason == Reason::kHeartbeatStale || event.reason == Reason::kIdleTooLong;
}

// Whether the silence that the first event opens was held throughout by a parent that was only
// late. Such a parent has no events, so a script cannot play it.
bool WasBehindLateParent(std::span<const Event> events) {
  const auto ended = std::ranges::find_if(events, &Event::EndsIncident);
  if (ended == events.end() || ended->held.empty() || ended->held[0].by != Hold::By::kLateParent)
    return false;
  Time until = events.front().at;
  for (const PastHold& hold : ended->held) {
    if (hold.by != Hold::By::kLateParent && hold.by != Hold::By::kRecoveredCause) return false;
    if (hold.from <= until) until = hold.until.value_or(ended->at);
  }
  return until >= ended->at;
}

}  // namespace

Script::Script(Time from, Time until, const Spans& deaf) : from_(from), until_(until) {
  for (const Span& span : EndingAfter(from, deaf))
    cues_.push_back({span.began(), Cue::Kind::kDeaf, nullptr, span.length});
}

void Script::AddOrders(const std::string& id, std::span<const Event> events) {
  using enum Cue::Kind;
  constexpr std::array<std::pair<EventType, Cue::Kind>, 5> kOrders{
      {{EventType::kAcknowledged, kAcknowledge},
       {EventType::kUnacknowledged, kUnacknowledge},
       {EventType::kPaused, kPause},
       {EventType::kArchived, kLeave},
       {EventType::kResumed, kResume}}};
  Time trouble_began = from_;
  Time went_down = from_;
  for (const Event& event : events) {
    if (event.type == EventType::kDown) {
      went_down = event.at;
      trouble_began = IsSilenceOf(event) ? event.at - event.silent_for : event.at;
    }
    for (const auto& [type, kind] : kOrders) {
      if (event.type == type) cues_.push_back({event.at, kind, &id});
    }
    // A silence is known only by the page that it held, and may have begun at any time before.
    for (const PastHold& hold : event.held) {
      if (hold.by != Hold::By::kSilence || !hold.cause.empty()) continue;
      const Time from = hold.from <= went_down ? trouble_began : hold.from;
      cues_.push_back({from - 1ms, kSilence, &id, hold.until.value_or(event.at) - from + 2ms});
    }
  }
}

void Script::AddJob(const std::string& id, const Settings& settings, std::span<const Event> events,
                    std::vector<HistoryReader::Finish> finishes) {
  const std::string& kept_id = ids_.emplace_back(id);
  AddOrders(kept_id, events);
  // No event says when a job was declared, but one that was missed had been expected since then.
  for (const Event& event : events) {
    if (event.type == EventType::kDown && IsSilenceOf(event) && !event.last_heartbeat)
      cues_.push_back({event.at - event.silent_for + 1ms, Cue::Kind::kResume, &kept_id});
  }
  const std::optional<Duration> usual = UsualLength(finishes);
  int64_t number = 0;
  Time last_ended = kAtOnce;
  for (HistoryReader::Finish& finish : finishes) {
    const bool failed = finish.outcome != RunOutcome::kSucceeded;
    Cue cue{finish.at, Cue::Kind::kFinish, &kept_id, {}, failed, false, ++number};
    std::optional<Time> started;
    if (usual) started = std::max(finish.at - *usual, last_ended);
    if (finish.took) started = finish.at - *finish.took;
    if (finish.run) {
      cue.run = &runs_.emplace_back(*std::move(finish.run));
      cue.failed &= !FailedByRule(*cue.run, settings);
      started = cue.run->started;
    }
    last_ended = finish.at;
    if (started)
      cues_.push_back({*started, Cue::Kind::kStart, &kept_id, {}, false, false, number, cue.run});
    if (finish.outcome != RunOutcome::kLost) cues_.push_back(cue);
  }
}

void Script::AddService(const std::string& id, const Settings& settings,
                        std::span<const Event> events) {
  const std::string& kept_id = ids_.emplace_back(id);
  AddOrders(kept_id, events);
  std::vector<Cue> beats;
  bool failed = false;
  const auto beat = [&](Time at, bool last_before_silence) -> Cue& {
    // The previous beat snoozes until this one, unless it was the last before a silence.
    if (!beats.empty()) {
      at = std::max(at, beats.back().at);
      beats.back().length = std::min(beats.back().length, at - beats.back().at + 1ms);
    }
    return beats.emplace_back(
        Cue{at, Cue::Kind::kBeat, &kept_id, last_before_silence ? 0s : until_ - at + 24h, failed});
  };
  for (const Event& event : events) {
    const bool trouble = event.type == EventType::kDown || event.type == EventType::kWorsened;
    if (trouble && IsSilenceOf(event)) {
      if (WasBehindLateParent({&event, std::to_address(events.end())})) continue;
      beat(event.at - event.silent_for, true).busy =
          settings.MayIdle() && event.reason == Reason::kHeartbeatStale;
    } else if (trouble || event.type == EventType::kRecovered ||
               event.type == EventType::kResumed) {
      failed = trouble;
      beat(event.at, false);
    } else if (event.EndsIncident()) {
      failed = false;
    }
  }
  std::ranges::move(beats, std::back_inserter(cues_));
}

void Script::Seal() { std::ranges::stable_sort(cues_, {}, &Cue::at); }

Heartbeat Script::ReportOf(const Cue& cue) {
  Heartbeat beat =
      cue.run != nullptr && cue.kind == Cue::Kind::kFinish ? FinishOf(*cue.run) : Heartbeat();
  beat.agent_id = *cue.id;
  if (cue.kind == Cue::Kind::kBeat) {
    beat.status = cue.failed ? Health::kFailed : Health::kHealthy;
    beat.busy = cue.busy;
    beat.last_success = cue.at;  // A lack of progress is played as a failure instead.
    if (cue.length > 0s) beat.snooze = cue.length;
    return beat;
  }
  beat.type = cue.kind == Cue::Kind::kStart ? BeatType::kRunStarted : BeatType::kRunFinished;
  beat.run_id = std::to_string(cue.number);
  beat.run_failed = cue.failed;
  if (cue.run != nullptr) beat.instance = cue.run->instance;
  return beat;
}

// Errors are ignored: under other settings, an action may find no incident to act on.
void Script::Perform(const Cue& cue, DryRun& run) {
  Core& core = run.core();
  switch (cue.kind) {
    case Cue::Kind::kDeaf:
      return run.BeAway(cue.at + cue.length);
    case Cue::Kind::kBeat:
    case Cue::Kind::kStart:
    case Cue::Kind::kFinish:
      return core.Report(ReportOf(cue), run.now()).IgnoreError();
    case Cue::Kind::kSilence: {
      Silence silence;
      silence.agents = {*cue.id};
      return core.AddSilence(std::move(silence), cue.length, run.now()).IgnoreError();
    }
    case Cue::Kind::kAcknowledge:
      return core.Acknowledge(*cue.id, "", "", run.now()).IgnoreError();
    case Cue::Kind::kUnacknowledge:
      return core.Unacknowledge(*cue.id, "", "", run.now()).IgnoreError();
    case Cue::Kind::kPause:
    case Cue::Kind::kLeave:
      return core.Pause(*cue.id, cue.kind == Cue::Kind::kPause, "", run.now()).IgnoreError();
    case Cue::Kind::kResume:
      return core.Resume(*cue.id, "", run.now()).IgnoreError();
  }
}

bool Script::Play(DryRun& run, int64_t& steps_left) const {
  const auto run_until = [&](Time end) {
    while (--steps_left > 0 && run.Step(end)) {
    }
    return steps_left > 0;
  };
  for (const Cue& cue : cues_) {
    if (!run_until(std::min(cue.at, until_))) return false;
    Perform(cue, run);
  }
  return run_until(until_);
}

}  // namespace heartwatch
