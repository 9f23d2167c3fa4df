import { actionButton } from "./api.js";
import { draw, el, muted } from "./dom.js";
import { loadEvidence } from "./evidence.js";
import { badge, realmBadge } from "./lists.js";
import { selection, state, update } from "./store.js";
import { METHODS, bearing, coordinates, labels, percent, radius, time } from "./words.js";

const part = (id) => document.getElementById(id);
let shownEvidence = null;

export function drawDetail() {
  const subject = selection();
  part("detail").hidden = !subject;
  if (!subject) return;
  const isIncident = state.selected.list === "incidents";
  const status = isIncident ? subject.status : "review";
  draw(part("heading"), [subject.id, status, subject.acknowledged_at], () => [
    el("div", { className: "actions" },
      el("h2", {}, isIncident ? `Incident #${subject.id}` : "Weak sighting"),
      realmBadge(subject),
      badge(status),
      el("button", { ariaLabel: "Hide details", onclick: () => update({ selected: null }) }, "✕")),
    el("div", { className: "actions" }, ...actions(subject, status)),
  ]);
  draw(part("facts"), subject, () => [
    el("dl", {}, ...facts(subject).flatMap(definition)),
    // Far from Acknowledge, and asked twice: a stray second click must not take a fire off every screen.
    status === "acknowledged" && el("div", {},
      actionButton("Close incident", `incidents/${subject.id}/close`, { question: `Close incident #${subject.id}?` })),
  ]);
  drawEvidence(subject);
}

function actions({ id, acknowledged_by, acknowledged_at, moved }, status) {
  if (status === "new") {
    return [
      actionButton("Acknowledge", `incidents/${id}/acknowledge`, { className: "primary" }),
      moved && el("strong", { className: "bad" }, "Its position has changed since it was acknowledged."),
    ];
  }
  if (status === "acknowledged") return [muted(`By ${acknowledged_by}, ${time(acknowledged_at)}`)];
  return [actionButton("Open incident", `sightings/${id}/escalate`, { className: "primary" }), actionButton("Dismiss", `sightings/${id}/dismiss`)];
}

const definition = ([term, ...value]) => (value[0] ? [el("dt", {}, term), el("dd", {}, ...value)] : []);

function facts(subject) {
  return [
    ["Position", ...position(subject)],
    ["Seen", `${labels(subject)}, ${percent(subject.score)}`],
    ["Peak", subject.peak_c !== null && `${Math.round(subject.peak_c)} °C`],
    ["From", subject.sender],
    ["Captured", subject.captured_at && time(subject.captured_at)],
    ["First seen", subject.first_seen_at && time(subject.first_seen_at)],
    ["Last seen", subject.last_seen_at && time(subject.last_seen_at)],
    ["Sightings", subject.sighting_count],
  ];
}

function position(place) {
  if (!place.method) return ["Not known: the picture came with no position."];
  const big = (text) => el("span", { className: "coordinates" }, text);
  const where = place.lat === null
    ? [big(bearing(place.bearing_deg)), ` from ${coordinates(place.origin_lat, place.origin_lon)}`]
    : [big(coordinates(place.lat, place.lon)), ` ${radius(place.error_m)}`];
  return [...where, el("p", {}, muted(METHODS[place.method]))];
}

async function drawEvidence({ id, frame_id, labels }) {
  // A new label can mean that the other picture of the shot has arrived.
  const wanted = `${id} ${frame_id} ${labels}`;
  if (shownEvidence === wanted) return;
  if (!shownEvidence?.startsWith(`${id} `)) part("evidence").replaceChildren(muted("Loading the picture"));
  shownEvidence = wanted;
  try {
    const figures = await loadEvidence(frame_id);
    if (shownEvidence === wanted) part("evidence").replaceChildren(...figures);
  } catch (error) {
    if (shownEvidence !== wanted) return;
    shownEvidence = `${id} failed`;
    part("evidence").replaceChildren(el("p", { className: "bad" }, `The picture could not be loaded. ${error.message}`));
  }
}
