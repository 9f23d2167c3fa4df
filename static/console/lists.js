import { actionButton } from "../shell/api.js";
import { realmBadge, standingBadge } from "../shell/badges.js";
import { draw, drawList, el, muted } from "../shell/dom.js";
import { isAlarming, isSelected, select, state } from "../shell/store.js";
import { age, capitalised, labels, percent, placeInBrief, standing, time } from "../shell/words.js";
import { headline, lines, thumbnail } from "./parts.js";
import { currentZones, drawZone } from "./zones.js";

const MUTED = ["known_burn", "false_alarm", "silenced"];
const MOST_PRESSING_FIRST = ["claimed", "second_look", "wildfire", "new", ...MUTED];

const newestFirst = (items) => [...items.values()].sort((a, b) => b.id - a.id);
const rank = (incident) => (isAlarming(incident) ? -1 : MOST_PRESSING_FIRST.indexOf(standing(incident)));

export function drawLists() {
  if (state.seq === null) return;
  const open = newestFirst(state.incidents).filter(({ status }) => status !== "closed").sort((a, b) => rank(a) - rank(b));
  const [loud, quiet] = [false, true].map((isMuted) => open.filter((each) => MUTED.includes(standing(each)) === isMuted));
  document.querySelector("#incidents .empty").textContent = quiet.length ? "None but those that are muted." : "No open incidents.";
  drawSection("incidents", loud, drawIncident);
  drawSection("muted", quiet, drawIncident);
  drawSection("review", newestFirst(state.review), (row, sighting) =>
    drawSubject(row, "review", sighting, `${labels(sighting)} ${percent(sighting.score)}`, `${time(sighting.captured_at)} · ${sighting.sender}`));
  drawSection("failures", [...state.failures.values()], drawFailure);
  drawSection("zones", currentZones(), drawZone);
  if (state.status) drawSection("drones", state.status.drones, drawDrone);
  document.getElementById("unlisted").hidden = !state.unlisted;
  document.querySelector("#unlisted span").textContent = `${state.unlisted} more are not shown.`;
}

function drawSection(id, items, drawItem) {
  const section = document.getElementById(id);
  const empty = section.querySelector(".empty");
  section.hidden = !items.length && !empty;
  if (empty) empty.hidden = items.length > 0;
  section.querySelector("h2 span").textContent = items.length || "";
  drawList(section.querySelector("ul"), items, drawItem);
}

function drawIncident(row, incident) {
  const isNews = incident.status === "new" && incident.alarm_reason !== "first";
  const who = incident.status === "claimed" ? incident.claimed_by : incident.sender;
  const footnote = isNews ? incident.alarm_text : `${time(incident.last_seen_at)} · ${who}`;
  drawSubject(row, "incidents", incident, `#${incident.id} ${labels(incident)}`, footnote);
}

function drawSubject(row, list, subject, title, footnote) {
  const button = row.firstChild ?? row.appendChild(el("button", { onclick: () => select(list, subject.id) }));
  button.className = `row ${standing(subject)} ${subject.realm}`;
  button.ariaCurrent = isSelected(list, subject.id);
  draw(button, [title, footnote, button.className, subject.frame_id, placeInBrief(subject)], () => [
    button.querySelector(`img[src*="/${subject.frame_id}/"]`) ?? thumbnail(subject.frame_id),
    lines(headline(title, standingBadge(subject)), el("span", {}, placeInBrief(subject)), el("span", {}, realmBadge(subject.realm), muted(footnote))),
  ]);
}

function drawFailure(row, upload) {
  row.className = "row";
  draw(row, upload, () => [
    lines(
      el("strong", {}, upload.name),
      el("span", { className: "bad wrap" }, upload.error),
      muted(`${time(upload.received_at)} · ${upload.sender}`),
      el("span", { className: "actions" },
        actionButton("Retry", `uploads/${upload.id}/retry`), actionButton("Dismiss", `uploads/${upload.id}/dismiss`)),
    ),
  ]);
}

function drawDrone(row, drone) {
  const button = row.firstChild ?? row.appendChild(el("button", { className: "row" }));
  button.onclick = () => select("frames", drone.last_frame_id);
  button.disabled = !drone.last_frame_id;
  const lastFrame = drone.last_frame_at ? `Last frame ${age(drone.last_frame_at)} ago` : "No frames yet";
  const stream = state.status.streams.find(({ drone_id }) => drone_id === drone.id);
  const isSilent = state.status.faults.some(({ key }) => key === `silent:${drone.id}`);
  const battery = drone.battery_percent !== null && `battery ${Math.round(drone.battery_percent)}%`;
  const reported = [drone.state, battery, drone.telemetry_at && `${age(drone.telemetry_at)} ago`].filter(Boolean).join(" · ");
  draw(button, [drone, lastFrame, stream, reported, isSilent], () => [
    lines(
      headline(drone.name, muted(lastFrame)),
      isSilent ? el("strong", { className: "bad" }, `Silent in flight for ${age(drone.heard_at)}`) : reported && muted(capitalised(reported)),
      stream && el("span", { className: `wrap ${stream.state === "live" ? "muted" : "caution"}` }, `Stream ${stream.state}. ${stream.reason}`),
      drone.could_not_see && el("span", { className: "caution" }, `Could not see: ${drone.could_not_see}`),
    ),
  ]);
}
