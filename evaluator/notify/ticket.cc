#include "evaluator/notify/ticket.h"

#include <fmt/core.h>

#include "evaluator/notify/message.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxLogBytes = 15'000;  // Markup's escaping can triple it.
constexpr size_t kMaxListBytes = 60'000;

constexpr std::string_view kActions =
    "### Suggested Actions\n\n"
    "- [ ] Check recent deployments\n"
    "- [ ] Check the outside services that it depends on\n"
    "- [ ] Check its configuration\n"
    "- [ ] Restart it manually, once the cause is known\n";

std::string LastKnownGood(const Evidence& evidence) {
  if (evidence.last_success) return FormatTime(*evidence.last_success);
  if (!evidence.last_heartbeat) return "never seen";
  return "no success reported; last heartbeat " + FormatTime(*evidence.last_heartbeat);
}

// On GitHub, only code style keeps `@name` and `#123` from reaching anyone.
std::string Single(const Notification& page, const Markup& markup) {
  const Evidence& evidence = page.evidence;
  std::vector<std::string> sources{page.logs, evidence.output, evidence.message};
  std::erase_if(sources, [](const std::string& text) { return Trim(text).empty(); });
  const std::string logs = Join(sources, "\n\n");
  const std::string description = Description(page, markup);
  std::string body = fmt::format(
      "{}{}\n\n- **Agent:** {}\n- **Failure Time:** {}\n- **Last Known Good:** {}\n"
      "- **Consecutive Failures:** {}\n\n### Recent Logs\n\n{}\n\n{}",
      Headline(page, markup), description.empty() ? "" : "\n\n" + description,
      markup.Code(page.event.agent), FormatTime(page.since), LastKnownGood(evidence),
      evidence.failures, logs.empty() ? "None." : markup.Block(Trim(Tail(logs, kMaxLogBytes))),
      kActions);
  const std::string runbook = RunbookUrl(page);
  if (!runbook.empty()) body += "\n" + markup.Link("Runbook", runbook) + "\n";
  return body;
}

std::string List(const Delivery& delivery, const Markup& markup) {
  std::string body;
  for (size_t listed = 0; listed < delivery.members.size(); ++listed) {
    if (body.size() > kMaxListBytes) {
      return fmt::format("{}- … and {} more\n", body, delivery.members.size() - listed);
    }
    const Notification member = *delivery.members[listed];
    body += fmt::format("- {} {}\n", FormatTime(member.event.at), Headline(member, markup));
  }
  return body;
}

}  // namespace

std::string TicketBody(const Delivery& delivery, const Links& links) {
  const Markup markup(Dialect::kMarkdown);
  const bool opens = IsPage(delivery.first().notice);
  const bool single = opens && delivery.members.size() == 1;
  std::string body = single ? Single(delivery.first(), markup) : List(delivery, markup);
  if (opens && !single) body += fmt::format("\n{}", kActions);
  const std::string status = links.StatusPage(delivery);
  return status.empty() ? body : fmt::format("{}\n{}\n", body, markup.Link("Status", status));
}

}  // namespace heartwatch
