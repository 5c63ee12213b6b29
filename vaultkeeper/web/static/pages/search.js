import { call, change, get } from "../api.js";
import { dialog, field } from "../dialogs.js";
import { ago, button, empty, h, heading, noteLink, region, rows, select, tag, toast } from "../dom.js";

const TYPES = ["knowledge", "note", "task", "handoff", "entry", "digest", "message"];
const CATEGORIES = ["fact", "decision", "pattern", "preference", "feedback", "profile", "entity", "event", "case", "reference", "moment"];
const WAIT_MS = 60;

function marked(text, query) {
  const starts = (query.match(/[\p{L}\p{N}]{3,}/gu) ?? []).map((word) => word.toLowerCase().slice(0, 6));
  return text.split(/([\p{L}\p{N}]+)/u).map((word) => (starts.some((start) => word.toLowerCase().startsWith(start)) ? h("mark", {}, word) : word));
}

function leadLine(lead, query) {
  return h("p.lead.small", {}, h("span.dim", {}, lead.via ? `Its ${lead.via} links to ` : "Links to "), noteLink(lead), " ", marked(lead.snippet, query));
}

function results({ hits, query, warnings }) {
  const line = (hit) => h("div.grow", {},
    h("div.line", {}, noteLink(hit, marked(hit.title, query)), tag(hit.category ?? (hit.type !== "note" && hit.type)), tag(hit.status, hit.type === "knowledge" ? "bad" : ""),
      hit.stale && tag("stale", "warn"), hit.perhaps_replaced_by && tag("perhaps replaced", "warn"), hit.scope === "personal" && tag("personal")),
    hit.snippet && hit.snippet !== hit.title && h("p.snippet", {}, marked(hit.snippet, query)),
    (hit.properties ?? []).map((text) => h("p.lead.small", {}, text)),
    (hit.links ?? []).map((lead) => leadLine(lead, query)),
    h("p.dim.small", {}, [hit.stale_reason, hit.path.includes(hit.id) ? hit.id : hit.path, ago(hit.created), hit.owner && `by ${hit.owner}`].filter(Boolean).join(" · ")));
  const nothing = query ? empty("No note matches. Try fewer words or filters.") : empty("Nothing is remembered yet.", 'continuum remember "Staging listens on 6543"');
  return [!query && h("h2", {}, "Recent memories"), warnings.map((text) => h("p.dim", {}, text)), rows(hits, line, nothing)];
}

function remember() {
  dialog({
    title: "Remember something",
    content: [field("What should agents know?", h("textarea", { name: "text", rows: 5, required: true })),
      h("div.pair", {}, field("Category", select({ name: "category" }, CATEGORIES)), field("For", select({ name: "scope" }, [["", "As usual"], "project", "environment", "personal"])))],
    action: "Remember",
    save: async (values) => toast((await change("POST", "memories", values)).existing ? "That was known already." : "Remembered."),
  });
}

export default function search(given) {
  const found = region("section.card", results);
  const input = h("input.big", { name: "q", type: "search", value: given.get("q"), placeholder: "Ask a question, or type a few words", "aria-label": "Search", autofocus: true, autocomplete: "off" });
  const choice = (name, any, choices) => select({ name, "aria-label": name }, [["", any], ...choices], given.get(name));
  let waiting, asked = 0;
  const oninput = () => {
    clearTimeout(waiting);
    waiting = setTimeout(() => refresh().catch((error) => toast(error.message, true)), WAIT_MS);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    found.querySelector("a")?.click();
  };
  const form = h("form.search", { role: "search", oninput, onsubmit }, input, h("button", { hidden: true }, "Open the first"), h("div.filters", {},
    choice("type", "Any type", TYPES), choice("category", "Any category", CATEGORIES),
    choice("after", "Any time", [["7d", "Last week"], ["30d", "Last month"], ["1y", "Last year"]]),
    h("input", { name: "tag", value: given.get("tag"), placeholder: "Tag", "aria-label": "tag", size: 10 }),
    h("label.item", {}, h("input", { type: "checkbox", name: "all", checked: given.has("all") }), "Retired too")));

  async function refresh() {
    const values = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
    const [turn, query] = [++asked, values.q ?? ""];
    if (!form.isConnected) return;
    history.replaceState(null, "", `#/search?${new URLSearchParams(values)}`);
    const { data, warnings } = query ? await call("GET", "search", { query: values }) : { data: await get("memories", { category: values.category, limit: 20 }), warnings: [] };
    if (turn === asked) found.show({ hits: data, query, warnings }); // a slow answer must not replace a later one
  }

  function onkeydown(event) {
    const [stops, step] = [[input, ...found.querySelectorAll("a.title")], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!step || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }

  return { content: [heading("Search", "Your memories and every note in the vault.", button("Remember", remember, "primary")), h("div", { onkeydown }, form, found)], refresh };
}
