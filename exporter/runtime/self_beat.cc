#include "exporter/runtime/self_beat.h"

#include <thread>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/notify/http_client.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

// A disk that hiccups is no reason to wake anyone. Nor is a database that restarts, or a leader
// that has lost it and is about to be replaced.
Duration TroubleBeforePage(const Config& config) { return config.database_url.empty() ? 5s : 15s; }

constexpr int kDeafIntervalsBeforePage = 5;
constexpr size_t kMostFollowed = 100;

// On a thread of its own, unless the last one is still at it.
void StartUnlessBusy(std::future<void>& task, std::function<void()> work) {
  if (task.valid() && task.wait_for(0s) != std::future_status::ready) return;
  try {
    task = std::async(std::launch::async, std::move(work));
  } catch (const std::system_error& error) {
    LogWarning("[SelfHeartbeat] cannot start a thread: {}", error.what());
  }
}

void WritePacket(const std::string& path) {
  const std::string packet =
      fmt::format(R"({{"agent_id":"{}","status":"healthy","timestamp":"{}","version":"{}"}})"
                  "\n",
                  kSelfId, FormatTime(WallNow()), HEARTWATCH_VERSION);
  const absl::Status written = ReplaceFile(path, packet, 0644);
  if (!written.ok()) LogWarning("[SelfHeartbeat] packet_file: {}", Cause(written));
}

void Ping(const SelfConfig& self) {
  HttpRequest request;
  request.method = "GET";
  request.url = self.ping_url;
  request.timeout = self.timeout;
  const HttpAnswer answer = HttpClient().Fetch(request);
  if (answer.ok()) return;
  LogWarning("[SelfHeartbeat] ping_url: {}",
             answer.status == 0 ? answer.error : fmt::format("HTTP {}", answer.status));
}

}  // namespace

void SelfBeat::Run() {
  while (!stopping_) {
    const ConfigPtr config = engine_.config();
    std::optional<std::string> paging =
        engine_.With([](const Core& core, Time) { return core.PagingTrouble(); });
    if (!paging && own_deafness_.lasting) {
      paging = "it is overloaded: clients wait for a connection, so no agent's silence is paged";
    }
    if (!paging && followers_deafness_.lasting) {
      paging = "a follower cannot pass reports on, so the agents that report to it will be paged";
    }
    std::optional<std::string> trouble = store_.Trouble(TroubleBeforePage(*config));
    if (!trouble) trouble = paging;
    const bool news =
        said_failed_ ? !paging && store_.Healthy() && attempts_.empty() : trouble.has_value();
    const bool lesser_news = !said_failed_ && said_degraded_ != LesserTrouble().has_value();
    if (news || lesser_news || SteadyClock::now() >= last_beat_ + config->self.interval)
      Beat(trouble);
    Follow(config->self);
    const auto until_next = last_beat_ + config->self.interval - SteadyClock::now();
    const bool about_to_be_stored = !attempts_.empty() && store_.Healthy();
    std::this_thread::sleep_for(
        std::min<SteadyClock::duration>(until_next, about_to_be_stored ? 10ms : 500ms));
  }
}

void SelfBeat::Measure(Deafness& deafness, bool deaf) const {
  const Duration most = kDeafIntervalsBeforePage * engine_.config()->self.interval;
  deafness.net = std::clamp(deafness.net + (deaf ? Core::kTick : -Core::kTick), Duration(), most);
  if (deafness.net == most || deafness.net == Duration()) deafness.lasting = deafness.net == most;
}

void SelfBeat::NoteDeafness(bool deaf) { Measure(own_deafness_, deaf); }

bool SelfBeat::NoteDeafFollower(bool deaf) {
  Measure(followers_deafness_, deaf);
  return followers_deafness_.lasting;
}

std::optional<std::string> SelfBeat::LesserTrouble() {
  return engine_.With([](Core& core, Time now) { return core.LesserTrouble(now); });
}

void SelfBeat::Beat(const std::optional<std::string>& trouble) {
  Heartbeat beat;
  beat.agent_id = kSelfId;
  beat.type = std::exchange(restarted_, false) ? BeatType::kStarted : BeatType::kHeartbeat;
  const std::optional<std::string> lesser = LesserTrouble();
  beat.status = lesser ? Health::kDegraded : Health::kHealthy;
  if (trouble) beat.status = Health::kFailed;
  beat.message = trouble.value_or(lesser.value_or(""));
  said_degraded_ = lesser.has_value();
  beat.version = HEARTWATCH_VERSION;
  const Batch batch =
      engine_.With([&](Core& core, Time now) { return core.Report(beat, now).value().must_store; });
  if (trouble && !said_failed_) {
    LogError("[SelfHeartbeat] failed: {}", *trouble);
    first_said_failed_in_ = batch;
  }
  said_failed_ = trouble.has_value();
  last_beat_ = SteadyClock::now();
  if (attempts_.size() == kMostFollowed) attempts_.pop_front();
  attempts_.push_back({++beats_, batch, AwakeClock::now()});
}

void SelfBeat::Follow(const SelfConfig& self) {
  for (Attempt& attempt : attempts_) {
    const bool hung = AwakeClock::now() - attempt.began >= self.timeout;
    if (attempt.given_up || store_.Has(attempt.batch) || !(hung || store_.Failing())) continue;
    attempt.given_up = true;
    LogWarning("[SelfHeartbeat] beat {} {}; giving it up", attempt.number,
               store_.Failing() ? "failed, as the store is failing"
                                : "timed out after " + FormatDuration(self.timeout));
  }
  for (; !attempts_.empty() && store_.Has(attempts_.front().batch); attempts_.pop_front()) {
    const Attempt& attempt = attempts_.front();
    if (attempt.given_up) {
      LogInfo("[SelfHeartbeat] beat {} was stored late, after {}", attempt.number,
              RoughDuration(std::chrono::floor<Duration>(AwakeClock::now() - attempt.began)));
      continue;
    }
    if (++successes_ == 1 || successes_ % 10 == 0) {
      LogInfo("[SelfHeartbeat] beat stored ({} so far)", successes_);
    }
    if (loops_turning_() && !said_failed_) PassOn(self);
  }
}

bool SelfBeat::Retract() {
  if (!said_failed_ || store_.Has(first_said_failed_in_)) return false;
  engine_.With([](Core& core, Time now) { core.EndCutOff(now); });
  Beat(std::nullopt);
  return true;
}

void SelfBeat::WritePacketFile(const SelfConfig& self) {
  if (self.packet_file.empty()) return;
  StartUnlessBusy(writing_file_, [path = self.packet_file] { WritePacket(path); });
}

void SelfBeat::PassOn(const SelfConfig& self) {
  ++passed_on_;
  WritePacketFile(self);
  if (!self.ping_url.empty()) StartUnlessBusy(pinging_, [self] { Ping(self); });
}

}  // namespace heartwatch
