// Pins and drones are elements, not paint, so that they can be read, focused and pressed.
import { el } from "../shell/dom.js";
import { isAlarming, isSelected, select, state } from "../shell/store.js";
import { standing, STANDINGS } from "../shell/words.js";
import { Marker } from "../vendor/maplibre-gl/maplibre-gl.mjs";
import { anchor, placed } from "./map-layers.js";

const ABOVE_PX = 22; // a pin stands on its point, so as not to hide a small outline
const ALONG_PX = 60; // a bearing has no point, so its pin sits on its line
const MOST_PINS = 50; // each costs the page time whenever the map moves; the rest are painted as dots
const markers = new Map();

export const placedDrones = () => state.status?.drones.filter(({ lat }) => lat !== null) ?? [];

function mostPressing(map) {
  const view = map.getBounds();
  const rank = ({ list, subject }) =>
    (isSelected(list, subject.id) ? 0 : 8) + (view.contains(anchor(subject)) ? 0 : 4) + (isAlarming(subject) ? 0 : 2) + (list === "review");
  const all = ["incidents", "review"].flatMap((list) => placed(list).map((subject) => ({ list, subject })));
  return all.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_PINS);
}

export function drawMarkers(map) {
  const stale = new Set(markers.keys());

  function place(key, point, build, offset = [0, 0]) {
    stale.delete(key);
    if (!markers.has(key)) markers.set(key, new Marker({ element: el("div", {}, build()) }).setLngLat(point).addTo(map));
    const marker = markers.get(key);
    if (marker.placed !== String([point, offset])) marker.setLngLat(point).setOffset(offset).placed = String([point, offset]);
    return marker.getElement().firstChild;
  }

  for (const { id, name, lat, lon, heading, state: flight } of placedDrones()) {
    const drone = place(`drone ${id}`, [lon, lat], () => el("div", {}, el("i"), el("span")));
    drone.className = `drone ${flight} ${heading === null ? "" : "headed"}`;
    drone.firstChild.style.rotate = `${heading ?? 0}deg`;
    drone.lastChild.textContent = name;
  }
  for (const { list, subject } of mostPressing(map)) {
    const { id, realm, lat, bearing_deg } = subject;
    const angle = (bearing_deg * Math.PI) / 180;
    const offset = lat === null ? [ALONG_PX * Math.sin(angle), -ALONG_PX * Math.cos(angle)] : [0, -ABOVE_PX];
    const build = () => el("button", { tabIndex: -1, onclick: () => select(list, id) }, list === "review" ? "?" : String(id));
    const pin = place(`${list} ${id}`, anchor(subject), build, offset);
    pin.className = `pin ${standing(subject)} ${realm} ${lat === null ? "on-a-line" : ""}`;
    pin.ariaLabel = list === "review" ? "Weak sighting" : `Incident ${id}, ${STANDINGS[standing(subject)].toLowerCase()}`;
    pin.ariaCurrent = isSelected(list, id);
  }
  for (const key of stale) {
    markers.get(key).remove();
    markers.delete(key);
  }
}
