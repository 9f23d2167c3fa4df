// The pictures of what is selected: one shot at a time, and a filmstrip of the others.
import { get } from "../shell/api.js";
import { draw, el, muted } from "../shell/dom.js";
import { update } from "../shell/store.js";
import { time } from "../shell/words.js";
import { figure } from "./figure.js";
import { following } from "./following.js";
import { thumbnail } from "./parts.js";

const container = document.getElementById("evidence");
const filmstripOf = following();
let subjectKey = null;
let chosenFrameId = null; // set by a click in the filmstrip, or by starting to study a picture
let loaded = null;
let strip = [];
let frameId = null;

export const shownSighting = () => strip.find(({ frame_id }) => frame_id === frameId);

// A better picture must not replace the one that someone has zoomed into.
for (const gesture of ["pointerdown", "click"]) container.addEventListener(gesture, () => (chosenFrameId = frameId));

export function drawEvidence(list, subject) {
  const key = `${list} ${subject.id} ${subject.alarmed_at}`;
  if (key !== subjectKey) {
    [subjectKey, chosenFrameId, loaded] = [key, null, null];
    container.replaceChildren(el("p", { className: "placeholder" }, "Loading the picture"));
  }
  strip = (list === "incidents" && filmstripOf(`incidents/${subject.id}/filmstrip`, [subject.sighting_count, subject.frame_id])) || [];
  frameId = chosenFrameId ?? subject.frame_id;
  const shots = strip.filter(({ frame_id }, index) => frame_id !== strip[index - 1]?.frame_id);
  draw(document.getElementById("filmstrip"), [shots.map(({ id }) => id), frameId], () => (shots.length > 1 ? shots.map(still) : []));
  // A new label can mean that the other picture of the shot has arrived.
  load(`${frameId} ${subject.labels} ${shownSighting()?.marked_xy ?? null}`);
}

export function stepThroughTime(by) {
  const ids = [...new Set(strip.map(({ frame_id }) => frame_id))];
  choose(ids[ids.indexOf(frameId) + by] ?? frameId);
}

function choose(id) {
  [chosenFrameId, loaded] = [id, null];
  update();
}

function still({ frame_id, captured_at }) {
  const onclick = () => choose(frame_id);
  return el("li", {}, el("button", { name: `still-${frame_id}`, ariaPressed: frame_id === frameId, onclick }, thumbnail(frame_id), time(captured_at)));
}

async function load(wanted) {
  if (loaded === wanted) return;
  loaded = wanted;
  const [id, mark] = [frameId, shownSighting()?.marked_xy];
  let children;
  try {
    const frame = await get(`frames/${id}`);
    const partner = frame.partner_id && (await get(`frames/${frame.partner_id}`));
    children = [figure(frame, mark), partner && figure(partner)].filter(Boolean);
  } catch (error) {
    const retry = el("button", { onclick: () => choose(id) }, "Try again");
    children = [el("p", { className: "placeholder" }, el("span", { className: "bad" }, "The picture could not be loaded."), muted(error.message), retry)];
  }
  if (loaded === wanted) container.replaceChildren(...children);
}
