import { change, get } from "../api.js";
import { dialog, field } from "../dialogs.js";
import { attempt, button, empty, h, heading, noteLink, region, select, sentence, tag, words } from "../dom.js";

const COLUMNS = ["open", "in_progress", "review", "blocked", "completed"];
const MOST_IN_A_COLUMN = 40;

function create() {
  dialog({
    title: "New task",
    content: [field("Title", h("input", { name: "title", required: true })), field("Description", h("textarea", { name: "description", rows: 4 })),
      field("Priority", select({ name: "priority" }, [0, 1, 2, 3, 4].map((each) => [each, `P${each}${{ 0: ", first", 4: ", last" }[each] ?? ""}`]), 2))],
    action: "Create",
    save: (values) => change("POST", "tasks", values),
  });
}

export default function tasks() {
  const move = (task) => attempt((event) => {
    board.forget(); // so that a refused move is drawn back
    return change("PATCH", `tasks/${task.id}`, { status: event.target.value, expect: task.hash });
  });
  const draw = (task) => h("li.card", {}, noteLink(task),
    h("div.line", {}, tag(`P${task.priority}`, task.priority < 2 ? "warn" : ""), task.ready && tag("ready", "good"), tag(task.assignee),
      task.blockers.length > 0 && tag(`waits for ${task.blockers.length}`, "bad")),
    select({ onchange: move(task), "aria-label": `Status of ${task.title}`, "data-key": task.id }, [...new Set([...COLUMNS, "cancelled", task.status])], task.status));
  const column = (all, status) => {
    const found = all.filter((task) => task.status === status);
    return h("section", {}, h("h2", {}, sentence(words(status)), h("span.dim", {}, `${found.length}`)), h("ul", {}, found.slice(0, MOST_IN_A_COLUMN).map(draw)),
      found.length > MOST_IN_A_COLUMN && h("p.dim.small", {}, `And ${found.length - MOST_IN_A_COLUMN} more.`));
  };
  const board = region("div", (all) => all.length
    ? h("div.board", {}, [...new Set([...COLUMNS, ...all.map((task) => task.status)])].filter((status) => status !== "cancelled").map((status) => column(all, status)))
    : h("div.card", {}, empty("There are no tasks yet. Agents take the ready ones by themselves.", 'continuum task create "Cap the retries"')));
  return { content: [heading("Tasks", "The top of each column comes first.", button("New task", create, "primary")), board], refresh: () => get("tasks").then(board.show) };
}
