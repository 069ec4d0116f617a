#include "evaluator/notify/message.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/complaint.h"
#include "evaluator/notify/digest.h"

namespace heartwatch {
namespace {

constexpr std::string_view kPodHint =
    "The pod may be in CrashLoopBackOff. Check: `kubectl logs -l agent={agent} --tail=50`";
constexpr std::string_view kPodCrashloopHint =
    "The pod may be in CrashLoopBackOff. Check: "
    "`kubectl logs -l agent={agent} --previous --tail=50`";

constexpr std::string_view kCutOffHint =
    "The cause is probably on its side. Check the proxy or ingress, the network, DNS and tokens.";

// A recovery is not cut to fit, so its list of jobs is short enough for any service.
constexpr size_t kNamesInRecovery = 100;

// More would push the links off a phone's screen.
constexpr size_t kDescriptionBytes = 500;

// A hint gets pasted into a shell, and anyone can choose an id.
std::string ShellWord(const std::string& id) {
  const bool safe = std::ranges::all_of(id, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte > 127 || Contains(std::string_view("-_.:@"), byte);
  });
  return safe ? id : "'" + Replace(id, "'", "'\\''") + "'";
}

// The sentence about the jobs that missed a run behind a cause. Of a long list, it names the
// latest.
std::string MissedBehind(const MissedJobs& missed, const Markup& markup, size_t max_bytes) {
  if (missed.count == 0) return "";
  std::vector<std::string> names;
  size_t bytes = 0;
  for (const std::string& job : missed.latest) bytes += job.size();
  for (const std::string& job : missed.latest) {
    if (bytes <= max_bytes) names.push_back(markup.Code(job));
    bytes -= job.size();
  }
  const std::string count = markup.Bold(Counted(missed.count, "job"));
  if (names.empty()) return count + " behind it missed a run.";
  return fmt::format("{} behind it missed a run: {}{}.", count,
                     missed.count > std::ssize(names) ? "the latest are " : "", Join(names, ", "));
}

// What a recovery says of the runs that were missed or failed during the incident.
std::string Losses(const Evidence& evidence, const Markup& markup) {
  std::vector<std::string> counts;
  const auto& [missed, failed] = evidence.bad_runs;
  if (missed > 0) counts.push_back("missed " + markup.Bold(Counted(missed, "run")));
  if (failed > 0) counts.push_back("failed " + markup.Bold(Counted(failed, "run")));
  const std::string behind = MissedBehind(evidence.missed_behind, markup, kNamesInRecovery);
  return (counts.empty() ? "" : " It " + Join(counts, " and ") + ".") +
         (behind.empty() ? "" : " " + behind);
}

// What else this failure explains, or is explained by.
void AddCauses(const Notification& page, const Markup& markup, size_t room,
               std::vector<std::string>& sentences) {
  const Evidence& evidence = page.evidence;
  if (evidence.behind > 0 && evidence.reason != Reason::kCutOff) {
    sentences.push_back(fmt::format(
        "{} behind it, and silence from there is part of this incident.",
        markup.Bold(evidence.behind == 1 ? "1 agent is"
                                         : fmt::format("{} agents are", evidence.behind))));
  }
  if (!evidence.for_agent.empty() && !Contains(evidence.missed_behind.latest, evidence.for_agent)) {
    sentences.push_back(fmt::format("That includes {}.", markup.Code(evidence.for_agent)));
  }
  if (evidence.missed_behind.count > 0)
    sentences.push_back(MissedBehind(evidence.missed_behind, markup, room));
  if (page.cause == kUnnamedCause) {
    sentences.emplace_back("The cause is a shared one, and other agents may be silent for it too.");
  } else if (!page.cause.empty()) {
    sentences.push_back(
        fmt::format("This is part of the incident of {}.", markup.Code(page.cause)));
  } else if (!page.MissedBehind().empty()) {
    sentences.push_back(fmt::format("That was {}, and it has not run since.",
                                    DuringOutage(evidence.outlasted, markup)));
  } else if (!evidence.outlasted.empty()) {
    const bool named = evidence.outlasted != kUnnamedCause && evidence.outlasted != kSelfId;
    sentences.push_back(fmt::format("It has not come back with {}.",
                                    named ? markup.Code(evidence.outlasted) : "the others"));
  }
}

// Steps that are due together open the incident together, however long a silence has held them.
bool IsOpeningPage(const Notification& page) {
  const Escalation& steps = page.settings->escalation;
  return !page.introduced && steps && std::ranges::any_of(*steps, [&](const Step& step) {
    return step.after == steps->front().after && Contains(step.notify, page.receiver);
  });
}

// How the incident stands.
std::string Standing(const Notification& notification, const Markup& markup, size_t room) {
  const Duration open_for = notification.queued_at - notification.since;
  const std::string after = open_for < 1s ? "" : " after " + RoughDuration(open_for);
  std::vector<std::string> sentences;
  if (notification.event.type == EventType::kWorsened) {
    sentences.push_back(fmt::format("It has {}{}.", markup.Bold("got worse"), after));
  } else if (notification.handed_over) {
    sentences.push_back(fmt::format("{}{}, and nobody has acknowledged it.",
                                    markup.Bold("Handed over to you"), after));
  } else if (notification.notice == Notice::kEscalation) {
    if (!after.empty() && !IsOpeningPage(notification))
      sentences.push_back(fmt::format("Escalated{}.", after));
  } else if (notification.notice == Notice::kReminder) {
    sentences.push_back(fmt::format("Reminder: still down{}.", after));
  }
  AddCauses(notification, markup, room, sentences);
  if (notification.flapping && !notification.introduced) {
    sentences.push_back(fmt::format(
        "It is {}: this is its third time down. No more up and down messages until it has been "
        "steady for {}.",
        markup.Bold("flapping"), RoughDuration(notification.evidence.steady_for)));
  }
  if (notification.evidence.away > 0s) {
    sentences.push_back(
        fmt::format("That includes a gap of {} in which heartwatch was not listening.",
                    RoughDuration(notification.evidence.away)));
  }
  return Join(sentences, " ");
}

// What a page calls the trouble.
std::string_view Trouble(const Notification& page) {
  if (page.evidence.reason == Reason::kCutOff) return "CUT OFF";
  if (page.evidence.IsMissedRun()) return kRunMissed;
  return page.evidence.reason == Reason::kCrashloop ? "Agent CRASHLOOPING" : "Agent DOWN";
}

// The hint that needs no configuration, where it can explain the reason.
std::string_view BuiltInHint(const Evidence& evidence) {
  if (!evidence.pod) return "";
  if (evidence.reason == Reason::kCrashloop) return kPodCrashloopHint;
  const bool missing =
      evidence.reason == Reason::kHeartbeatStale || evidence.reason == Reason::kTooFewInstances;
  // What others depend on is more likely a host or a gateway.
  return missing && evidence.behind == 0 ? kPodHint : "";
}

// Each piece of free text is cut to `room` before it is marked up, so the markup stays whole.
std::string Page(const Notification& page, const MessageStyle& style, size_t room) {
  const Markup markup(style.dialect);
  const Evidence& evidence = page.evidence;
  std::vector<std::string> lines{Headline(page, markup, std::min(room, kNameBytes)),
                                 Standing(page, markup, room)};
  if (const std::string message = Shorten(evidence.message, room); !message.empty()) {
    lines.push_back(markup.Quote(message));
  }
  if (const std::string_view output = Trim(Tail(evidence.output, room)); !output.empty()) {
    lines.push_back(markup.Block(output));
  }
  lines.push_back(Description(page, markup, std::min(room, kDescriptionBytes)));
  lines.push_back(Hint(page, markup, room));
  const std::string runbook = RunbookUrl(page);
  if (room > 0 && !runbook.empty()) lines.push_back(markup.Link("Runbook", runbook));
  if (!style.ack_link.empty()) lines.push_back(markup.Link("Acknowledge", style.ack_link));
  std::erase(lines, "");
  return Join(lines, "\n");
}

std::string Words(const Delivery& delivery, const MessageStyle& style, size_t max_bytes) {
  const Markup markup(style.dialect);
  std::string siren;
  if (delivery.urgency >= Urgency::kLoud) {
    const bool emergency = delivery.urgency == Urgency::kEmergency;
    siren = fmt::format("🚨 {}{}{}\n", markup.Bold(emergency ? "EMERGENCY" : "Needs attention now"),
                        style.mention.empty() ? "" : " ", style.mention);
  }
  const size_t limit = max_bytes - siren.size();
  const std::optional<Notification> sole = delivery.Sole();
  if (!sole) return siren + DigestText(delivery, markup, limit);
  if (!IsPage(sole->notice)) return Headline(*sole, markup);

  for (size_t room = limit;; room = room * 3 / 4) {
    const std::string text = Page(*sole, style, room);
    if (text.size() <= limit || room == 0) return siren + Shorten(text, limit);
  }
}

}  // namespace

std::string Headline(const Notification& notification, const Markup& markup, size_t name_bytes) {
  const Event& event = notification.event;
  const std::string id = markup.Code(event.agent);
  if (notification.notice == Notice::kTest) {
    return fmt::format(
        "🔔 {}: this receiver works. {}", markup.Bold("heartwatch test"),
        notification.quiet ? "This is its regular test, and needs no action." : "Nothing is down.");
  }
  if (notification.notice == Notice::kHeld) {
    const std::string held = notification.silenced ? "silenced" : "acknowledged";
    return fmt::format("🤝 {}: {} {}. It is {}{}, so there is nothing to do now.",
                       markup.Bold("Agent HANDED OVER"), id,
                       Complaint(notification.evidence, *notification.settings, markup), held,
                       event.by.empty() ? "" : " by " + markup.Code(event.by));
  }
  if (event.type == EventType::kArchived) {
    return fmt::format("📦 {}: {} is no longer watched.", markup.Bold("Agent ARCHIVED"), id);
  }
  if (event.type == EventType::kPaused) {
    return fmt::format("⏸️ {}: {}{}. Nothing is expected of it.", markup.Bold("Agent PAUSED"),
                       id, event.by.empty() ? "" : ", by " + markup.Code(event.by));
  }
  if (event.type == EventType::kAcknowledged) {
    return fmt::format("👀 {}: {}{}{}.", markup.Bold("Agent ACKNOWLEDGED"), id,
                       event.by.empty() ? "" : ", by " + markup.Code(event.by),
                       event.detail.empty() ? "" : ", " + markup.Text(event.detail));
  }
  if (event.type == EventType::kRecovered && event.detail == kRecoveredBySettings) {
    return fmt::format("✅ {}: {} no longer counts as down, {}.", markup.Bold("Agent CLEARED"), id,
                       kRecoveredBySettings);
  }
  if (event.type == EventType::kRecovered) {
    const bool ran_again = notification.evidence.job && event.reason == Reason::kHeartbeatStale;
    return fmt::format("✅ {}: {} is back after {}: {}.{}", markup.Bold("Agent RECOVERED"), id,
                       RoughDuration(std::max(event.at - notification.since, Duration{})),
                       ran_again ? "it has run again" : Ending(event.reason),
                       Losses(notification.evidence, markup));
  }
  const std::string history =
      WhatHistorySays(notification.evidence, *notification.settings, markup);
  const std::string& own = notification.settings->name;
  const std::string name = own == event.agent ? "" : Shorten(own, name_bytes);
  return fmt::format("🔴 {}: {}{} {}.{}{}", markup.Bold(Trouble(notification)), id,
                     name.empty() ? "" : " (" + markup.Words(name) + ")",
                     Complaint(notification.evidence, *notification.settings, markup),
                     history.empty() ? "" : " ", history);
}

std::string Description(const Notification& notification, const Markup& markup, size_t max_bytes) {
  const std::string text = Shorten(notification.settings->description, max_bytes);
  return text.empty() ? "" : markup.Words(text);
}

// What stands between backticks is a command, and in code style.
std::string Hint(const Notification& notification, const Markup& markup, size_t max_bytes) {
  if (notification.evidence.reason == Reason::kCutOff)
    return markup.Text(Shorten(kCutOffHint, max_bytes));
  const Settings& settings = *notification.settings;
  const bool crashloop = notification.evidence.reason == Reason::kCrashloop;
  const std::string hint =
      crashloop && settings.crashloop_hint
          ? *settings.crashloop_hint
          : settings.hint.value_or(std::string(BuiltInHint(notification.evidence)));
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
  // The address of a long id can crowd out the news. The front page is the next best thing.
  const std::string& link = style.status_link;
  for (const std::string& url : {link, link.substr(0, link.find('#'))}) {
    const std::string line = "\n" + markup.Link("Status", url);
    if (url.empty() || line.size() > style.max_bytes / 2) continue;
    return Words(delivery, style, style.max_bytes - line.size()) + line;
  }
  return Words(delivery, style, style.max_bytes);
}

std::string MessageTitle(const Delivery& delivery) {
  const std::optional<Notification> sole = delivery.Sole();
  if (!sole) return DigestTitle(delivery);
  const Notification& notification = *sole;
  if (notification.notice == Notice::kTest) return "heartwatch test";
  if (notification.notice == Notice::kAcknowledged)
    return "Agent ACKNOWLEDGED: " + notification.event.agent;
  const Event& event = notification.event;
  if (notification.notice == Notice::kHeld) return "Agent HANDED OVER: " + event.agent;
  if (IsPage(notification.notice)) return fmt::format("{}: {}", Trouble(notification), event.agent);
  if (event.type == EventType::kPaused) return "Agent PAUSED: " + event.agent;
  if (event.type == EventType::kArchived) return "Agent ARCHIVED: " + event.agent;
  return (event.detail == kRecoveredBySettings ? "Agent CLEARED: " : "Agent RECOVERED: ") +
         event.agent;
}

}  // namespace heartwatch
