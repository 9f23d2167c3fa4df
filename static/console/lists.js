import { actionButton } from "./api.js";
import { draw, drawList, el, muted } from "./dom.js";
import { isAlarming, isSelected, select, state } from "./store.js";
import { age, capitalised, count, labels, percent, placeInBrief, time } from "./words.js";

const newestFirst = (items) => [...items.values()].sort((a, b) => b.id - a.id);
export const lines = (...children) => el("span", { className: "lines" }, ...children);
export const headline = (title, aside) => el("span", { className: "headline" }, el("strong", {}, title), aside);
export const badge = (status) =>
  el("span", { className: `badge ${status}` }, { new: "NEW", acknowledged: "Acknowledged", review: "Unsure" }[status]);
export const realmBadge = ({ realm }) => realm !== "current" && el("span", { className: "badge realm" }, capitalised(realm));

export function drawLists() {
  if (state.seq === null) return;
  const incidents = newestFirst(state.incidents).sort((a, b) => isAlarming(b) - isAlarming(a));
  drawSection("incidents", incidents, (row, incident) =>
    drawSubject(row, "incidents", incident, `#${incident.id} ${labels(incident)}`, incident.status,
      `${time(incident.last_seen_at)} · ${count(incident.sighting_count, "sighting")} · ${incident.sender}`));
  document.querySelector("#incidents .empty").textContent = "No open incidents.";
  drawSection("review", newestFirst(state.review), (row, sighting) =>
    drawSubject(row, "review", sighting, `${labels(sighting)} ${percent(sighting.score)}`, "review",
      `${time(sighting.captured_at)} · ${sighting.sender}`));
  drawSection("failures", [...state.failures.values()], drawFailure);
  if (state.status) drawSection("drones", state.status.drones, drawDrone);
}

function drawSection(id, items, drawItem) {
  const section = document.getElementById(id);
  const empty = section.querySelector(".empty");
  section.hidden = !items.length && !empty;
  if (empty) empty.hidden = items.length > 0;
  section.querySelector("h2 span").textContent = items.length || "";
  drawList(section.querySelector("ul"), items, drawItem);
}

function drawSubject(row, list, subject, title, status, footnote) {
  const button = row.firstChild ?? row.appendChild(el("button", { onclick: () => select(list, subject.id) }));
  button.className = `row ${status} ${subject.realm}`;
  button.ariaCurrent = isSelected(list, subject.id);
  draw(button, subject, () => [
    el("img", { alt: "", loading: "lazy", src: `/api/v1/frames/${subject.frame_id}/picture?thumbnail=true` }),
    lines(headline(title, badge(status)), el("span", {}, placeInBrief(subject)), el("span", {}, realmBadge(subject), muted(footnote))),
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
  const lastFrame = drone.last_frame_at ? `Last frame ${age(drone.last_frame_at)} ago` : "No frames yet";
  const stream = state.status.streams.find(({ drone_id }) => drone_id === drone.id);
  const battery = drone.battery_percent !== null && `battery ${Math.round(drone.battery_percent)}%`;
  const reported = drone.telemetry_at && [drone.state || "reported", battery, `${age(drone.telemetry_at)} ago`].filter(Boolean).join(" · ");
  row.className = "row";
  draw(row, [drone, lastFrame, stream, reported], () => [
    lines(
      headline(drone.name, muted(lastFrame)),
      reported && muted(capitalised(reported)),
      stream && el("span", { className: `wrap ${stream.state === "live" ? "muted" : "caution"}` }, `Stream ${stream.state}. ${stream.reason}`),
      drone.could_not_see && el("span", { className: "caution" }, `Could not see: ${drone.could_not_see}`),
    ),
  ]);
}
