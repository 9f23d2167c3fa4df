// Plays a flight's frames in the order they were taken. The map keeps time; pictures follow as fast as they load.
import { get } from "../shell/api.js";
import { standingBadge } from "../shell/badges.js";
import { el, muted } from "../shell/dom.js";
import { coordinates, onPreference } from "../shell/units.js";
import { labels, placeInBrief } from "../shell/words.js";
import { findingOf, kindOf, pictureOf } from "./findings.js";
import { flightTime, lines, number, showWhen, svg } from "./parts.js";
import { startReplayMap } from "./replay-map.js";
import { say, sayFailed } from "./state.js";

const LONGEST_STEP_MS = 10000; // a longer pause in the flight is skipped
const TICK_MS = 100;
const path = `flights/${document.querySelector("main").dataset.flight}`;
const [play, speed, camera, position, view] = ["play", "speed", "camera", "position", "frame"].map((id) => document.getElementById(id));
let flight, recorded, frames, incidents, map, playing;
let shown = { frame: null, isLoading: false };

const current = () => frames[position.valueAsNumber];

async function load() {
  try {
    showWhen((flight = await get(path)));
    [recorded, incidents] = [[], new Map()];
    for (let after = 0; after !== null;) {
      say("Loading…", el("progress", { value: recorded.length, max: flight.frames, ariaLabel: "Frames loaded" }));
      const page = await get(`${path}/frames?after=${after}`, 30000);
      recorded.push(...page.frames);
      page.incidents.forEach((incident) => incidents.has(incident.id) || incidents.set(incident.id, incident));
      after = page.next;
    }
  } catch (error) {
    return sayFailed("The flight could not be loaded", error, load);
  }
  if (!recorded.length) return say("This flight has no frames");
  say("");
  document.getElementById("results").hidden = false;
  recorded.sort((a, b) => a.at_ms - b.at_ms || a.id - b.id);
  camera.hidden = !flight.thermal || flight.thermal === flight.frames;
  chooseCamera();
  drawIncidents();
  map = await startReplayMap(recorded, [...incidents.values()], jumpTo).catch(() => null);
  seek(position.valueAsNumber);
  map?.showFootprint(shown.frame);
}

function chooseCamera() {
  const at = frames ? current().at_ms : -Infinity;
  frames = recorded.filter(({ modality }) => !camera.value || modality === camera.value);
  position.max = frames.length - 1;
  const spans = { alert: "0V20", review: "10V20", unseen: "20V30" };
  const ticks = (kind) => frames.map((frame, index) => (kindOf(frame) === kind ? `M${index} ${spans[kind]}` : "")).join("");
  const marks = document.getElementById("marks");
  marks.setAttribute("viewBox", `0 0 ${Math.max(frames.length - 1, 1)} 30`);
  marks.replaceChildren(svg("path", { d: `M0 20H${frames.length - 1}` }), ...["unseen", "review", "alert"].map((kind) => svg("path", { class: kind, d: ticks(kind) })));
  seek(Math.max(frames.findLastIndex(({ at_ms }) => at_ms <= at), 0));
}

function jumpTo(frameId) {
  if (!frames.some(({ id }) => id === frameId)) {
    camera.value = "";
    chooseCamera();
  }
  stop();
  seek(frames.findIndex(({ id }) => id === frameId));
}

function seek(index) {
  position.value = index;
  position.ariaValueText = `${flightTime(flight, current().at_ms)}, frame ${number(index + 1)} of ${number(frames.length)}`;
  document.getElementById("clock").textContent = position.ariaValueText;
  // A run of frames with one finding is one stop.
  const isStop = (frame, at) => kindOf(frame) !== "clear" && kindOf(frames[at - 1] ?? {}) !== kindOf(frame);
  const stops = { back: frames.findLast((frame, at) => at < index && isStop(frame, at)), onward: frames.find((frame, at) => at > index && isStop(frame, at)) };
  for (const [id, frame] of Object.entries(stops)) Object.assign(document.getElementById(id), { disabled: !frame, onclick: () => jumpTo(frame.id) });
  map?.showAt(current());
  showFrame();
}

async function showFrame() {
  const { id, at_ms } = current();
  if (shown.isLoading || shown.frame?.id === id) return;
  shown.isLoading = true;
  try {
    const frame = await get(`frames/${id}`);
    shown = { frame, at_ms, picture: await pictureOf(frame) };
    drawFrame();
  } catch (error) {
    shown = {};
    view.className = "tile";
    view.replaceChildren(el("div", { className: "shot" }, el("p", {}, `This frame could not be loaded. ${error.message}`)));
  }
  map?.showFootprint(shown.frame);
  if (current().id !== id) showFrame();
}

function drawFrame() {
  const { frame, at_ms, picture } = shown;
  view.className = `tile ${kindOf(frame)}`;
  view.replaceChildren(picture, el("footer", {}, findingOf(frame), el("p", { className: "facts" },
    el("span", {}, flightTime(flight, at_ms)),
    el("span", {}, frame.lat === null ? "No position" : `Drone at ${coordinates(frame.lat, frame.lon)}`),
    el("a", { href: `/#frame=${frame.id}` }, "Open in the console"))));
}

function drawIncidents() {
  const rows = [...incidents.values()].map((incident) => el("li", {},
    lines(el("a", { href: `/#incident=${incident.id}` }, `#${incident.id} ${labels(incident)}`), placeInBrief(incident)),
    standingBadge(incident),
    el("button", { ariaLabel: `First seen: incident ${incident.id}`, onclick: () => jumpTo(incident.frame_id) }, "First seen")));
  document.getElementById("incidents").replaceChildren(...(rows.length ? rows : [el("li", {}, muted("None."))]));
}

function start() {
  if (position.valueAsNumber === frames.length - 1) seek(0);
  let [before, owedMs] = [performance.now(), 0];
  play.textContent = "Pause";
  playing = setInterval(() => {
    owedMs += (performance.now() - before) * speed.value;
    before = performance.now();
    let index = position.valueAsNumber;
    const stepMs = () => Math.min(frames[index + 1].at_ms - frames[index].at_ms, LONGEST_STEP_MS);
    for (; frames[index + 1] && owedMs >= stepMs(); index++) owedMs -= stepMs();
    if (index !== position.valueAsNumber) seek(index);
    if (!frames[index + 1]) stop();
  }, TICK_MS);
}

function stop() {
  playing = clearInterval(playing);
  play.textContent = "Play";
}

play.onclick = () => (playing ? stop() : start());
position.oninput = () => seek(position.valueAsNumber);
camera.onchange = chooseCamera;
onPreference(() => {
  if (shown.frame) drawFrame();
  if (frames) drawIncidents();
});
load();
