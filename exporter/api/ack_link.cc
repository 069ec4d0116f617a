#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/base/url.h"
#include "evaluator/incidents/outlook.h"
#include "evaluator/notify/links.h"
#include "evaluator/store/history.h"
#include "exporter/api/handlers.h"
#include "exporter/api/page.h"
#include "exporter/web/assets.h"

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

std::string EscapeHtml(std::string_view text) {
  return Replace(Replace(Replace(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string WhoHasIt(const Incident& incident, const Core& core, Time now) {
  std::string text = "Acknowledged";
  if (const std::optional<Event>& event = incident.acknowledgement) {
    text += fmt::format(" {} ago {}", RoughDuration(core.clock().ToWall(now) - event->at),
                        event->by.empty() ? event->detail : "by " + event->by);
  }
  return text + ". Later steps and reminders are on hold.";
}

Standing StandingOf(const std::string& id, int64_t linked, const Core& core, Time now) {
  const Agent* agent = core.fleet().Find(id);
  if (agent == nullptr) return {"quiet", "has been archived", "There is nothing to do."};
  if (agent->paused_at) return {"quiet", "is paused", "There is nothing to do."};
  const Incident* incident = core.incidents().OfAgent(id);
  const bool same = incident != nullptr && incident->id() == linked;
  const Incident* taken =
      incident != nullptr ? AcknowledgedOne(*incident, core.incidents(), now) : nullptr;
  const std::string who = taken != nullptr ? WhoHasIt(*taken, core, now) : "";
  const bool open = same && taken == nullptr;
  if (!agent->IsDown()) {
    return {"good", "has recovered",
            same ? "It has been flapping, so its incident stays open for a while. " + who
                 : "There is nothing to do.",
            open};
  }
  const std::string since =
      fmt::format("Down for {}. ",
                  RoughDuration(core.clock().ToWall(now) - DownSince(*incident, core.clock())));
  if (!same)
    return {"bad", "is down again", since + "This link is for an earlier incident. " + who};
  return taken != nullptr ? Standing{"info", "is acknowledged", since + who}
                          : Standing{"bad", "is down", since, true};
}

Response AckPage(int status, const std::string& content) {
  return Page(status, kHtmlType, Replace(FindAsset("ack.html")->content, "{content}", content));
}

Response AckPage(int status, const std::string& agent, const Standing& standing) {
  return AckPage(
      status,
      fmt::format(R"(<h1><code>{0}</code> <span class="{1}">{2}</span></h1><p>{3}</p>{4})"
                  R"(<a href="../../#agent={5}">Open it on the status page</a>)",
                  EscapeHtml(agent), standing.tone, standing.heading, EscapeHtml(standing.text),
                  standing.open ? kAckButton : "", PercentEncode(agent)));
}

// The agent and the time of the AGENT_DOWN that opened an incident, even one that is over.
std::optional<std::pair<std::string, Time>> OpeningOf(const Call& call, int64_t id) {
  std::optional<std::pair<std::string, Time>> opening;
  bool over = false;
  call.backend.engine.With([&](const Core& core, Time) {
    const Incident* incident = core.incidents().WithId(id);
    if (incident != nullptr) opening = {incident->agent(), incident->opened.at};
    over = incident == nullptr && id > 0 && id <= core.journal().last_id();
  });
  if (!over) return opening;
  HistoryQuery query;
  query.after = id - 1;
  query.limit = 1;
  const auto page = ReadEvents(call.backend.store_address, query);
  if (!page.ok() || page->items.empty()) return std::nullopt;
  const Json event = Json::parse(page->items.front(), nullptr, /*allow_exceptions=*/false);
  const std::optional<Timestamp> at =
      event.is_object() ? ParseTimestamp(event.value("at", "")) : std::nullopt;
  if (at) opening = {event.value("agentId", ""), at->time};
  return opening;
}

}  // namespace

// Link previews fetch whatever they see, so only a POST acknowledges.
Answer FollowAckLink(Call& call) {
  const std::vector<std::string>& path = call.request.path();
  const int64_t id = ParseInteger(path[1]).value_or(0);
  const auto opening = OpeningOf(call, id);
  const Links links{"", call.backend.signing_key};
  if (!opening || !EqualInConstantTime(path[2], links.Signature(id, opening->second))) {
    return AckPage(404, "<h1>Nothing to do</h1><p>This link is too old, or is not whole.</p>");
  }
  const std::string& agent = opening->first;
  const bool post = call.request.method() == "POST";
  Standing standing;
  const auto follow = [&](Core& core, Time now) {
    const bool open = core.incidents().WithId(id) != nullptr;
    if (open && post) core.Acknowledge(agent, "by link", "", now).IgnoreError();
    standing = StandingOf(agent, id, core, now);
    return open ? absl::OkStatus() : absl::NotFoundError("the incident is over");
  };
  const absl::Status status = post ? call.Commit(follow) : call.backend.engine.With(follow);
  return AckPage(status.ok() ? 200 : HttpStatusOf(status), agent, standing);
}

}  // namespace heartwatch
