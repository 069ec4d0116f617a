#include "evaluator/notify/message.h"

#include <fmt/core.h>

#include "evaluator/base/url.h"
#include "evaluator/notify/digest.h"

namespace heartwatch {
namespace {

constexpr std::string_view kPodHint =
    "The pod may be in CrashLoopBackOff. Check: `kubectl logs -l agent={agent} --tail=50`";
constexpr std::string_view kPodCrashloopHint =
    "The pod may be in CrashLoopBackOff. Check: "
    "`kubectl logs -l agent={agent} --previous --tail=50`";

// What a recovery says of the reason that ended, in the order of Reason.
constexpr std::array<std::string_view, kNames<Reason>.size()> kEndings{
    "a run has finished",          "heartbeat restored",        "it has stopped crashlooping",
    "it is no longer failing",     "its failures have stopped", "it is no longer degraded",
    "it is making progress again",
};

// A hint gets pasted into a shell, and anyone can choose an id.
std::string ShellWord(const std::string& id) {
  const bool safe = std::ranges::all_of(id, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte > 127 || Contains(std::string_view("-_.:@"), byte);
  });
  return safe ? id : "'" + Replace(id, "'", "'\\''") + "'";
}

std::string Silent(const Evidence& evidence, const Settings& settings, const Markup& markup) {
  const std::string lasted = markup.Bold(RoughDuration(evidence.lasted));
  if (evidence.expected_at) {
    const auto local = [&](Time time) {
      return absl::FormatTime("%Y-%m-%d %H:%M %Z", ToAbsl(time), settings.zone);
    };
    const bool utc = settings.zone == absl::UTCTimeZone();
    return fmt::format("missed the run expected at {}{}; last heartbeat: {}",
                       markup.Bold(local(*evidence.expected_at)),
                       utc ? "" : " (" + markup.Code(settings.zone.name()) + ")",
                       evidence.last_heartbeat ? local(*evidence.last_heartbeat) : "never seen");
  }
  return fmt::format("has not sent a heartbeat in {}{}", lasted,
                     evidence.last_heartbeat ? "" : " (never seen since it was declared)");
}

std::string Failed(const Evidence& evidence, const Markup& markup) {
  if (evidence.failed_runs == 0) return "reports that it has " + markup.Bold("failed");
  std::string text = "failed its last run";
  if (evidence.failed_runs > 1) {
    text =
        fmt::format("failed {} runs in a row", markup.Bold(std::to_string(evidence.failed_runs)));
  }
  if (!evidence.exit_code) return text;
  return fmt::format("{} (exit code {})", text, markup.Bold(std::to_string(*evidence.exit_code)));
}

// How the incident stands.
std::string Standing(const Notification& notification, const Markup& markup) {
  const std::string open_for =
      RoughDuration(std::max(notification.queued_at - notification.since, Duration{}));
  std::vector<std::string> sentences;
  if (notification.notice == Notice::kEscalation) {
    sentences.push_back(fmt::format("Escalated after {}.", open_for));
  } else if (notification.notice == Notice::kReminder) {
    sentences.push_back(fmt::format("Reminder: still down after {}.", open_for));
  }
  if (notification.flapping && !notification.introduced) {
    sentences.push_back(fmt::format(
        "It is {}: down 3 times within an hour. No more up and down messages until it has been "
        "steady for 15m.",
        markup.Bold("flapping")));
  }
  if (notification.evidence.away > 0s) {
    sentences.push_back(
        fmt::format("That includes a gap of {} in which heartwatch was not listening.",
                    RoughDuration(notification.evidence.away)));
  }
  return Join(sentences, " ");
}

// Each piece of free text is cut to `room` before it is marked up, so the markup stays whole.
std::string Page(const Notification& page, const MessageStyle& style, size_t room) {
  const Markup markup(style.dialect);
  const Evidence& evidence = page.evidence;
  std::vector<std::string> lines{Headline(page, markup), Standing(page, markup)};
  if (const std::string message = Shorten(evidence.message, room); !message.empty()) {
    lines.push_back(markup.Quote(message));
  }
  if (const std::string_view output = Trim(Tail(evidence.output, room)); !output.empty()) {
    lines.push_back(markup.Block(output));
  }
  lines.push_back(Hint(page, markup, room));
  const std::string runbook = RunbookUrl(page);
  if (room > 0 && !runbook.empty()) lines.push_back(markup.Link("Runbook", runbook));
  if (!style.ack_link.empty()) lines.push_back(markup.Link("Acknowledge", style.ack_link));
  std::erase(lines, "");
  return Join(lines, "\n");
}

}  // namespace

std::string Complaint(const Evidence& evidence, const Settings& settings, const Markup& markup) {
  const std::string lasted = markup.Bold(RoughDuration(evidence.lasted));
  switch (evidence.reason) {
    case Reason::kRunOverdue:
      return fmt::format("has a run that is overdue, with no word of it for {}", lasted);
    case Reason::kHeartbeatStale:
      return Silent(evidence, settings, markup);
    case Reason::kCrashloop:
      return fmt::format("restarted {} in the last {}. Its heartbeat can still read ok",
                         markup.Bold(fmt::format("{}×", evidence.restarts)), lasted);
    case Reason::kFailed:
      return Failed(evidence, markup);
    case Reason::kConsecutiveFailures:
      return fmt::format("reports {} consecutive failures",
                         markup.Bold(std::to_string(evidence.failures)));
    case Reason::kDegradedTooLong:
      return fmt::format("has been degraded for {}", lasted);
    case Reason::kNoProgress:
      return fmt::format("still sends heartbeats, but has had no new success for {}", lasted);
  }
  return "";
}

std::string Headline(const Notification& notification, const Markup& markup) {
  const Event& event = notification.event;
  const std::string id = markup.Code(event.agent);
  if (notification.notice == Notice::kTest) {
    return fmt::format("🔔 {}: this receiver works. Nothing is down.",
                       markup.Bold("heartwatch test"));
  }
  if (event.type == EventType::kArchived) {
    return fmt::format("📦 {}: {} is no longer watched.", markup.Bold("Agent ARCHIVED"), id);
  }
  if (event.type == EventType::kAcknowledged) {
    return fmt::format("👀 {}: {}", markup.Bold("Agent ACKNOWLEDGED"), id);
  }
  if (event.type == EventType::kRecovered) {
    return fmt::format("✅ {}: {} is back after {}: {}.", markup.Bold("Agent RECOVERED"), id,
                       RoughDuration(std::max(event.at - notification.since, Duration{})),
                       kEndings[static_cast<size_t>(event.reason)]);
  }
  const bool crashloop = notification.evidence.reason == Reason::kCrashloop;
  return fmt::format("🔴 {}: {} {}.", markup.Bold(crashloop ? "Agent CRASHLOOPING" : "Agent DOWN"),
                     id, Complaint(notification.evidence, *notification.settings, markup));
}

// What stands between backticks is a command, and in code style.
std::string Hint(const Notification& notification, const Markup& markup, size_t max_bytes) {
  const Settings& settings = *notification.settings;
  const bool crashloop = notification.evidence.reason == Reason::kCrashloop;
  std::string_view built_in;
  if (notification.evidence.pod) built_in = crashloop ? kPodCrashloopHint : kPodHint;
  const std::string hint = crashloop && settings.crashloop_hint
                               ? *settings.crashloop_hint
                               : settings.hint.value_or(std::string(built_in));
  const std::string& id = notification.event.agent;
  const std::string cut = Shorten(hint, max_bytes);
  std::string text;
  bool code = false;
  for (const std::string_view part : Split(cut, '`')) {
    if (!std::exchange(code, !code)) {
      text += Replace(markup.Text(part), "{agent}", markup.Code(id));
    } else if (!part.empty()) {
      text += markup.Code(Replace(part, "{agent}", ShellWord(id)));
    }
  }
  return text;
}

std::string RunbookUrl(const Settings& settings, std::string_view agent) {
  return Replace(settings.runbook_url, "{agent}", PercentEncode(agent));
}

std::string MessageText(const Delivery& delivery, const MessageStyle& style) {
  const Markup markup(style.dialect);
  std::string siren;
  if (delivery.urgency >= Urgency::kLoud) {
    const bool emergency = delivery.urgency == Urgency::kEmergency;
    siren = fmt::format("🚨 {}{}{}\n", markup.Bold(emergency ? "EMERGENCY" : "Needs attention now"),
                        style.mention.empty() ? "" : " ", style.mention);
  }
  const size_t limit = style.max_bytes - siren.size();
  const Notification* sole = delivery.Sole();
  if (sole == nullptr) return siren + DigestText(delivery, markup, limit);
  if (!IsPage(sole->notice)) return Headline(*sole, markup);

  for (size_t room = limit;; room = room * 3 / 4) {
    const std::string text = Page(*sole, style, room);
    if (text.size() <= limit || room == 0) return siren + Shorten(text, limit);
  }
}

std::string MessageTitle(const Delivery& delivery) {
  if (delivery.Sole() == nullptr) return DigestTitle(delivery);
  const Notification& notification = *delivery.Sole();
  if (notification.notice == Notice::kTest) return "heartwatch test";
  std::string_view state = "RECOVERED";
  if (IsPage(notification.notice)) {
    state = notification.evidence.reason == Reason::kCrashloop ? "CRASHLOOPING" : "DOWN";
  }
  return fmt::format("Agent {}: {}", state, notification.event.agent);
}

}  // namespace heartwatch
