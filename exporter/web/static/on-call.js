// Who is on call in the coming weeks, and swapping a shift.

import { call, get, getService } from "./api.js";
import { ask, failed, succeeded } from "./dialog.js";
import { h } from "./dom.js";
import { relative, zonedTime } from "./format.js";
import { badge, copyable, entries, entry, facts, panel, said, select } from "./parts.js";

/** @typedef {import("./types.js").Rotation} Rotation */
/** @typedef {import("./types.js").Shift} Shift */

/** @param {string} rotation */
const coversPath = (rotation) => `rotations/${encodeURIComponent(rotation)}/covers`;

/** @param {Shift} shift */
const who = ({ members }) => said(members.join(", "));

/** @param {Shift} shift */
const span = ({ from, until }) =>
  `${from ? zonedTime(from) : "From the start"} – ${until ? zonedTime(until) : "no end"}`;

/**
 * Its times are as the rotation's clocks show them, and the server reads them so.
 * @param {Rotation} rotation @param {Shift} shift
 */
function cover({ name, timezone, members }, shift) {
  /** @param {string} label @param {Element} control */
  const field = (label, control) => h("label.field", {}, h("span", {}, label), control);
  /** @param {"from" | "until"} name */
  const time = (name) => h("input", { type: "datetime-local", name, value: shift[name]?.slice(0, 16) ?? "" });
  const names = members.map((member) => member.name);
  const other = names.find((member) => !shift.members.includes(member)) ?? names[0];
  const content = [
    h("p.quiet", {}, `They are on call in place of whoever would be. Times are in ${timezone}.`),
    field("Who", select({ name: "member" }, names.map((member) => [member, member]), other)),
    field("From", time("from")),
    field("Until", time("until")),
  ];
  return ask({ title: ["Cover ", said(name)], content, verb: "Cover" }, async (body) => {
    const added = await call("POST", coversPath(name), { body });
    succeeded(said(added.member), " covers ", said(name), `: ${span(added)}.`);
  });
}

/** @param {Rotation} rotation @param {Shift} shift */
function shiftEntry({ name, mayCover }, shift) {
  const action = shift.cover
    ? { "data-click": "uncover", value: String(shift.cover), "aria-label": `Remove the cover of ${span(shift)}` }
    : { "data-click": "cover", value: shift.from ?? "", "aria-label": `Cover ${span(shift)}` };
  return entry(
    shift.from ?? "",
    shift.hole ? { icon: "warning", tone: "warn" } : { icon: "late", tone: "quiet" },
    {
      title: h(
        "div.badges",
        {},
        who(shift),
        Boolean(shift.cover) && badge({ label: "Cover", icon: "edit", tone: "info" }),
        shift.hole && badge({ label: "All, as the rota names nobody", icon: "warning", tone: "warn" }),
      ),
      note: span(shift),
      aside: mayCover && h("button.small", { ...action, name }, shift.cover ? "Remove" : "Cover"),
    },
  );
}

/** @param {Rotation} rotation @param {string} now */
function rotationPanel(rotation, now) {
  const { name, timezone, problem, shifts, feedUrl } = rotation;
  /** @param {Shift} shift @param {string} word @param {string | null} time */
  const standing = (shift, word, time) =>
    h("span", {}, h("b", {}, who(shift)), time && h("span.quiet", {}, ` ${word} ${relative(time, now)}`));
  return panel(
    name,
    problem && h("p.warning.warn", {}, `Its calendar cannot be read: ${problem}.`),
    facts({
      Now: standing(rotation.now, "ends", rotation.now.until),
      Next: standing(rotation.next, "starts", rotation.next.from),
      "Times are in": timezone,
    }),
    entries(shifts.map((shift) => shiftEntry(rotation, shift)), ""),
    h("details", {}, h("summary", {}, "Add it to a calendar"), copyable(feedUrl, `feed of ${name}`)),
  );
}

/** @type {import("./types.js").Screen} */
export const onCall = {
  title: () => "On call",
  async live() {
    const [overview, { rotations }] = await Promise.all([getService(), get("rotations")]);
    return { overview, rotations };
  },
  records: async () => ({}),

  handlers: {
    cover({ name, value }, { rotations }) {
      const rotation = rotations?.find((one) => one.name === name);
      const shift = rotation?.shifts.find(({ from }) => (from ?? "") === value);
      return rotation && shift && cover(rotation, shift);
    },
    uncover: ({ name, value }) =>
      call("DELETE", `${coversPath(name)}/${value}`).then(
        () => succeeded("Removed the cover of ", said(name), "."),
        failed("removing the cover"),
      ),
  },

  draw: ({ rotations, overview }) => [
    h("header.title", {}, h("h1", { tabindex: "-1" }, "On call")),
    rotations?.length === 0 && h("p.panel.quiet", {}, "The configuration has no rotation of yours."),
    h("div.rotations", {}, ...(rotations ?? []).map((one) => rotationPanel(one, overview.now))),
  ],
};
