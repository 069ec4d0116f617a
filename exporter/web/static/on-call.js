// Who is on call in the coming weeks, and swapping a shift.

import { call, get, getService } from "./api.js";
import { ask, failed, undoable } from "./dialog.js";
import { h } from "./dom.js";
import { relative, secondsBetween, shortZonedTime } from "./format.js";
import { badge, copyable, entries, entry, panel, said, select } from "./parts.js";

/** @typedef {import("./types.js").Rotation} Rotation */
/** @typedef {import("./types.js").Shift} Shift */
/** @typedef {import("./types.js").Cover} Cover */

/** @param {string} rotation */
const coversPath = (rotation) => `rotations/${encodeURIComponent(rotation)}/covers`;

/** @param {Shift} shift */
const who = ({ members }) => said(members.join(", "));

/** @param {Shift | Cover} shift */
function edges({ from, until }) {
  if (from && until) return [`${shortZonedTime(from)} –`, shortZonedTime(until)];
  if (from) return [`From ${shortZonedTime(from)}`];
  return [until ? `Until ${shortZonedTime(until)}` : "Until further notice"];
}

/** @param {Shift | Cover} shift */
const span = (shift) => edges(shift).join(" ");

/** @param {string} rotation @param {object} body @returns {Promise<Cover>} */
const addCover = (rotation, body) => call("POST", coversPath(rotation), { body });

/** @param {string} rotation @param {Cover} cover */
const covering = (rotation, cover) => [
  said(cover.member),
  " covers ",
  said(rotation),
  `: ${span(cover)}.`,
];

/** @param {string} rotation @param {Cover} cover */
async function removeCover(rotation, cover) {
  await call("DELETE", `${coversPath(rotation)}/${cover.id}`);
  return [said(cover.member), " no longer covers ", said(rotation), `: ${span(cover)}.`];
}

/**
 * Its times are as the rotation's clocks show them, and the server reads them so.
 * @param {Rotation} rotation @param {Shift} shift @param {string} now
 */
function cover({ name, timezone, members }, shift, now) {
  /** @param {string} label @param {Element} control @param {string | false} note */
  const field = (label, control, note = false) =>
    h("label.field", {}, h("span", {}, label, note && h("span.note", {}, ` (${note})`)), control);
  /** @param {string} name @param {string | null} at */
  const time = (name, at) =>
    h("input", {
      type: "datetime-local",
      name,
      value: at?.slice(0, 16) ?? "",
      required: name === "until",
    });
  const begun = !shift.from || secondsBetween(now, shift.from) <= 0;
  const names = members.map((member) => member.name);
  const other = names.find((member) => !shift.members.includes(member)) ?? names[0];
  const content = [
    h(
      "p.quiet",
      {},
      `Whoever covers is paged in place of the rota's choice. Times are in ${timezone}.`,
    ),
    field(
      "Who",
      select(
        { name: "member" },
        names.map((member) => [member, member]),
        other,
      ),
    ),
    field("From", time("from", begun ? null : shift.from), begun && "now, if left empty"),
    field("Until", time("until", shift.until)),
  ];
  return ask({ title: ["Cover a shift of ", said(name)], content, verb: "Cover" }, async (body) => {
    const added = await addCover(name, body);
    undoable(() => removeCover(name, added), ...covering(name, added));
  });
}

/** @param {Rotation} rotation @param {Shift} shift */
function shiftEntry({ name, mayCover }, shift) {
  const label = `${shift.cover ? "Remove the cover of" : "Cover"} ${name}: ${span(shift)}`;
  const action = shift.cover
    ? { "data-click": "uncover", value: String(shift.cover) }
    : { "data-click": "cover", value: shift.from ?? "" };
  return entry(
    shift.from ?? "",
    shift.hole ? { icon: "warning", tone: "warn" } : { icon: "late", tone: "quiet" },
    {
      title: h(
        "div.badges",
        {},
        who(shift),
        Boolean(shift.cover) && badge({ label: "Covering", icon: "edit", tone: "info" }),
        shift.hole && h("span.warn", {}, "The rota names nobody, so all are paged."),
      ),
      note: h("span.edges", {}, ...edges(shift).flatMap((edge) => [h("span", {}, edge), " "])),
      aside:
        mayCover &&
        h(
          "button.small",
          { ...action, name, "aria-label": label },
          shift.cover ? "Remove" : "Cover",
        ),
    },
  );
}

/** @param {Rotation} rotation @param {string} now */
function rotationPanel(rotation, now) {
  const { name, timezone, problem, shifts, feedUrl, next } = rotation;
  /** @param {string} term @param {Shift} shift @param {string | null} when */
  const standing = (term, shift, when) =>
    h(
      "div",
      { "data-key": term },
      h("dt", {}, term),
      h("dd", {}, h("b", {}, who(shift)), " ", h("span.quiet", {}, when)),
    );
  const { until } = rotation.now;
  return panel(
    name,
    problem && h("p.warning.warn", {}, `Its calendar cannot be read: ${problem}.`),
    h(
      "dl.response",
      {},
      standing("Now", rotation.now, until && `ends ${relative(until, now)}`),
      // A shift with no end has none after it.
      until && standing("Next", next, next.from && `starts ${relative(next.from, now)}`),
    ),
    h("h3.note", {}, `Shifts, in ${timezone}`),
    entries(
      shifts.map((shift) => shiftEntry(rotation, shift)),
      "",
    ),
    h(
      "details",
      {},
      h("summary", {}, "Add it to a calendar"),
      h("p.note", {}, "Subscribe to this address. Anyone who has it can read the shifts."),
      copyable(feedUrl, `feed of ${name}`),
    ),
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
    cover({ name, value }, { rotations, overview }) {
      const rotation = rotations?.find((one) => one.name === name);
      const shift = rotation?.shifts.find(({ from }) => (from ?? "") === value);
      return rotation && shift && cover(rotation, shift, overview.now);
    },
    uncover({ name, value }, { rotations }) {
      const covers = rotations?.find((one) => one.name === name)?.covers;
      const shown = covers?.find(({ id }) => String(id) === value);
      if (!shown) return;
      const { member, from, until } = shown;
      const restore = async () => covering(name, await addCover(name, { member, from, until }));
      return removeCover(name, shown).then(
        (words) => undoable(restore, ...words),
        failed("removing the cover of ", said(name)),
      );
    },
  },

  draw: ({ rotations, overview }) => [
    h("header.title", {}, h("h1", { tabindex: "-1" }, "On call")),
    rotations?.length === 0 &&
      h("p.panel.quiet", {}, "The configuration has no rotation of yours."),
    h("div.rotations", {}, ...(rotations ?? []).map((one) => rotationPanel(one, overview.now))),
  ],
};
