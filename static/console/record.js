// An incident's hotspots, and who did what with it and when.
import { postJson } from "../shell/api.js";
import { draw, el, muted } from "../shell/dom.js";
import { state } from "../shell/store.js";
import { coordinates, radius, temperature } from "../shell/units.js";
import { count, time } from "../shell/words.js";
import { copyable } from "./facts.js";
import { following } from "./following.js";
import { complain } from "./triage.js";

const latest = following();
const form = document.getElementById("note");
const drafts = new Map(); // a half-typed note stays with its own incident
let draftOf = null;

export const recordOf = (incident) => incident && latest(`incidents/${incident.id}/record`, incident.heard);

export function startNotes() {
  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [id, text] = [state.selected.id, form.text.value];
    form.reset();
    await postJson(`incidents/${id}/notes`, { text }).catch((error) => {
      if (draftOf === id) form.text.value = text;
      else drafts.set(id, text);
      complain(error);
    });
  });
}

export function drawRecord(incident) {
  const { hotspots = [], steps = [] } = recordOf(incident) ?? {};
  document.getElementById("record").hidden = !incident;
  if (form && incident && incident.id !== draftOf) {
    drafts.set(draftOf, form.text.value);
    [form.text.value, draftOf] = [drafts.get(incident.id) ?? "", incident.id];
  }
  draw(document.querySelector("#record ol"), steps, () => steps.toReversed().map(step));
  const container = document.getElementById("hotspots");
  const open = container.firstChild?.open ?? false;
  draw(container, hotspots, () => [
    hotspots.length > 0 && el("details", { open }, el("summary", {}, count(hotspots.length, "hotspot")), el("ol", {}, ...hotspots.map(hotspot))),
  ]);
}

function step({ at, user, text, kind, is_undone }) {
  return el("li", { className: kind }, muted(time(at)), el("span", {}, el(is_undone ? "s" : "span", {}, text), user && muted(` · ${user}`)));
}

function hotspot({ lat, lon, error_m, peak_c }) {
  return el("li", {}, copyable(coordinates(lat, lon)), ` ${radius(error_m)}`, peak_c !== null && ` · ${temperature(peak_c)}`);
}
