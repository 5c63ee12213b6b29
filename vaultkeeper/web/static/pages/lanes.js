import { get } from "../api.js";
import { empty, h, heading, noteLink, region, sentence, tag } from "../dom.js";

function draw(lane) {
  const gate = ({ name, passed, why }) => h(`li.${passed ? "passed" : "unmet"}`, {}, h("strong", {}, `${passed ? "✓" : "○"} ${sentence(name)}`), why && h("p.dim.small", {}, why));
  const ready = lane.gates.every((each) => each.passed);
  return h("section.card", {},
    h("div.line", {}, h("span.grow", {}, noteLink(lane)), tag(lane.agent), tag(ready ? "ready to merge" : "not ready", ready ? "good" : "warn")),
    h("p.dim.mono", {}, `${lane.branch} → ${lane.base} · ${lane.paths.join(", ") || "the whole project"} · ${lane.changed.length + lane.hidden_changes} changed`),
    h("ol.gates", {}, lane.gates.map(gate)), ready && h("p.foot", {}, h("code", {}, `continuum worktree merge ${lane.id}`)));
}

export default function lanes() {
  const view = region("div", (found) => found.length ? found.map(draw)
    : h("div.card", {}, empty("A lane lets an agent work in a git worktree of its own.", "continuum worktree create T-…")));
  return { content: [heading("Lanes", "A lane merges once it has passed every gate."), view], refresh: () => get("lanes").then(view.show) };
}
