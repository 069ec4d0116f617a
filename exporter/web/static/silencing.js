// Silencing, lifting, and undoing either.

import { Refusal, SLOW, call, get } from "./api.js";
import { ask, failed, succeeded, undoable } from "./dialog.js";
import { h } from "./dom.js";
import { count, plural, shortClock } from "./format.js";
import { silenceSubject } from "./records.js";
import { roll, selectionOf } from "./selection.js";
import { getReach, reachField, silenceFields } from "./silence-form.js";

/** @typedef {import("./types.js").Silence} Silence */
/** @typedef {import("./types.js").Reach} Reach */

/** @param {object} body @returns {Promise<Silence>} */
const add = (body) => call("POST", "silences", { body, ...SLOW });

/** @param {number} id @returns {Promise<Silence>} With all its agents. */
const remove = async (id) => (await call("DELETE", `silences/${id}`, SLOW)).silence;

/** @param {Pick<Silence, "match" | "agents">} covered */
const coverage = ({ match, agents }) => (match ? { match } : { agents });

/** @param {Silence} silence With all its agents. */
async function putBack(silence) {
  const { comment, startsAt, endsAt, expectRuns, tenant } = silence;
  await add({ ...coverage(silence), comment, startsAt, endsAt, expectRuns, tenant });
  return ["Put back the silence of ", ...silenceSubject(silence), "."];
}

/** @param {Record<string, string>} fields @param {Reach} reach */
async function silence({ duration, comment, startsAt: local, expectRuns }, reach) {
  if (reach.count === 0) throw new Refusal(400, "it would silence no agent");
  /** @type {{silences: Silence[]}} */
  const { silences } = await get("silences");
  const startsAt = local && new Date(local).toJSON();
  const { tenant } = reach;
  const added = await add({ ...coverage(reach), duration, comment, startsAt, expectRuns, tenant });
  // It takes the place, and the id, of the reader's earlier one for the same agents.
  const replaced = silences.find(({ id }) => id === added.id);
  async function reverse() {
    const { agents } = await remove(added.id);
    if (replaced) return putBack({ ...replaced, agents });
    return ["Lifted the silence of ", ...silenceSubject(added), "."];
  }
  const from = startsAt && `, from ${shortClock(added.startsAt, added.createdAt)}`;
  undoable(
    reverse,
    from ? "Will silence " : "Silenced ",
    ...silenceSubject(added),
    added.agentCount === null && ` (${plural(reach.count, "agent")})`,
    added.match === null && added.agentCount !== 1 && ",",
    ` for ${duration}${from}.`,
  );
}

/** @param {string} title @param {ReturnType<typeof reachField>} agents */
const askToSilence = (title, { element, latest }) =>
  ask({ title: [title], content: silenceFields(element), verb: "Silence" }, async (fields) =>
    silence(fields, await latest()),
  );

/**
 * Undo cannot call back a page, so it asks first if several would go out.
 * @param {Silence} shown
 */
async function lift(shown) {
  async function act() {
    const lifted = await remove(shown.id);
    undoable(() => putBack(lifted), "Lifted the silence of ", ...silenceSubject(lifted), ".");
  }
  /** @type {Reach | false} */
  const reach =
    shown.agentCount !== 1 && (await get("silence-preview", { silence: shown.id }, SLOW));
  if (!reach || reach.down < 2) return act();
  const title = ["Lift the silence of ", ...silenceSubject(shown), "?"];
  const content = [
    h("p.quiet", {}, `${count(reach.down)} of its agents are down, and may be paged at once.`),
    roll(reach.agents.slice(0, reach.down), 0, reach.down),
  ];
  await ask({ title, content, verb: "Lift", dangerous: true }, act);
}

/** @type {import("./types.js").Handlers} */
export const SILENCING = {
  silence: ({ value }, { overview }) =>
    askToSilence("Silence", reachField({ match: value }, overview.now)),
  async silenceAll(_button, { overview }, route) {
    const query = selectionOf(route);
    const reach = await getReach(query).catch(failed("counting them"));
    if (!reach) return;
    if (reach.count === 0) return succeeded("There is nothing left for you to silence.");
    await askToSilence("Silence all", reachField(query, overview.now, reach));
  },
  lift({ value }, { silences }) {
    const shown = silences?.find(({ id }) => String(id) === value);
    return shown && lift(shown).catch(failed("lifting the silence of ", ...silenceSubject(shown)));
  },
};
