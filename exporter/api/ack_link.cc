#include <fmt/core.h>

#include "evaluator/base/url.h"
#include "exporter/api/handlers.h"
#include "exporter/api/link_operations.h"
#include "exporter/api/page.h"

namespace heartwatch {
namespace {

using operations::LinkedAgent;
using operations::LinkOrder;

// What the page says: the heading goes on from the agent's id.
struct Standing {
  std::string_view tone;
  std::string_view heading;
  std::string text;
  bool open = false;  // The link can still acknowledge.
};

std::string WhoHasIt(const LinkedAgent& agent) {
  if (!agent.acknowledged) return "";
  std::string text = "Acknowledged";
  if (const std::optional<Event>& event = agent.acknowledgement) {
    text += fmt::format(" {} ago {}", RoughDuration(agent.acknowledged_for),
                        event->by.empty() ? event->detail : "by " + event->by);
  }
  return text + ". Later steps and reminders are on hold.";
}

std::string_view HowItEnded(const LinkedAgent& agent) {
  if (agent.ended_by == EventType::kPaused) return "It was paused and then resumed. ";
  if (agent.ended_by == EventType::kArchived) return "It was archived, and is watched again. ";
  return agent.by_settings ? "Its settings were changed. " : "";
}

Standing StandingOf(const LinkedAgent& agent) {
  if (!agent.watched) return {"quiet", "has been archived", "There is nothing to do."};
  if (agent.paused) return {"quiet", "is paused", "There is nothing to do."};
  const std::string who = WhoHasIt(agent);
  if (!agent.down_for) {
    if (agent.same_incident) {
      return {"good", "has recovered",
              "It has been flapping, so its incident stays open for a while. " + who,
              !agent.acknowledged};
    }
    if (agent.ended_by == EventType::kRecovered && !agent.by_settings)
      return {"good", "has recovered", "There is nothing to do."};
    return {"quiet", "is no longer down",
            fmt::format("{}The fault may still be there.", HowItEnded(agent))};
  }
  const std::string since = fmt::format("Down for {}. ", RoughDuration(*agent.down_for));
  if (!agent.same_incident)
    return {"bad", "is down again", since + "This link is for an earlier incident. " + who};
  return agent.acknowledged ? Standing{"info", "is acknowledged", since + who}
                            : Standing{"bad", "is down", since, true};
}

Response AckPage(int status, const std::string& content) {
  return NotePage(status, "../../", content);
}

// Each button carries the time of what the page shows.
std::string AckContent(const LinkedAgent& agent) {
  const Standing standing = StandingOf(agent);
  const std::string as_of = PercentEncode(FormatTime(agent.changed_at));
  std::string html = fmt::format(R"(<h1><code>{}</code> <span class="{}">{}</span></h1>)",
                                 EscapeHtml(agent.id), standing.tone, standing.heading);
  if (ErrorCodeOf(agent.status) == ErrorCode::kChanged)
    html += R"(<p class="warning warn">Nothing was done: it has changed since you looked.</p>)";
  if (!agent.why.empty()) html += fmt::format(R"(<p class="why">{}.</p>)", EscapeHtml(agent.why));
  if (!agent.message.empty()) html += fmt::format("<pre>{}</pre>", EscapeHtml(agent.message));
  html += fmt::format("<p>{}</p>", EscapeHtml(standing.text));
  if (standing.open) {
    html += fmt::format(
        "<p>Acknowledging holds the later steps and reminders of this incident.</p>"
        R"(<form method="post" action="?asOf={}"><button class="primary">Acknowledge</button></form>)",
        as_of);
  }
  if (agent.may_undo) {
    html += fmt::format(
        R"(<form method="post" action="?asOf={}&amp;undo=true"><button>Undo</button></form>)",
        as_of);
  }
  return html + fmt::format(R"(<a href="../../#agent={}">Open it on the status page</a>)",
                            PercentEncode(agent.id));
}

}  // namespace

// Link previews fetch whatever they see, so only a POST acknowledges.
Answer FollowAckLink(Call& call) {
  const bool posted = call.request.method() == "POST";
  const std::vector<std::string>& path = call.request.path();
  const absl::StatusOr<Time> as_of = call.AsOf();
  LinkOrder order{LinkOrder::To::kLook, as_of.value_or(kAtOnce)};
  if (posted)
    order.to = call.request.Query("undo") ? LinkOrder::To::kUndo : LinkOrder::To::kAcknowledge;
  const std::optional<LinkedAgent> agent =
      operations::FollowLink(call, ParseInteger(path[1]).value_or(0), path[2], order);
  Response page =
      agent ? AckPage(agent->status.ok() ? 200 : HttpStatusOf(agent->status), AckContent(*agent))
            : AckPage(404, "<h1>Nothing to do</h1><p>This link is too old, or is not whole.</p>");
  // ntfy's web app posts from its own site, and must see how that went. The link is the secret.
  if (posted) page.headers += "Access-Control-Allow-Origin: *\r\n";
  // A browser would post again on a reload. A phone's own button sends no time, and wants a 200.
  if (agent && agent->status.ok() && posted && order.as_of != kNever) {
    page.status = 303;
    page.headers += fmt::format("Location: {}\r\n", path[2]);
  }
  return page;
}

}  // namespace heartwatch
