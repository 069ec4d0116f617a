#include "exporter/ingest/ping.h"

#include <charconv>

#include "evaluator/base/status.h"
#include "evaluator/base/text.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/values.h"

namespace heartwatch {
namespace {

// Of several, a failure wins. With none, it is a good run.
absl::StatusOr<PingSignal> ChooseSignal(const std::vector<PingSignal>& signals) {
  if (signals.empty()) return PingSignal();
  const auto failure = std::ranges::find_if(signals, &PingSignal::IsFailure);
  if (failure != signals.end()) return *failure;
  if (std::ranges::count(signals, signals[0]) == std::ssize(signals)) return signals[0];
  return absl::InvalidArgumentError("invalid url format: more than one signal");
}

absl::Status AddPingValues(const PingUrl& url, std::string_view body, Values& values) {
  absl::Status status;
  if (Trim(body).starts_with('{')) {
    // The body is any output at all, so one that is not JSON is no error.
    const auto members = ReadMembers(body, Names("values"));
    if (members.ok() && members->front().starts_with('{'))
      status = AddValues(members->front(), values);
  }
  for (const auto& [name, text] : url.parameters) {
    const size_t dot = name.find('.');
    const std::string field = Lower(name.substr(0, dot));
    if (field != "values" && field != "value") continue;
    status.Update(dot == std::string::npos ? AddValues(text, values)
                                           : AddValue(name.substr(dot + 1), text, values));
  }
  return status;
}

absl::StatusOr<Heartbeat> ReadRunReport(const PingUrl& url, std::string_view body,
                                        std::string_view message, Secrets secrets) {
  using enum PingSignal::Kind;
  const absl::StatusOr<PingSignal> signal = ChooseSignal(url.signals);
  if (!signal.ok()) return signal.status();
  Heartbeat beat;
  beat.type = signal->kind == kStart ? BeatType::kRunStarted : BeatType::kRunFinished;
  if (signal->kind == kLog) beat.type = BeatType::kLog;
  beat.run_failed = signal->kind == kFail;
  beat.exit_code = signal->exit_code;
  beat.output = body;
  beat.message = message;
  const absl::Status values = AddPingValues(url, body, beat.values);
  CleanFreeText(beat, [&](const std::string&) { return secrets; });
  if (!values.ok()) NoteLeftOut(beat, Explained("values", values), secrets);
  return beat;
}

}  // namespace

bool IsUuid(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, kShape, [](unsigned char byte, char shape) {
    return shape == '-' ? byte == '-' : std::isxdigit(byte) != 0;
  });
}

absl::StatusOr<Heartbeat> ReadPing(const PingUrl& url, std::string_view body, Secrets secrets) {
  absl::StatusOr<Heartbeat> beat = ReadRunReport(url, body, "", secrets);
  const std::optional<std::string> rid = url.Find("rid");
  if (!beat.ok() || !rid) return beat;
  if (IsUuid(*rid)) {
    beat->run_id = Lower(*rid);
  } else if (!beat->SaysFailure()) {
    return absl::InvalidArgumentError("invalid uuid format");
  }
  return beat;
}

absl::StatusOr<Heartbeat> ReadPush(const PingUrl& url, Secrets secrets) {
  constexpr double kLongestPing = 1e11;
  PingUrl push = url;
  for (const auto& [name, value] : url.parameters) {
    if (SameWord(name, "status") && !value.empty() && value != "up") {
      push.signals.push_back({PingSignal::Kind::kFail});
    }
  }
  const std::string message = url.Find("msg").value_or("");
  absl::StatusOr<Heartbeat> beat = ReadRunReport(push, "", message == "OK" ? "" : message, secrets);

  const std::string ping(Trim(url.Find("ping").value_or("")));
  double millis = 0;
  std::from_chars(ping.data(), ping.data() + ping.size(), millis);  // A leading number, or none.
  if (beat.ok() && !beat->SaysFailure() && (millis < 0 || millis > kLongestPing)) {
    return absl::InvalidArgumentError("Invalid ping value. Must be between 0 and 100000000000 ms.");
  }
  return beat;
}

}  // namespace heartwatch
