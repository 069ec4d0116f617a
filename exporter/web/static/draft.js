// A check as its form holds it: text by field. It is kept in the tab's storage until it is saved.

/** @typedef {Record<string, string>} Draft */
/** @typedef {Record<string, unknown>} Declaration */
/** @typedef {import("./types.js").Routing["formFields"]} Fields */

/**
 * How a field holds a setting. `read` gives undefined for a value that it could not give back.
 * @typedef {{read: (value: any) => string | undefined, write: (text: string) => unknown}} Form
 */

/** The ways to say when it is expected. The form has one of them at a time. */
export const TIMINGS = {
  auto: "Learn it",
  interval: "Interval",
  cron: "Cron",
  on_calendar: "systemd timer",
};

/**
 * Whether that way takes an expression, which has a zone and a preview.
 * @param {string} timing
 */
export const hasExpression = (timing) => timing === "cron" || timing === "on_calendar";

/** The `escalation` field's value for one step, of the receivers in `notify`. No name is spaced so. */
export const CHOSEN = " chosen";

/** @param {string} text */
export const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** @param {unknown} value @returns {value is string} */
const isLine = (value) => typeof value === "string" && value !== "" && !value.includes("\n");

/** @type {Form} */
const TEXT = {
  read: (value) => (isLine(value) || typeof value === "number" ? String(value) : undefined),
  write: (text) => text,
};
/** @type {Form} */
const PROSE = { ...TEXT, read: (value) => (typeof value === "string" && value) || undefined };
/** @type {Form} */
const TICK = { read: (value) => (value === true ? "on" : undefined), write: () => true };
/** @type {Form} */
const LINES = {
  read: (value) => ([value].flat().every(isLine) && [value].flat().join("\n")) || undefined,
  write: (text) => (text.includes("\n") ? linesOf(text) : text),
};
/** @type {Form} */
const PAIRS = {
  read: (value) => LINES.read(Object.entries(value).map(([name, text]) => `${name}=${text}`)),
  write: (text) =>
    Object.fromEntries(
      linesOf(text).map((line) => {
        const [name, ...rest] = line.split("=");
        if (rest.length === 0) throw new SyntaxError("labels: expected name=value on each line");
        return [name.trim(), rest.join("=").trim()];
      }),
    ),
};

/** @type {Record<string, Form>} By the names in the server's `formFields`. */
const FORMS = { text: TEXT, prose: PROSE, tick: TICK, lines: LINES, pairs: PAIRS };

/** @param {any} steps @returns {string | undefined} Its receivers, if that is all that it says. */
const soleStepOf = (steps) =>
  Array.isArray(steps) && steps.length === 1 && Object.keys(steps[0]).join() === "notify"
    ? LINES.read(steps[0].notify)
    : undefined;

/**
 * What no field can hold goes into `other`, as JSON, so that editing loses no setting.
 * @param {Declaration} declaration @param {Fields} fields @returns {Draft}
 */
export function draftOf(declaration, fields) {
  /** @type {Draft} */
  const draft = { timing: Object.keys(TIMINGS).find((key) => key in declaration) ?? "interval" };
  /** @type {Declaration} */
  const other = {};
  for (const [key, value] of Object.entries(declaration)) {
    if (key === "interval" && value === "auto") {
      draft.timing = "auto";
      continue;
    }
    const text = FORMS[fields[key]]?.read(value);
    const notify = key === "escalation" && soleStepOf(value);
    if (notify) Object.assign(draft, { escalation: CHOSEN, notify });
    else if (text === undefined) other[key] = value;
    else draft[key] = text;
  }
  if (Object.keys(other).length > 0) draft.other = JSON.stringify(other, null, 2);
  return draft;
}

/**
 * It remembers what it began from, so that saving it cannot undo a later change unseen.
 * @param {Draft} draft @param {string} etag @returns {Draft}
 */
export const basedOn = (draft, etag) => ({ ...draft, etag, base: JSON.stringify(draft) });

/** @param {Draft} draft @returns {string[]} The fields that differ from what `base` began with. */
export const changedFields = (draft, { base } = draft) => {
  const before = JSON.parse(base ?? "{}");
  return Object.keys({ ...before, ...draft }).filter(
    (name) => !["etag", "base"].includes(name) && (draft[name] ?? "") !== (before[name] ?? ""),
  );
};

/** @param {Draft} mine @param {Draft} theirs @returns {Draft} */
export const rebased = (mine, theirs) => ({
  ...theirs,
  ...Object.fromEntries(changedFields(mine).map((name) => [name, mine[name] ?? ""])),
});

/** @param {string} text @returns {Declaration} */
function readOther(text) {
  try {
    const other = JSON.parse(text.trim() || "{}");
    if (other?.constructor === Object) return other;
  } catch {}
  throw new SyntaxError('other: expected a JSON object, such as {"max_failed_runs": 2}');
}

/**
 * Throws a SyntaxError that starts with its field, as the server's refusals do.
 * @param {Draft} draft @param {Fields} fields @returns {Declaration}
 */
export function declarationOf(draft, fields) {
  const declaration = readOther(draft.other ?? "");
  for (const [key, form] of Object.entries(fields)) {
    const hidden =
      key in TIMINGS ? key !== draft.timing : key === "scheduler" && draft.timing === "on_calendar";
    const text = draft[key]?.trim();
    if (text && !hidden) declaration[key] = FORMS[form].write(text);
  }
  if (draft.timing === "auto") declaration.interval = "auto";
  if (draft.escalation === CHOSEN) {
    const notify = linesOf(draft.notify ?? "");
    if (notify.length === 0) throw new SyntaxError("escalation: choose at least one receiver");
    declaration.escalation = [{ notify }];
  }
  return declaration;
}

/** @param {string} agent Empty for a new check. */
const storageKey = (agent) => `draft ${location.pathname} ${agent}`;

/** @param {string} agent @returns {Draft | null} */
export const keptDraft = (agent) => JSON.parse(sessionStorage.getItem(storageKey(agent)) ?? "null");

/** @param {string} agent @param {Draft} draft */
export const keepDraft = (agent, draft) =>
  sessionStorage.setItem(storageKey(agent), JSON.stringify(draft));

/** @param {string} agent */
export const dropDraft = (agent) => sessionStorage.removeItem(storageKey(agent));
