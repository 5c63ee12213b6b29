// The frame: navigation, keys, the theme, and following changes to the files.
import { get } from "./api.js";
import { h } from "./dom.js";
import briefing from "./pages/briefing.js";
import graph from "./pages/graph.js";
import lanes from "./pages/lanes.js";
import note from "./pages/note.js";
import overview from "./pages/overview.js";
import search from "./pages/search.js";
import tasks from "./pages/tasks.js";
import teams from "./pages/teams.js";
import timeline from "./pages/timeline.js";
import workflows from "./pages/workflows.js";

const LISTED = { "": ["Overview", overview], search: ["Search", search], tasks: ["Tasks", tasks], graph: ["Graph", graph],
  timeline: ["Timeline", timeline], lanes: ["Lanes", lanes], briefing: ["Briefing", briefing], teams: ["Teams", teams],
  workflows: ["Workflows", workflows] };
const PAGES = new Map(Object.entries({ ...LISTED, note: ["Note", note] }));
const LOOK_MS = 1000;
const LOOKS_A_REFRESH = 5; // processes, code and branches change without any note doing so
const [main, nav, trouble] = ["main", "nav", "#trouble"].map((name) => document.querySelector(name));
let page, revision, looks = 0;

function report(error) {
  Object.assign(trouble, { hidden: !error, textContent: error?.message ?? "" });
}

async function refresh() {
  const current = page;
  try {
    await current.refresh();
    if (page === current) report(null);
  } catch (error) {
    if (page === current) report(error);
  }
}

function navigate() {
  const [path, query] = location.hash.slice(2).split("?");
  const name = PAGES.has(path) ? path : "";
  const [title, open] = PAGES.get(name);
  document.title = `${title} · Continuum`;
  for (const link of nav.children) {
    link.toggleAttribute("aria-current", false);
    if (link.hash === `#/${name}`) {
      link.setAttribute("aria-current", "page");
      link.scrollIntoView({ block: "nearest", inline: "center" });
    }
  }
  page = open(new URLSearchParams(query));
  main.replaceChildren(...page.content);
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  refresh();
}

async function follow() {
  if (!document.hidden) {
    try {
      if (revision !== (revision = await get("revision")) || ++looks % LOOKS_A_REFRESH === 0) await refresh();
    } catch (error) {
      revision = null;
      report(error);
    }
  }
  setTimeout(follow, LOOK_MS);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  document.getElementById("theme").textContent = `Theme: ${theme}`;
  localStorage.setItem("theme", theme);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return event.key === "Escape" && main.focus();
  const name = event.key === "/" ? "search" : Object.keys(LISTED)[Number.parseInt(event.key) - 1];
  if (name === undefined) return;
  event.preventDefault();
  location.hash.startsWith("#/search") && name === "search" ? main.querySelector("input").select() : (location.hash = `#/${name}`);
}

async function listProjects() {
  const picker = document.getElementById("project");
  const names = await get("projects");
  if (!names.includes(sessionStorage.getItem("project"))) sessionStorage.setItem("project", names[0] ?? "");
  picker.append(...names.map((name) => h("option", { selected: name === sessionStorage.getItem("project") }, name)));
  picker.disabled = names.length < 2;
  picker.onchange = () => {
    sessionStorage.setItem("project", picker.value);
    navigate();
  };
}

nav.append(...Object.entries(LISTED).map(([name, [title]], at) =>
  h("a", { href: `#/${name}`, "aria-keyshortcuts": at + 1 }, title, h("kbd", { "aria-hidden": "true" }, `${at + 1}`))));
setTheme(localStorage.getItem("theme") ?? "system");
document.getElementById("theme").onclick = () => setTheme({ system: "light", light: "dark" }[localStorage.getItem("theme")] ?? "system");
addEventListener("hashchange", navigate);
addEventListener("changed", refresh);
addEventListener("keydown", onKey);
await listProjects().catch(report);
navigate();
follow();
