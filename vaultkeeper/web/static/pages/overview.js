import { change, get } from "../api.js";
import { ago, attempt, card, empty, h, heading, noteAddress, noteLink, region, rows, sentence, tag } from "../dom.js";

const MOST_CONCERNS = 12;

function handoff([latest]) {
  if (!latest) return empty("No agent has left a handoff yet.", 'continuum handoff --task "…" --next-step "…"');
  const facts = [latest.agent, ago(latest.created), latest.branch, latest.automatic && "automatic"];
  return [noteLink(latest), h("p.dim", {}, facts.filter(Boolean).join(" · ")),
    latest.next_step && h("div.next", {}, h("small", {}, "Next step"), h("p", {}, latest.next_step))];
}

function agents(sessions) {
  const gauge = (fill) => h("span.gauge", {}, h("meter", { value: fill, max: 100, low: 50, high: 75, optimum: 0, "aria-label": "Context used" }), `${Math.round(fill)}%`);
  return rows(sessions, (each) => [h("div.grow", {}, h("strong", {}, each.agent), h("p.dim", {}, each.run ?? `process ${each.pid}`)),
    each.fill === null ? tag("running", "good") : gauge(each.fill)],
  empty("No agent is running in this project.", "continuum run claude --interactive"));
}

function claims(found) {
  return rows(found, (each) => [h("div.grow", {}, noteLink(each), h("p.dim.mono", {}, each.paths.join(", "))), tag(each.agent)],
    empty("Nothing is claimed, so every file is free."));
}

function attention([concerns, { sync }]) {
  const line = (each) => [h("div.grow", {}, each.note ? h("a.title", { href: noteAddress(each.note) }, each.title) : h("strong", {}, each.title),
    h("p.dim", {}, each.why)), tag(each.kind, ["stale", "proposals"].includes(each.kind) ? "warn" : "bad")];
  const more = concerns.length - MOST_CONCERNS;
  const synced = !sync ? "This environment is not synced." : sync.last ? `Last sync ${ago(sync.last)}${sync.auto ? ", automatic" : ""}.` : "Not synced yet.";
  return [rows(concerns.slice(0, MOST_CONCERNS), line, empty("No stale memory, conflict or broken note.")),
    h("p.dim.foot", {}, more > 0 && `And ${more} more, which \`continuum doctor\` lists. `, synced)];
}

export default function overview() {
  const checklist = region("div", (list) => {
    const tick = (item) => attempt((event) => {
      checklist.forget(); // so that a refused tick is drawn back
      return change("PATCH", `checklist/${item.number}`, { state: event.target.checked ? "done" : "open", expect: list.hash });
    });
    const line = (item) => h(`label.item.${item.state}`, {},
      h("input", { type: "checkbox", checked: item.state === "done", onchange: tick(item), "data-key": `item ${item.number}` }),
      h("span.grow", {}, item.text), ["started", "dropped"].includes(item.state) && tag(item.state, item.state === "started" ? "good" : ""));
    return [list.topic && h("p.dim", {}, sentence(list.topic)), list.items.length ? list.items.map(line) : empty(list.out_of_reach ? `The checklist is ${list.out_of_reach}.` : "Open items come back to an agent after every reset.")];
  });
  const text = h("input.grow", { placeholder: "Add an item", "aria-label": "Add an item", required: true });
  const add = attempt(async (event) => {
    event.preventDefault();
    await change("POST", "checklist", { text: text.value });
    text.value = "";
  });
  const parts = { handoffs: region("div", handoff), checklist, sessions: region("div", agents), claims: region("div", claims) };
  const concerns = region("div", attention);
  const figures = region("div.figures", ({ notes, tasks, ready_tasks }) =>
    [["Memories", notes.knowledge, "search"], ["Ready tasks", ready_tasks, "tasks"], ["In progress", tasks.in_progress, "tasks"], ["Handoffs", notes.handoff, "timeline"]]
      .map(([label, count, page]) => h("a.card", { href: `#/${page}` }, h("strong", {}, (count ?? 0).toLocaleString()), h("span.dim", {}, label))));
  return {
    content: [heading("Overview", "Where the work stands, and what needs you."), figures, h("div.columns", {},
      h("div", {}, card("Latest handoff", parts.handoffs), card("Checklist", checklist, h("form.inline", { onsubmit: add }, text, h("button", {}, "Add")))),
      h("div", {}, card("Needs attention", concerns), card("Live agents", parts.sessions), card("Claims", parts.claims)))],
    refresh: () => Promise.all([
      ...Object.entries(parts).map(([path, part]) => get(path, { limit: path === "handoffs" && 1 }).then(part.show)),
      Promise.all([get("attention"), get("status").then(({ sync }) => ({ sync }))]).then(concerns.show),
      get("metrics").then(figures.show),
    ]),
  };
}
