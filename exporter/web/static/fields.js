// The fields of the form for a check.

import { h } from "./dom.js";
import { CHOSEN, TIMINGS, hasExpression, linesOf } from "./draft.js";
import { capitalised, relative, zonedTime } from "./format.js";
import { VERBATIM, panel, select } from "./parts.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @typedef {object} Sheet
 * @property {import("./draft.js").Draft} draft
 * @property {Record<string, string>} errors By field.
 * @property {(key: string) => string} inherited What holds while the field is empty, if known.
 * @property {import("./types.js").View} view
 */

const SCHEDULERS = [
  ["debian", "cron"],
  ["kubernetes", "Kubernetes"],
  ["systemd", "systemd"],
];
const FOLDED = ["runbook_url", "labels", "depends_on", "other"];

/** @type {string[]} */
const ZONES = ["UTC", .../** @type {any} */ (Intl).supportedValuesOf("timeZone")];

/**
 * @param {Sheet} sheet @param {string} name @param {string} label @param {string} hint
 * @param {(attributes: Record<string, string | boolean>, value: string) => Element} control
 */
function field({ draft, errors }, name, label, hint, control) {
  const id = `field-${name}`;
  const attributes = {
    id,
    name,
    "aria-invalid": name in errors && "true",
    "aria-describedby": `${id}-note`,
  };
  return h(
    "div.field",
    { "data-key": name },
    h("label", { for: id }, label),
    control(attributes, draft[name] ?? ""),
    h(
      name in errors ? "p.note.error" : "p.note",
      { id: `${id}-note`, "aria-live": "polite" },
      errors[name] ?? hint,
    ),
  );
}

/** @param {Sheet} sheet @param {string} name @param {string} label @param {string} hint @param {Record<string, string | boolean>} more */
const input = (sheet, name, label, hint, more = VERBATIM) =>
  field(sheet, name, label, hint, (attributes, value) =>
    h("input", { ...attributes, value, placeholder: sheet.inherited(name), dir: "auto", ...more }),
  );

/**
 * Grey text in a field is a value that holds while it is empty. So an example goes under it.
 * @param {Sheet} sheet @param {string} name @param {string} label @param {string} hint
 */
const lines = (sheet, name, label, hint, example = "") =>
  field(sheet, name, label, example ? `${hint}, such as ${example}` : hint, (attributes, value) =>
    h(
      example ? "textarea.mono" : "textarea",
      {
        ...attributes,
        rows: String(Math.min(value.split("\n").length, 12)),
        ...(example ? VERBATIM : { dir: "auto" }),
      },
      value,
    ),
  );

/** @param {Sheet} sheet @param {string} name @param {string} label @param {string} hint @param {string[][]} choices */
const menu = (sheet, name, label, hint, choices) =>
  field(sheet, name, label, hint, (attributes, value) => {
    const known = choices.some(([choice]) => choice === value);
    return select(attributes, known ? choices : [...choices, [value, value]], value);
  });

/** @param {Sheet} sheet @param {string} name @param {string} label */
const tick = ({ draft }, name, label) =>
  h(
    "label.check",
    { "data-key": name },
    h("input", { type: "checkbox", name, checked: Boolean(draft[name]) }),
    label,
  );

/**
 * One for each choice, and for whatever else the draft has chosen.
 * @param {Sheet} sheet @param {string} name @param {string[]} choices
 */
function ticks({ draft }, name, choices) {
  const chosen = linesOf(draft[name] ?? "");
  return [...new Set([...choices, ...chosen])].map((value) =>
    h(
      "label.check",
      { "data-key": value },
      h("input", { type: "checkbox", name, value, checked: chosen.includes(value) }),
      value,
    ),
  );
}

/** @param {Sheet} sheet */
function daysOff(sheet) {
  const calendars = ticks(sheet, "except", sheet.view.routing?.calendars ?? []);
  return (
    calendars.length > 0 &&
    h(
      "fieldset",
      { "data-key": "except" },
      h("legend", {}, "Days off"),
      h("p.note", {}, "Nothing is expected on the days of these calendars."),
      ...calendars,
    )
  );
}

/** @param {Child[]} fields */
const pair = (...fields) => h("div.pair", {}, ...fields);

/** @param {Sheet} sheet @param {boolean} isNew */
export const identity = (sheet, isNew) =>
  panel(
    "What it is",
    isNew &&
      input(
        sheet,
        "id",
        "Id",
        "Such as db-backup. Nothing else is required, and only this cannot be changed.",
        {
          ...VERBATIM,
          class: "mono",
        },
      ),
    pair(
      input(sheet, "name", "Name", "For people, beside the id.", {}),
      input(sheet, "tags", "Tags", "With spaces between."),
    ),
    lines(sheet, "description", "Description", ""),
  );

/** @param {Sheet} sheet */
function preview({ view: { preview, overview } }) {
  if (!preview || typeof preview === "string") return null;
  const { words, timezone, nextRunsAt } = preview;
  return h(
    "div.preview",
    { "data-key": "preview" },
    h(
      "p.words",
      { "aria-live": "polite" },
      capitalised(words),
      h("span.quiet", {}, ` (${timezone})`),
    ),
    h(
      "ul",
      { "aria-label": "Next runs" },
      ...nextRunsAt.map((at) =>
        h(
          "li",
          {},
          h("time", { datetime: at }, zonedTime(at)),
          h("span.quiet", {}, relative(at, overview.now)),
        ),
      ),
    ),
    nextRunsAt.length === 0 && h("p.warn", {}, "It never runs again."),
  );
}

/** @param {Sheet} sheet */
export function timing(sheet) {
  const { timing } = sheet.draft;
  const choices = Object.entries(TIMINGS).map(([value, label]) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "timing", value, checked: value === timing }),
      label,
    ),
  );
  const zone = input(sheet, "timezone", "Time zone", "That of the machine that runs it.", {
    ...VERBATIM,
    list: "zones",
  });
  /** @type {Record<string, Child[]>} */
  const ways = {
    auto: [
      h(
        "p.note",
        { "data-key": "auto" },
        "heartwatch learns when it is due from its runs. Until then it expects one a day.",
      ),
    ],
    interval: [
      input(
        sheet,
        "interval",
        "Every",
        "The longest between two pings, such as 5m or 1d, or never.",
      ),
    ],
    cron: [
      lines(sheet, "cron", "Cron expression", "One a line", "30 2 * * *"),
      pair(
        zone,
        menu(sheet, "scheduler", "Run by", "Schedulers differ on a few dates.", [
          ["", "Default"],
          ...SCHEDULERS,
        ]),
      ),
    ],
    on_calendar: [
      lines(sheet, "on_calendar", "OnCalendar", "One a line", "Mon..Fri 02:30"),
      zone,
    ],
  };
  return panel(
    "When it is expected",
    h("fieldset.choices", { "aria-label": "Kind of schedule" }, ...choices),
    ...ways[timing],
    hasExpression(timing) && preview(sheet),
    pair(
      input(sheet, "grace", "Grace", "How late it may be, such as 30m."),
      input(sheet, "max_runtime", "Longest run", "From its start ping, such as 2h."),
    ),
    tick(sheet, "wait_for_first", "Expect nothing until its first ping"),
    daysOff(sheet),
    h("datalist", { id: "zones" }, ...ZONES.map((value) => h("option", { value }))),
  );
}

/** @param {Sheet} sheet @param {import("./types.js").Routing} routing */
export function paging(sheet, { escalations, receivers, rotations }) {
  const addressees = ticks(sheet, "notify", [...rotations, ...receivers.map(({ name }) => name)]);
  const choices = [
    ["", "The default escalation"],
    ...escalations
      .filter((name) => name !== "none")
      .map((name) => [name, `The escalation ${name}`]),
    ...(addressees.length > 0 ? [[CHOSEN, "These receivers, at once"]] : []),
    ["none", "Nobody"],
  ];
  return panel(
    "Who is told",
    menu(sheet, "escalation", "When it is down, page", "", choices),
    sheet.draft.escalation === CHOSEN &&
      h("fieldset", { "aria-label": "Receivers" }, ...addressees),
    tick(sheet, "include_output", "Put the job's output in its pages"),
  );
}

/** @param {Sheet} sheet */
export const extras = (sheet) =>
  h(
    "details.panel",
    { "data-key": "more", open: FOLDED.some((name) => sheet.draft[name]) },
    h("summary", {}, "More settings"),
    h(
      "div.fields",
      {},
      input(sheet, "runbook_url", "Runbook", "A link for whoever is paged."),
      pair(
        lines(sheet, "labels", "Labels", "One a line", "team=data"),
        lines(sheet, "depends_on", "Depends on", "One id a line", "db-host"),
      ),
      lines(
        sheet,
        "other",
        "Other settings",
        "Any that the configuration file takes, as JSON",
        '{"max_failed_runs": 2}',
      ),
    ),
  );
