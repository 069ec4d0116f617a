// Who was told what, and what is silenced.

import { h } from "./dom.js";
import { clock, plural, relative, secondsBetween, shortClock } from "./format.js";
import { FATES } from "./incident.js";
import { agentLink, ago, code, entries, entry, joined, panel, said } from "./parts.js";
import { named } from "./selection.js";

/** @typedef {import("./types.js").View} View */

const MOST_LISTED = 500;

/** @type {Record<string, string>} */
const NOTICES = {
  down: "Page",
  escalation: "Escalation",
  reminder: "Reminder",
  recovered: "All clear",
  paused: "Pause",
  archived: "Archiving",
  acknowledged: "Acknowledgement",
  "hand-over": "Hand-over",
  cancel: "End of the siren",
};

/** @param {View} view */
export function notificationsPanel({ notifications, overview, agent }) {
  // Behind a cause, its pages are on record as the cause's.
  const ofCause = (agent?.alert?.told ?? []).flatMap(({ receiver, state, at, about }) =>
    about
      ? entry(`cause ${receiver}`, FATES[state], {
          title: h("span", {}, said(receiver), `: ${state}`),
          note: h("span", {}, "Page about its cause, ", agentLink(about)),
          aside: at && ago(at, overview.now),
        })
      : [],
  );
  const items = notifications?.map((one) => {
    const fate = one.state === "queued" && one.attempts > 0 ? "retrying" : one.state;
    return entry(one.id, FATES[fate], {
      title: h("span", {}, said(one.receiver), `: ${fate}`),
      note: joined(
        NOTICES[one.notification],
        one.urgency !== "normal" && one.urgency,
        one.attempts > 1 && plural(one.attempts, "attempt"),
        one.answer,
      ),
      aside: ago(one.finishedAt ?? one.queuedAt, overview.now),
    });
  });
  const none = agent?.dependsOn.length
    ? "No message of its own is on record. A page about a cause is listed with that cause."
    : "No message about this agent is on record.";
  return panel("Who was told", entries(items && [...ofCause, ...items], none));
}

/** @param {import("./types.js").Silence} silence */
export const silenceSubject = ({ match, agents, agentCount }) =>
  match ? [code(match)] : named(agents, agentCount ?? 0);

/** @param {View} view @param {number} [unfolded] */
export function silencesPanel({ silences, overview: { now } }, unfolded) {
  const items = silences?.map((silence) => {
    const { id, match, agentCount, comment, createdBy, startsAt, endsAt } = silence;
    const planned = secondsBetween(now, startsAt) > 1;
    const many = plural(agentCount ?? 0, "agent");
    const lift = {
      "data-click": "lift",
      value: String(id),
      "aria-label": `Lift the silence of ${match ?? many}`,
    };
    return entry(
      id,
      planned ? { icon: "late", tone: "quiet" } : { icon: "silenced", tone: "info" },
      {
        title: h("span", {}, ...silenceSubject(silence)),
        note: h(
          "span",
          { title: clock(endsAt, now) },
          joined(
            planned
              ? `Planned for ${shortClock(startsAt, now)} until ${shortClock(endsAt, now)}`
              : `Ends ${relative(endsAt, now)}`,
            !silence.expectRuns && "no runs expected",
            createdBy,
            comment,
          ),
        ),
        aside: silence.mayLift && h("button.small", lift, "Lift"),
      },
    );
  });
  const newest = items?.slice(-MOST_LISTED).reverse();
  return newest?.length ? panel("Silences", entries(newest, "", unfolded)) : null;
}
