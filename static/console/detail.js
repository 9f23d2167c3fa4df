// The panel beside the map: an incident, a weak sighting, or a frame.
import { realmBadge, standingBadge } from "../shell/badges.js";
import { draw, el } from "../shell/dom.js";
import { selection, state, update } from "../shell/store.js";
import { labels } from "../shell/words.js";
import { drawEvidence } from "./evidence.js";
import { facts, position } from "./facts.js";
import { drawRecord, recordOf } from "./record.js";
import { tools } from "./tools.js";
import { triage, triageOfSighting } from "./triage.js";

const part = (id) => document.getElementById(id);
let shown = null;

export function drawDetail() {
  const subject = selection();
  const { list, id } = state.selected ?? {};
  part("detail").hidden = !subject && list !== "frames";
  if (shown !== `${list} ${id}`) {
    part("detail").scrollTop = 0;
    if (list) scrollTo(0, 0); // on a phone, the details are above the lists
  }
  shown = `${list} ${id}`;
  if (part("detail").hidden) return;

  const incident = list === "incidents" ? subject : null;
  const title = { incidents: () => `#${id} ${labels(subject)}`, review: () => "Weak sighting", frames: () => "Frame" }[list]();
  draw(part("heading"), [shown, title, incident?.version], () => [
    el("div", { className: "headline" },
      el("h2", {}, title),
      subject && realmBadge(subject.realm),
      subject && standingBadge(subject),
      el("button", { className: "quiet", ariaLabel: "Hide details", onclick: () => update({ selected: null }) }, "✕")),
    ...(incident ? triage(incident) : [subject && triageOfSighting(subject)]),
  ]);
  const { method, lat, lon, error_m, bearing_deg, alarm_place, status } = subject ?? {};
  draw(part("position"), [shown, method, lat, lon, error_m, bearing_deg, alarm_place, status], () => (subject ? position(subject) : []));
  draw(part("facts"), subject ?? null, () => [subject && facts(subject)]);
  drawEvidence(list, subject ?? { id, frame_id: id });
  drawRecord(incident);
  const undoable = recordOf(incident)?.can_undo;
  draw(part("tools"), [shown, incident?.version, method, undoable, incident?.sighting_count > 1], () => (incident ? tools(incident, undoable) : []));
}
