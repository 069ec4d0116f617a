#include <fmt/core.h>

#include "evaluator/base/url.h"
#include "exporter/api/handlers.h"
#include "exporter/api/link_operations.h"
#include "exporter/api/page.h"

namespace heartwatch {
namespace {

constexpr std::string_view kAckButton =
    "<p>Acknowledging holds the later steps and reminders of this incident.</p>"
    R"(<form method="post"><button class="primary">Acknowledge</button></form>)";

// What the page says: the heading goes on from the agent's id.
struct Standing {
  std::string_view tone;
  std::string_view heading;
  std::string text;
  bool open = false;  // The link can still acknowledge.
};

std::string WhoHasIt(const operations::LinkedAgent& agent) {
  if (!agent.acknowledged) return "";
  std::string text = "Acknowledged";
  if (const std::optional<Event>& event = agent.acknowledgement) {
    text += fmt::format(" {} ago {}", RoughDuration(agent.acknowledged_for),
                        event->by.empty() ? event->detail : "by " + event->by);
  }
  return text + ". Later steps and reminders are on hold.";
}

Standing StandingOf(const operations::LinkedAgent& agent) {
  if (!agent.watched) return {"quiet", "has been archived", "There is nothing to do."};
  if (agent.paused) return {"quiet", "is paused", "There is nothing to do."};
  const std::string who = WhoHasIt(agent);
  if (!agent.down_for) {
    return {"good", "has recovered",
            agent.same_incident
                ? "It has been flapping, so its incident stays open for a while. " + who
                : "There is nothing to do.",
            agent.same_incident && !agent.acknowledged};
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

Response AckPage(int status, const std::string& agent, const Standing& standing) {
  return AckPage(
      status,
      fmt::format(R"(<h1><code>{0}</code> <span class="{1}">{2}</span></h1><p>{3}</p>{4})"
                  R"(<a href="../../#agent={5}">Open it on the status page</a>)",
                  EscapeHtml(agent), standing.tone, standing.heading, EscapeHtml(standing.text),
                  standing.open ? kAckButton : "", PercentEncode(agent)));
}

}  // namespace

// Link previews fetch whatever they see, so only a POST acknowledges.
Answer FollowAckLink(Call& call) {
  const std::vector<std::string>& path = call.request.path();
  const std::optional<operations::LinkedAgent> agent = operations::FollowLink(
      call, ParseInteger(path[1]).value_or(0), path[2], call.request.method() == "POST");
  if (!agent) {
    return AckPage(404, "<h1>Nothing to do</h1><p>This link is too old, or is not whole.</p>");
  }
  return AckPage(agent->status.ok() ? 200 : HttpStatusOf(agent->status), agent->id,
                 StandingOf(*agent));
}

}  // namespace heartwatch
