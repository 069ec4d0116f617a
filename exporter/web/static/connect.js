// How to make a job report to its check: its ping URL, and lines to copy.

import { agentPath, call } from "./api.js";
import { ask, succeeded } from "./dialog.js";
import { h } from "./dom.js";
import { relative } from "./format.js";
import { code, copyable, icon, panel } from "./parts.js";

/** @typedef {import("./types.js").Agent} Agent */

const START = "curl -fsS -m 10 -o /dev/null";
const FINISH = "curl -fsS -m 10 --retry 5 -o /dev/null";

/**
 * Its schedule as lines of a crontab, or none if cron cannot say it.
 * @param {Agent} agent
 */
function cronLines({ settings, schedule }) {
  if (settings.cron)
    return (schedule.expression ?? "").split("; ").map((line) => line.replace(/^CRON_TZ=\S+ /, ""));
  const [, number, unit] = settings.interval?.value.match(/^(\d+)([mhd])$/) ?? [];
  const step = number === "1" ? "*" : `*/${number}`;
  if (unit === "m") return [`${step} * * * *`];
  if (unit === "h") return [`0 ${step} * * *`];
  return unit === "d" && Number(number) <= 28 ? [`0 0 ${step} * *`] : [];
}

/** @param {Agent} agent @param {string} url */
function cronJob(agent, url) {
  const name =
    agent.agentId
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 52)
      .replace(/-$/, "") ?? "job";
  const { timezone } = agent.schedule;
  return `apiVersion: batch/v1
kind: CronJob
metadata: {name: "${name}"}
spec:
  schedule: "${cronLines(agent)[0] ?? "YOUR SCHEDULE"}"${timezone ? `\n  timeZone: ${timezone}` : ""}
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: job
              image: your-image
              env:
                - {name: PING_URL, value: ${JSON.stringify(url)}}
              command: [sh, -c]
              args:
                - |
                  ${START} "$PING_URL/start"
                  your-command; code=$?
                  ${FINISH} "$PING_URL/$code"
                  exit $code`;
}

/** @type {Record<string, (agent: Agent, url: string) => {note: string, text: string}>} */
const RECIPES = {
  curl: (_agent, url) => ({
    note: "Run it when the job has succeeded. Add /start or /fail to the URL to report those.",
    text: `${FINISH} "${url}"`,
  }),
  cron(agent, url) {
    // In a crontab, a bare % ends the command.
    const command = `your-command; ${FINISH} "${url}"/$?`.replaceAll("%", "\\%");
    const times = cronLines(agent).filter((line) => !line.startsWith("@every"));
    const { timezone } = agent.schedule;
    return times.length === 0
      ? { note: "Put the job's schedule in front of it.", text: command }
      : {
          note: timezone ? `The machine's time zone must be ${timezone}.` : "For crontab -e.",
          text: times.map((time) => `${time} ${command}`).join("\n"),
        };
  },
  systemd(_agent, url) {
    const escaped = url.replaceAll("%", "%%");
    return {
      note: "Add it to the job's service with systemctl edit.",
      text: `[Service]
ExecStartPre=-${START} "${escaped}/start"
ExecStopPost=-sh -c '${FINISH} "${escaped}/$\${EXIT_STATUS:-fail}"'`,
    };
  },
  Kubernetes: (agent, url) => ({
    note: "The image needs sh and curl. The URL is a credential, and is best kept in a Secret.",
    text: cronJob(agent, url),
  }),
};

let recipe = "curl";

/** The agents that were seen here before their first ping. Their panel stays where it was. */
const awaited = new Set();

/** @param {Agent} agent */
export function isBeingConnected({ agentId, lastHeartbeatAt }) {
  if (!lastHeartbeatAt) awaited.add(agentId);
  return awaited.has(agentId);
}

/** @type {import("./types.js").Handlers} */
export const CONNECT_HANDLERS = {
  recipe: ({ value }) => void (recipe = value),
  newKey: ({ value }) =>
    ask(
      {
        title: ["Replace the ping URL of ", code(value), "?"],
        content: [h("p.quiet", {}, "The present one stops working at once.")],
        verb: "Replace",
        dangerous: true,
      },
      () => call("POST", `${agentPath(value)}/key`).then(() => succeeded("It has a new ping URL.")),
    ),
};

/** @param {Agent} agent @param {string} now */
function arrival({ lastHeartbeatAt, condition }, now) {
  const heard = lastHeartbeatAt
    ? `A ping arrived ${relative(lastHeartbeatAt, now)}.`
    : condition === "running" && "Its first run has started.";
  return h(
    heard ? "p.warning.good" : "p.warning.info",
    { role: "status", "data-key": "arrival" },
    icon(heard ? "up" : "pulse"),
    heard || "Waiting for its first ping…",
  );
}

/** @param {Agent} agent @param {string} now */
export function connectPanel(agent, now) {
  const { agentId, pingUrl } = agent;
  if (!pingUrl) return null;
  const { note, text } = RECIPES[recipe](agent, pingUrl);
  const tabs = Object.keys(RECIPES).map((value) =>
    h(
      "button.chip",
      { "data-click": "recipe", value, "aria-pressed": String(value === recipe) },
      value,
    ),
  );
  return panel(
    "Ping URL",
    h(
      "div.stack.connect",
      {},
      isBeingConnected(agent) && arrival(agent, now),
      copyable(pingUrl, "ping URL"),
      h("div.segments", { role: "group", "aria-label": "Lines for" }, ...tabs),
      copyable(text, `lines for ${recipe}`),
      h(
        "p.note",
        {},
        `${note} `,
        h("button.link", { "data-click": "newKey", value: agentId }, "Replace the URL"),
      ),
    ),
  );
}
