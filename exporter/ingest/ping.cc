#include "exporter/ingest/ping.h"

#include <absl/strings/ascii.h>

#include <charconv>

#include "evaluator/base/status.h"
#include "evaluator/base/text.h"
#include "exporter/ingest/free_text.h"
#include "exporter/ingest/ping_body.h"
#include "exporter/ingest/status_words.h"
#include "exporter/ingest/values.h"

namespace heartwatch {
namespace {

// All that a ping says of its run. With nothing said, it is a good run.
struct Statement {
  PingSignal signal;
  absl::Status unread;  // Of a part that may have meant a failure.
};

Statement StatementOf(const PingUrl& url, const PingBody& body) {
  Statement said;
  for (const PingSignal& signal : url.signals) said.signal = Combined(said.signal, signal);
  const bool differ = std::ranges::adjacent_find(url.signals, std::not_equal_to(),
                                                 &PingSignal::kind) != url.signals.end();
  if (differ && !said.signal.IsFailure())
    said.unread = absl::InvalidArgumentError("invalid url format: more than one signal");

  bool url_says = !url.signals.empty();
  for (const auto& [name, value] : url.parameters) {
    if (!IsSignalName(name) || Trim(value).empty()) continue;
    const absl::StatusOr<PingSignal> signal = ReadNamedSignal(name, value);
    if (signal.ok()) said.signal = Combined(said.signal, *signal);
    said.unread.Update(signal.status());
    url_says = true;
  }

  // The body overrules the URL only with a failure. That of a log is a line of output, and no more.
  const bool is_log = said.signal.kind == PingSignal::Kind::kLog;
  if (!is_log && (!url_says || body.signal.IsFailure()))
    said.signal = Combined(said.signal, body.signal);
  return said;
}

absl::Status AddPingValues(const PingUrl& url, const PingBody& body, Values& values) {
  absl::Status status = AddValues(body.values, values);
  for (const auto& [name, text] : url.parameters) {
    if (!IsValuesName(name)) continue;
    const size_t dot = name.find('.');
    status.Update(dot == std::string::npos ? AddValues(text, values)
                                           : AddValue(name.substr(dot + 1), text, values));
  }
  return status;
}

absl::StatusOr<Heartbeat> ReadRunReport(const PingUrl& url, const PingBody& body,
                                        std::string_view output, std::string_view message,
                                        Secrets secrets) {
  using enum PingSignal::Kind;
  auto [signal, unread] = StatementOf(url, body);
  if (!unread.ok() && !signal.IsFailure()) return unread;
  Heartbeat beat;
  beat.type = signal.kind == kStart ? BeatType::kRunStarted : BeatType::kRunFinished;
  if (signal.kind == kLog) beat.type = BeatType::kLog;
  beat.run_failed = signal.kind == kFail;
  beat.exit_code = signal.exit_code;
  beat.output = output;
  beat.message = message;
  unread.Update(Explained("values", AddPingValues(url, body, beat.values)));
  CleanFreeText(beat, [&](const std::string&) { return secrets; });
  if (!unread.ok()) NoteLeftOut(beat, unread, secrets);
  return beat;
}

}  // namespace

bool IsUuid(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, kShape, [](unsigned char byte, char shape) {
    return shape == '-' ? byte == '-' : absl::ascii_isxdigit(byte);
  });
}

absl::StatusOr<Heartbeat> ReadPing(const PingUrl& url, std::string_view body, Secrets secrets) {
  absl::StatusOr<Heartbeat> beat = ReadRunReport(url, ReadPingBody(body), body, "", secrets);
  const std::optional<std::string> rid = url.Find("rid");
  if (!beat.ok() || !rid) return beat;
  if (IsUuid(*rid)) {
    beat->run_id = Lower(*rid);
  } else if (!beat->SaysFailure()) {
    return absl::InvalidArgumentError("invalid uuid format");
  }
  return beat;
}

absl::StatusOr<Heartbeat> ReadPush(const PingUrl& url, std::string_view body, Secrets secrets) {
  constexpr double kLongestPing = 1e11;
  PingUrl push = url;
  // To Uptime Kuma, a status that it does not know is down.
  for (auto& [name, value] : push.parameters) {
    if (SameWord(name, "status") && !value.empty() && !ParseStatusWord(value)) value = "down";
  }
  const PingBody said = ReadPingBody(body);
  std::string message = url.Find("msg").value_or("");
  if (message.empty() || message == "OK") message = said.message;
  absl::StatusOr<Heartbeat> beat =
      ReadRunReport(push, said, "", message == "OK" ? "" : message, secrets);

  const std::string ping(Trim(url.Find("ping").value_or("")));
  double millis = 0;
  // A leading number, or none.
  const bool given =
      std::from_chars(ping.data(), ping.data() + ping.size(), millis).ec == std::errc();
  if (!beat.ok() || !given) return beat;
  if (!beat->SaysFailure() && (millis < 0 || millis > kLongestPing)) {
    return absl::InvalidArgumentError("Invalid ping value. Must be between 0 and 100000000000 ms.");
  }
  if (millis >= 0 && millis <= kLongestPing && beat->values.size() < kMaxValues)
    beat->values.emplace("ping", millis);
  return beat;
}

}  // namespace heartwatch
