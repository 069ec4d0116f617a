// Creating and editing a check.

import { askToTakeOver, redeclared } from "./actions.js";
import { agentPath, call, explain, get, getAgent, getService, when } from "./api.js";
import { undoable } from "./dialog.js";
import { h } from "./dom.js";
import {
  basedOn,
  changedFields,
  declarationOf,
  draftOf,
  dropDraft,
  hasExpression,
  keepDraft,
  keptDraft,
  rebased,
} from "./draft.js";
import { extras, identity, paging, timing } from "./fields.js";
import { ZONE } from "./format.js";
import { code } from "./parts.js";
import { replayOf, reviewPanel } from "./replay.js";
import { go, href } from "./route.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./types.js").View} View */
/** @typedef {import("./draft.js").Draft} Draft */

const ADOPTION =
  "Saving declares this agent. It is then watched until it is deleted, and a schedule in its own reports is ignored.";

/** Why the last attempt to save failed, and for which agent, until something is typed. */
let refused = { agent: "", message: "" };
let saving = false;
/** @type {{of: string, review: import("./types.js").Review} | undefined} For one agent and draft. */
let replayed;

/** @param {Route} route @returns {string} Empty for a new check. */
const editedBy = ({ view, agent }) => (view === "edit" ? agent : "");

/** @param {Partial<View>} view @returns {Draft} */
function freshDraft({ agent, routing }) {
  if (!agent) return { id: routing?.idPrefix ?? "", timing: "auto", interval: "1d" };
  const settings = { ...(agent.schedule.learned && { interval: "auto" }), ...agent.declaration };
  return basedOn(draftOf(settings, routing?.formFields ?? {}), agent.etag);
}

/** @param {Partial<View>} view @param {Route} route @returns {Draft} */
const draftFor = (view, route) => keptDraft(editedBy(route)) ?? freshDraft(view);

/**
 * A person may be the admin of several tenants, and each has its own receivers.
 * @param {View["agent"]} agent @param {Route} route @returns {Promise<import("./types.js").Routing>}
 */
async function routingFor(agent, route) {
  /** @type {import("./types.js").Routing} */
  const routing = await get("routing");
  const id = keptDraft(editedBy(route))?.id?.trim() ?? "";
  const tenant = routing.tenants.find(
    (name) => agent?.tenants.includes(name) ?? id.startsWith(`${name}::`),
  );
  return tenant && tenant !== routing.tenants[0] ? get("routing", { tenant }) : routing;
}

/** @param {View["agent"]} agent @param {string} key */
const inherited = (agent, key) => {
  const setting = agent?.settings[key];
  return setting && setting.source !== "api" ? setting.value : "";
};

/** @param {Draft} draft @param {View["agent"]} agent @returns {Promise<View["preview"]>} */
async function previewOf(draft, agent) {
  const { timing, timezone, scheduler } = draft;
  if (!hasExpression(timing) || !draft[timing]?.trim()) return undefined;
  return get("schedule", {
    [timing]: draft[timing],
    timezone: timezone || inherited(agent, "timezone"),
    except: draft.except ?? "",
    scheduler: timing === "cron" ? scheduler || inherited(agent, "scheduler") : "",
  }).catch(when(400, (message) => message));
}

/**
 * A message starts with the key at fault, which may be one inside a setting. If no field has it,
 * the message is the whole form's, "".
 * @param {string} message @param {Draft} draft @returns {Record<string, string>}
 */
function blame(message, draft) {
  const [, key, cause] = message.match(/^(.+?): (.*)/s) ?? [];
  if (!key) return { "": message };
  if (draft.other?.includes(`"${key}"`) && !draft[key]) return { other: message };
  if (document.getElementById(`field-${key}`)) return { [key]: cause };
  if (key === "notify") return { escalation: cause };
  return { [draft.labels?.includes(key) ? "labels" : ""]: message };
}

/**
 * Refuses what the server would take, but cannot have been meant.
 * @param {string} id @param {Draft} draft @param {object} body @param {View["agent"]} agent
 */
function checkMeant(id, { timing }, body, agent) {
  // A browser would take dots for steps of the path, and the form starts with a tenant's prefix.
  if (!agent && /^\.*$|::$/.test(id)) {
    throw new SyntaxError(`id: expected one such as ${id.endsWith("::") ? id : ""}db-backup`);
  }
  const shown = timing === "auto" || (timing === "interval" && inherited(agent, timing));
  if (!shown && !(timing in body)) throw new SyntaxError(`${timing}: this cannot be left empty`);
}

/** @param {string} id @returns {Promise<View["agent"]>} */
async function existing(id) {
  const { agents } = await get("agents", { match: id.replace(/[*?[\\]/g, "\\$&"), limit: 1 });
  return agents.length > 0 ? getAgent(id) : null;
}

/** @param {unknown} error @param {string} edited @param {Draft} draft */
function showRefusal(error, edited, draft) {
  const message = error instanceof SyntaxError ? error.message : explain(error);
  refused = { agent: edited, message };
  const [name] = Object.keys(blame(message, draft));
  const field = document.getElementById(`field-${name}`);
  field?.closest("details")?.setAttribute("open", "");
  field?.focus();
}

/** @param {View} view @param {Route} route */
async function save(view, route) {
  const { routing } = view;
  if (!routing) return;
  const edited = editedBy(route);
  const draft = draftFor(view, route);
  const id = edited || draft.id.trim();
  try {
    const body = declarationOf(draft, routing.formFields);
    checkMeant(id, draft, body, view.agent);
    const before = edited ? view.agent : await existing(id);
    /** @type {Record<string, string>} */
    const headers = edited ? { "If-Match": draft.etag ?? '""' } : { "If-None-Match": "*" };
    async function put() {
      const after = await call("PUT", agentPath(id), { body, headers });
      const { agentId } = after;
      dropDraft(edited);
      go(href({ agent: agentId }), true);
      if (before) return redeclared(before, after, "Saved ", code(agentId), ".");
      const remove = () =>
        call("DELETE", agentPath(agentId)).then(() => ["Deleted ", code(agentId), "."]);
      undoable(remove, "Created ", code(agentId), ".");
    }
    const takesOver = !edited && before && ["self", null].includes(before.declaredBy);
    await (takesOver ? askToTakeOver(before, "Take over", put) : put());
  } catch (error) {
    showRefusal(error, edited, draft);
  }
}

/** @param {View} view @param {Draft} draft */
function conflict(view, draft) {
  if (!view.agent || view.agent.etag === draft.etag) return null;
  const fields = changedFields(freshDraft(view), draft).join(", ");
  return h(
    "div.warning.warn.conflict",
    { role: "alert", "data-key": "conflict" },
    h("p", {}, `Its settings have been changed since you began${fields && `: ${fields}`}.`),
    h("button.small", { type: "button", "data-click": "rebase" }, "Add my changes to those"),
  );
}

/** @param {View} view @param {string} edited @returns {string | false} */
function obstacle({ agent, routing }, edited) {
  if (!routing) return "This needs the admin role.";
  if (!edited) return false;
  if (!agent) return "No agent has this id. It may have been archived.";
  if (agent.declaredBy === "file")
    return "The configuration file declares it, so it can only be changed there.";
  return !agent.mayControl && "It is not yours alone to change.";
}

/** @type {import("./types.js").Screen} */
export const form = {
  title: (route) => (editedBy(route) ? `Edit ${route.agent}` : "New check"),

  async live(route) {
    const [overview, agent] = await Promise.all([
      getService(),
      editedBy(route) ? getAgent(route.agent) : null,
    ]);
    if (overview.role !== "admin") return { overview, agent, routing: null };
    const routing = await routingFor(agent, route);
    const preview = await previewOf(draftFor({ agent, routing }, route), agent);
    return { overview, agent, routing, preview };
  },
  records: async () => ({}),

  handlers: {
    async type(form, view, route) {
      const draft = draftFor(view, route);
      for (const { type, name, value, checked } of /** @type {HTMLInputElement[]} */ ([
        ...form.elements,
      ])) {
        if (name && (type !== "radio" || checked))
          draft[name] = type !== "checkbox" || checked ? value : "";
      }
      for (const name of ["notify", "except"]) {
        if (form[name]) draft[name] = new FormData(form).getAll(name).join("\n");
      }
      // A schedule's zone is most often its author's.
      if (hasExpression(draft.timing) && !view.agent?.schedule.expression) draft.timezone ??= ZONE;
      keepDraft(editedBy(route), draft);
      refused.message = "";
    },
    async save(_form, view, route) {
      if (saving) return;
      saving = true;
      await save(view, route);
      saving = false;
    },
    async replay(_button, view, route) {
      const draft = draftFor(view, route);
      try {
        const body = declarationOf(draft, view.routing?.formFields ?? {});
        checkMeant(route.agent, draft, body, view.agent);
        const review = await replayOf(route.agent, body);
        replayed = { of: JSON.stringify([route.agent, draft]), review };
      } catch (error) {
        showRefusal(error, route.agent, draft);
      }
    },
    rebase(_button, view, route) {
      keepDraft(editedBy(route), rebased(draftFor(view, route), freshDraft(view)));
      refused.message = "";
    },
    cancel(_button, _view, route) {
      dropDraft(editedBy(route));
      refused.message = "";
      go(href({ agent: editedBy(route) }), true);
    },
  },

  draw(view, route) {
    const { agent, routing, preview } = view;
    const edited = editedBy(route);
    const title = h(
      "header.title.narrow",
      {},
      h("h1", { tabindex: "-1" }, edited ? "Edit " : "New check", edited && code(edited)),
    );
    if (routing === undefined) return [title];
    const problem = obstacle(view, edited);
    if (problem || !routing) return [title, h("p.panel.narrow", {}, problem)];

    const draft = draftFor(view, route);
    const errors = {
      ...blame(typeof preview === "string" ? preview : "", draft),
      ...blame(refused.agent === edited ? refused.message : "", draft),
    };
    /** @type {import("./fields.js").Sheet} */
    const sheet = { draft, errors, view, inherited: (key) => inherited(agent, key) };
    return [
      title,
      h(
        "form.check-form.stack.narrow",
        // Its key has the fields made afresh from settings that have changed.
        {
          "data-key": draft.etag ?? "",
          "data-input": "type",
          "data-submit": "save",
          novalidate: true,
        },
        agent && agent.declaredBy !== "api" && h("p.warning.warn", {}, ADOPTION),
        identity(sheet, !edited),
        timing(sheet),
        paging(sheet, routing),
        extras(sheet),
        h("p.error", { role: "alert", "data-key": "error" }, errors[""] && `Error: ${errors[""]}.`),
        conflict(view, draft),
        h(
          "div.actions",
          {},
          h("button.primary", {}, edited ? "Save" : "Create check"),
          edited && h("button", { type: "button", "data-click": "replay" }, "Try on the past"),
          h(
            "button",
            { type: "button", "data-click": "cancel" },
            keptDraft(edited) ? "Discard changes" : "Cancel",
          ),
        ),
        replayed?.of === JSON.stringify([edited, draft]) && reviewPanel(replayed.review),
      ),
    ];
  },
};
