import { change, get } from "../api.js";
import { dialog, field, list } from "../dialogs.js";
import { attempt, button, empty, h, heading, noteAddress, noteLink, region, rows, select, tag, toast, words } from "../dom.js";

const TONES = { completed: "good", running: "good", in_progress: "good", stopped: "bad", blocked: "bad", waiting: "warn" };
const STARTING_MS = 1500;
const allowed = (label) => field(label, h("input", { name: "allow", placeholder: "src/auth, tests" }), "A step that changes anything else stops the workflow.");

const plan = attempt(async () => {
  const teams = await get("teams");
  if (!teams.length) return toast("Make a team first, on the Teams page.", true);
  dialog({
    title: "Plan a workflow", action: "Plan",
    content: [field("Goal", h("textarea", { name: "goal", rows: 3, required: true })), field("Team", select({ name: "team" }, teams.map((each) => [each.id, each.title]))),
      allowed("Files and folders that may change"), h("p.dim", {}, "Planning only writes tasks. Nothing runs yet.")],
    save: (values) => change("POST", "workflows", { ...values, allow: list(values.allow) }),
  });
});

const execute = (workflow) => () => dialog({
  title: "Run this workflow?", action: "Run it", danger: true, about: workflow,
  content: [h("p", {}, `This starts ${[...new Set(workflow.steps.filter((step) => step.status !== "completed").map((step) => step.who))].join(", ")}, and spends their tokens.`),
    h("p", {}, `They may change: ${workflow.paths.join(", ") || "nothing yet"}.`), allowed("Also allow")],
  // A refusal comes at once, and belongs in the dialog. The run itself is followed on the page.
  save({ allow }, expect) {
    const running = change("POST", `workflows/${workflow.id}/execute`, { confirm: true, allow: list(allow), expect });
    const started = new Promise((done) => setTimeout(done, STARTING_MS));
    started.then(() => document.querySelector("dialog .problem:not([hidden])") || running.catch((error) => toast(error.message, true)));
    return Promise.race([running, started]);
  },
});

function draw(workflow) {
  const step = (each) => [h("a.title.grow", { href: noteAddress(each.task) }, each.title), tag(each.who), tag(words(each.status), TONES[each.status])];
  const label = workflow.mode !== "lanes" && { planned: "Execute", stopped: "Resume", waiting: "Approve" }[workflow.status];
  return h("section.card", {}, h("div.line", {}, h("span.grow", {}, noteLink(workflow)), tag(workflow.mode), tag(workflow.status, TONES[workflow.status]), label && button(label, execute(workflow))),
    rows(workflow.steps, step), h("p.dim.small.foot", {}, workflow.timeline.at(-1)));
}

export default function workflows() {
  const view = region("div", (found) => found.length ? found.slice(0, 50).map(draw) : h("div.card", {}, empty("Plan a goal for a team, look it over, and then run it.")));
  return { content: [heading("Workflows", "Nothing runs until you confirm it.", button("Plan a workflow", plan, "primary")), view], refresh: () => get("workflows").then(view.show) };
}
