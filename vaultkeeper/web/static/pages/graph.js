import { get } from "../api.js";
import { empty, h, heading, noteAddress, region, words } from "../dom.js";

const [WIDTH, HEIGHT, ACROSS, DOWN, MOST] = [236, 54, 288, 72, 150];

// Each task stands one column to the right of the last that it waits for.
function placed(tasks) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const places = new Map();
  const filled = [];
  function place(task) {
    if (!places.has(task.id)) {
      places.set(task.id, { column: -1, row: 0 }); // ends a cycle that was typed by hand
      const before = task.blocked_by.filter((id) => byId.has(id)).map((id) => place(byId.get(id)));
      const column = Math.max(-1, ...before.map((each) => each.column)) + 1;
      const row = Math.max(filled[column] ?? 0, before[0]?.row ?? 0);
      filled[column] = row + 1;
      places.set(task.id, { column, row, x: 1 + column * ACROSS, y: 1 + row * DOWN });
    }
    return places.get(task.id);
  }
  tasks.forEach(place);
  return { places, width: filled.length * ACROSS - (ACROSS - WIDTH) + 2, height: Math.max(...filled.filter(Boolean)) * DOWN - (DOWN - HEIGHT) + 2 };
}

function draw(all) {
  const waiting = all.filter((task) => task.blocked_by.length && !["completed", "cancelled"].includes(task.status));
  const linked = new Set(waiting.flatMap((task) => [task.id, ...task.blocked_by]).slice(0, MOST));
  const tasks = all.filter((task) => linked.has(task.id));
  if (!tasks.length) return empty("No open task waits for another.", "continuum task update T-… --blocked-by T-…");
  const { places, width, height } = placed(tasks);
  const edge = (from, to) => {
    const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
    const turn = Math.max(x1, x2 - (ACROSS - WIDTH)); // it bends only in the gap before its target
    return h("path", { d: `M${x1} ${y1}H${turn}C${turn + 30} ${y1} ${x2 - 30} ${y2} ${x2} ${y2}m-7 -4l7 4l-7 4` });
  };
  const node = (task, { x, y } = places.get(task.id)) => h(`svg:a.${task.ready ? "ready" : task.status.replace(/\W/g, "")}`, { href: noteAddress(task.path) },
    h("title", {}, task.title), h("rect", { x, y, width: WIDTH, height: HEIGHT, rx: 8 }),
    h("text", { x: x + 12, y: y + 23 }, task.title.length > 27 ? `${task.title.slice(0, 26)}…` : task.title),
    h("text.dim", { x: x + 12, y: y + 41 }, [task.ready ? "ready" : words(task.status), task.assignee].filter(Boolean).join(" · ").slice(0, 32)));
  const left = waiting.filter((task) => !linked.has(task.id)).length;
  return [h("svg.graph", { width, height, role: "group", "aria-label": "Dependencies" },
    tasks.flatMap((task) => task.blocked_by.filter((id) => places.has(id)).map((id) => edge(places.get(id), places.get(task.id)))), tasks.map((task) => node(task))),
  left > 0 && h("p.dim.foot", {}, `${left} more are left out. \`continuum task graph\` draws them all.`)];
}

export default function graph() {
  const view = region("div.card.scrolls", draw);
  return { content: [heading("Graph", "An arrow leads from a task to one that waits for it."), view], refresh: () => get("tasks").then(view.show) };
}
