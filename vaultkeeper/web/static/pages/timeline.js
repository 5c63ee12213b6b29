import { get } from "../api.js";
import { dialog } from "../dialogs.js";
import { attempt, card, empty, h, heading, noteAddress, region, rows, select, sentence, tag, words } from "../dom.js";

const VIEWS = { work: ["handoff", "run", "approval", "workflow"], handoffs: ["handoff"], runs: ["run", "approval"], workflows: ["workflow"], everything: [] };
const TONES = { handoff: "good", approval: "warn" };

const showRun = (id) => attempt(async () => {
  const run = await get(`runs/${id}`);
  dialog({ title: `Run ${run.id} of ${run.agent}: ${run.state}`, content: h("pre", { tabindex: 0 }, run.lines.join("\n") || "It printed nothing.") });
});

function line(event) {
  const text = sentence(words(event.text));
  const title = ["run", "approval"].includes(event.kind) ? h("button.link.title", { onclick: showRun(event.id) }, text)
    : event.kind === "session" ? h("strong", {}, text) : h("a.title", { href: noteAddress(event.id) }, event.text);
  return [h("time.dim", {}, new Date(event.when).toLocaleTimeString(undefined, { timeStyle: "short" })),
    h("div.grow", {}, title, h("p.dim.small", {}, [event.agent, event.id].filter(Boolean).join(" · "))), tag(event.kind, TONES[event.kind])];
}

export default function timeline() {
  const view = region("div", (events) => {
    const days = Map.groupBy(events, (event) => new Date(event.when).toLocaleDateString(undefined, { dateStyle: "full" }));
    return events.length ? [...days].map(([day, found]) => card(day, rows(found, line)))
      : h("div.card", {}, empty("Handoffs, runs and workflows will show here.", "continuum resume codex"));
  });
  const refresh = () => get("timeline", { kind: VIEWS[shown.value] }).then(view.show);
  const shown = select({ onchange: attempt(refresh), "aria-label": "Show" }, [["work", "Handoffs, runs and workflows"], ...Object.keys(VIEWS).slice(1)]);
  return { content: [heading("Timeline", "What happened, newest first.", shown), view], refresh };
}
