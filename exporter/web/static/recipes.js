// The lines that make a job or a service report to its check. Each works as it is pasted.

/** @typedef {import("./types.js").Agent} Agent */
/** @typedef {(agent: Agent, url: string) => {note: string, text: string}} Recipe */

const START = "curl -fsS -m 10 -o /dev/null";
const FINISH = "curl -fsS -m 10 --retry 5 -o /dev/null";

/** Kubernetes adds 11 characters to it to name a Job. */
const LONGEST_NAME = 52;

/** @param {string} text */
const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {string} text One argument of an Exec line, in which systemd expands % and $. */
const unitWord = (text) => `"${text.replace(/["\\]/g, "\\$&").replace(/[%$]/g, "$&$&")}"`;

/** @param {Agent} agent @returns {number} Zero unless it has a fixed one. */
function intervalOf({ settings, schedule }) {
  /** @type {Record<string, number>} */
  const units = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
  const text = schedule.expression ? "" : (settings.interval?.value ?? "");
  const parts = [...text.matchAll(/(\d+)(ms|[smhdw])/g)];
  return parts.reduce((sum, [, number, unit]) => sum + Number(number) * units[unit], 0);
}

/** @param {Agent} agent @param {string} runner */
const whyNoSchedule = (agent, runner) =>
  agent.schedule.expression || intervalOf(agent)
    ? `${runner} cannot start a job exactly ${agent.schedule.words}. `
    : "";

/** @type {Recipe} */
const curl = (_agent, url) => ({
  note: "Run it when the job has succeeded. Add /start or /fail to the URL to report those.",
  text: `${FINISH} ${shellWord(url)}`,
});

/** @type {Recipe} */
function cron(agent, url) {
  const steps = [
    `${START} ${shellWord(`${url}/start`)}`,
    "your-command",
    `${FINISH} ${shellWord(url)}/$?`,
  ];
  // In a crontab, a bare % ends the command.
  const command = steps.join("; ").replaceAll("%", "\\%");
  const lines = agent.cronLines.debian;
  if (lines.length === 0) {
    const note = `${whyNoSchedule(agent, "cron")}Put the job's own schedule in front of it.`;
    return { note, text: command };
  }
  const [{ timezone }] = lines;
  const notes = [
    "For crontab -e.",
    timezone && `The machine's time zone must be ${timezone}.`,
    intervalOf(agent) > 3600 && "Where the clocks change, give it a grace of over an hour.",
  ];
  return {
    note: notes.filter(Boolean).join(" "),
    text: lines.map(({ expression }) => `${expression} ${command}`).join("\n"),
  };
}

/** @type {Recipe} */
function timer(_agent, url) {
  // A job that timed out may still exit with 0.
  const finish = [
    "code=${EXIT_STATUS:-fail}",
    "[ $SERVICE_RESULT = success ] || [ $code != 0 ] || code=fail",
    `${FINISH} ${shellWord(url)}/$code`,
  ];
  return {
    note: "For a job that ends. Add it to the timer's service with systemctl edit.",
    text: `[Service]
ExecStartPre=-${START} ${unitWord(`${url}/start`)}
ExecStopPost=-/bin/sh -c ${unitWord(finish.join("; "))}`,
  };
}

/**
 * A ping would make each beat a run, so it sends heartbeats with the same key.
 * @type {Recipe}
 */
function service(agent, url) {
  const at = url.lastIndexOf("/ping/");
  const key = decodeURIComponent(url.slice(at + "/ping/".length));
  const interval = intervalOf(agent);
  const pause = Math.min(Math.ceil(interval / 2) || Infinity, 60);
  const packet = shellWord(`{"agent_id":${JSON.stringify(agent.agentId)},"boot_id":"`);
  const beat = [
    `${START} -H ${shellWord(`Authorization: Bearer ${key}`)}`,
    `-d ${packet}$INVOCATION_ID'"}'`,
    shellWord(`${url.slice(0, at)}/api/heartbeats`),
  ];
  const loop = `while kill -0 $MAINPID; do ${beat.join(" ")}; sleep ${pause}; done &`;
  return {
    note:
      `For a service that keeps running: it beats every ${pause}s while the main process lives. ` +
      "Add it with systemctl edit, and restart the service." +
      (interval ? "" : " Give the check an interval, such as 5m."),
    text: `[Service]\nExecStartPost=-/bin/sh -c ${unitWord(loop)}`,
  };
}

/** @param {string} url */
const container = (url) => `env:
  - {name: PING_URL, value: ${JSON.stringify(url)}}
command: [sh, -c]
args:
  - |
    ${START} "$PING_URL/start"
    your-command; code=$?
    ${FINISH} "$PING_URL/$code"
    exit $code`;

/** @param {string} id @param {string} suffix */
function objectName(id, suffix) {
  const words = id.toLowerCase().match(/[a-z0-9]+/g) ?? ["job"];
  const name = words.join("-").slice(0, LONGEST_NAME - suffix.length);
  return name.replace(/-$/, "") + suffix;
}

/**
 * A CronJob has one expression, so each gets its own. In UTC, an interval has no clock changes.
 * @type {Recipe}
 */
function kubernetes(agent, url) {
  const needs = "The image needs sh and curl. The URL is a credential, and is best kept in a Secret.";
  const lines = agent.cronLines.kubernetes;
  if (lines.length === 0) {
    const note = `${whyNoSchedule(agent, "Kubernetes")}Add it to your CronJob's container. ${needs}`;
    return { note, text: container(url) };
  }
  const jobs = lines.map(
    ({ expression, timezone }, i) => `apiVersion: batch/v1
kind: CronJob
metadata: {name: "${objectName(agent.agentId, lines.length > 1 ? `-${i + 1}` : "")}"}
spec:
  schedule: "${expression}"
  timeZone: ${timezone ?? "UTC"}
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: job
              image: your-image
${container(url).replace(/^/gm, " ".repeat(14))}`,
  );
  return { note: needs, text: jobs.join("\n---\n") };
}

/**
 * Those that suit a check, by name. What has set times is no service.
 * @param {Agent} agent @returns {Record<string, Recipe>}
 */
export const recipesFor = ({ schedule }) => ({
  curl,
  cron,
  "systemd timer": timer,
  ...(schedule.expression ? {} : { "systemd service": service }),
  Kubernetes: kubernetes,
});

/**
 * For an empty fleet. A tenant may report only for its own ids.
 * @param {import("./types.js").Overview} overview @param {URL} base
 */
export function firstHeartbeat({ tokensRequired, wholeFleet, tenants }, base) {
  const id = `${wholeFleet ? "" : `${tenants[0]}::`}my-first-agent`;
  return [
    `curl ${shellWord(String(new URL("api/heartbeats", base)))}`,
    ...(tokensRequired ? ['-H "Authorization: Bearer $HEARTWATCH_TOKEN"'] : []),
    `-d ${shellWord(`{"agent_id": ${JSON.stringify(id)}}`)}`,
  ].join(" \\\n  ");
}
