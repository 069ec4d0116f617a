// Why an agent pages or does not: now, or at a time past or to come.

import { agentPath, getService, inZone, when } from "./api.js";
import { h } from "./dom.js";
import { code, icon, panel, sentence, sentences } from "./parts.js";
import { go, href } from "./route.js";

/** @type {import("./types.js").Screen} */
export const explanation = {
  title: ({ agent }) => `Explain ${agent}`,
  live: async () => ({ overview: await getService() }),

  async records({ agent, at }) {
    // The field's time is the reader's own, whichever zone the server answers in.
    const moment = Number.isNaN(Date.parse(at)) ? at : new Date(at).toISOString();
    const refused = (/** @type {string} */ why) => ({ summary: `Error: ${why}.`, parts: [] });
    const story = await inZone("GET", `${agentPath(agent)}/explanation`, { at: moment })
      .catch(when(400, refused))
      .catch(when(404, refused));
    return { story: { ...story, asked: at } };
  },

  handlers: {
    at: (form, _view, { view, agent }) => go(href({ view, agent, at: form.at.value })),
  },

  draw({ story }, { view, agent, at }) {
    const told = story?.asked === at && story;
    return [
      h("a.back", { href: href({ agent }) }, icon("back"), "The agent"),
      h("header.title.narrow", {}, h("h1", { tabindex: "-1" }, "Explain ", code(agent))),
      h(
        "form.range.narrow",
        { "data-submit": "at", "data-key": at },
        h(
          "label.field",
          {},
          h("span", {}, "At a time past or to come"),
          h("input", { type: "datetime-local", name: "at", value: at, required: true }),
        ),
        h("button", {}, "Explain"),
        at && h("a.button", { href: href({ view, agent }) }, "Now"),
      ),
      h(
        "div.stack.narrow",
        {},
        h("p.panel.words", { role: "status" }, ...sentence(told ? told.summary : "Loading…")),
        ...(told ? told.parts.map((part) => panel(part.title, sentences(part.sentences))) : []),
      ),
    ];
  },
};
