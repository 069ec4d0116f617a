// The fields of the silence form, and its preview of the agents that it would cover.

import { SLOW, explain, get } from "./api.js";
import { h, render } from "./dom.js";
import { ZONE, count, plural, secondsBetween, shortClock } from "./format.js";
import { VERBATIM, joined, select } from "./parts.js";
import { silenceSubject } from "./records.js";
import { roll } from "./selection.js";

/** @typedef {import("./types.js").Reach} Reach */

const DURATIONS = ["30m", "2h", "8h", "1d", "1w"];
const TYPING_MS = 150;

/** @param {Element} agents What says, or asks, whom it is for. */
export const silenceFields = (agents) => [
  h("p.quiet", {}, "Pages and the stop command wait until it ends. Events are still recorded."),
  h(
    "fieldset.choices",
    {},
    h("legend", {}, "For"),
    ...DURATIONS.map((value) => {
      const usual = value === "2h";
      const radio = { type: "radio", name: "duration", value, checked: usual, autofocus: usual };
      return h("label", {}, h("input", radio), value);
    }),
  ),
  agents,
  h(
    "label.field",
    {},
    h("span", {}, "Comment ", h("span.note", {}, "(optional)")),
    h("input", { name: "comment", autocomplete: "off" }),
  ),
  h(
    "details",
    {},
    h("summary", {}, "Planned work"),
    h(
      "div.fields",
      {},
      h(
        "label.field",
        {},
        h("span", {}, "Starts ", h("span.note", {}, `(in ${ZONE}; now, if left empty)`)),
        h("input", { type: "datetime-local", name: "startsAt" }),
      ),
      h(
        "label.check",
        {},
        h("input", { type: "checkbox", name: "expectRuns", value: "false" }),
        "Expect no runs while it lasts",
      ),
    ),
  ),
];

/**
 * A silence is one tenant's, so of several it takes `chosen`, or else the first.
 * @param {Record<string, string>} query @returns {Promise<Reach>}
 */
export async function getReach(query, chosen = "") {
  /** @type {Reach} */
  const all = await get("silence-preview", query, SLOW);
  const { tenants } = all;
  const tenant = tenants.includes(chosen) ? chosen : tenants[0];
  const own = tenants.length > 1 ? await get("silence-preview", { ...query, tenant }, SLOW) : all;
  return { ...own, tenants, tenant };
}

/** @param {import("./types.js").Silence} silence @param {string} now */
function standing(silence, now) {
  const { startsAt, endsAt, createdBy, comment } = silence;
  const from = secondsBetween(now, startsAt) > 1 ? ` from ${shortClock(startsAt, now)}` : "";
  const span = `${from} until ${shortClock(endsAt, now)}`;
  const words = h("span", {}, "Silenced: ", ...silenceSubject(silence), span);
  return h("p.note", {}, joined(words, createdBy, comment));
}

/** @param {Reach} reach @param {string} now */
function reachInWords(reach, now) {
  const { count: fitting, down, silenced, shared, agents, silences, tenants, tenant } = reach;
  const none = shared > 0 ? "None that fits is yours alone." : "No agent fits.";
  if (fitting === 0) return [h("p.bad", {}, none)];
  const choices = tenants.map((name) => [name, name]);
  return [
    tenants.length > 1 &&
      h("label.field", {}, "Tenant", select({ name: "tenant" }, choices, tenant ?? "")),
    h(
      "p.tally",
      {},
      joined(
        `${plural(fitting, "agent")} ${fitting === 1 ? "fits" : "fit"}`,
        `${count(down)} down`,
        silenced > 0 && `${count(silenced)} silenced already`,
      ),
    ),
    roll(agents, shared, fitting),
    ...silences.map((one) => standing(one, now)),
  ];
}

/**
 * Shows whom the form would silence. `latest` gives that, once it is known for what has been typed.
 * @param {Record<string, string>} query With a `match`, there is a field for it.
 * @param {string} now @param {Reach} [known]
 */
export function reachField(query, now, known) {
  const preview = h("div.reach", { "aria-live": "polite" });
  const value = query.match ?? "";
  const match = h("input.mono", { name: "match", value, required: true, ...VERBATIM });
  const hint = h("span.note", {}, "(an id, worker-* or team=data)");
  const element = h(
    "div.field",
    {},
    "match" in query && h("label.field", {}, h("span", {}, "Agents ", hint), match),
    preview,
  );
  /** @param {string} name */
  const valueOf = (name) =>
    /** @type {HTMLInputElement | null} */ (element.querySelector(`[name=${name}]`))?.value.trim();

  /** @type {Promise<Reach> | undefined} */
  let reach;
  let typing = 0;
  /** @param {Promise<Reach>} coming */
  function show(coming) {
    reach = coming;
    coming.then(
      (found) => reach === coming && render(preview, ...reachInWords(found, now)),
      (error) => reach === coming && render(preview, h("p.bad", {}, `Error: ${explain(error)}.`)),
    );
    return coming;
  }
  // An empty match would fit all. No id has a slash.
  const asked = () => ("match" in query ? { match: valueOf("match") || "/*" } : query);
  const latest = () => reach ?? show(getReach(asked(), valueOf("tenant")));
  element.addEventListener("input", () => {
    reach = undefined;
    clearTimeout(typing);
    typing = setTimeout(latest, TYPING_MS);
  });
  if (known) show(Promise.resolve(known));
  else latest();
  return { element, latest };
}
