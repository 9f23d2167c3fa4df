import { LngLatBounds, Map as MapLibre, Marker, NavigationControl, ScaleControl } from "../vendor/maplibre-gl/maplibre-gl.mjs";
import { el } from "./dom.js";
import { mapStyle } from "./map-style.js";
import { anchor, graticule, outline, uncertainty } from "./shapes.js";
import { isSelected, select, selection, state } from "./store.js";

const markers = new Map();
let map;
let ready = false;
let following = true; // keeps every incident in view, until someone moves the map
let framed = "";
let centredOn = null;
let drawnShapes = "";

export function startMap() {
  map = new MapLibre({ container: "map", style: mapStyle(), center: [0, 25], zoom: 1, dragRotate: false, maxPitch: 0 });
  map.addControl(new NavigationControl({ showCompass: false })).addControl(new ScaleControl());
  map.on("error", ({ error, sourceId }) => sourceId === "tiles" || console.error(error));
  map.on("movestart", ({ originalEvent }) => { following &&= !originalEvent; });
  map.on("wheel", () => { following = false; });
  map.on("resize", () => following && frameAll());
  map.on("moveend", drawGraticule);
  map.on("style.load", () => {
    ready = true;
    drawGraticule();
    drawMap();
  });
  document.getElementById("show-all").onclick = () => {
    following = true;
    frameAll();
  };
}

function drawGraticule() {
  if (ready) map.getSource("graticule").setData(graticule(map.getBounds().toArray()));
}

const placed = (list) => [...state[list].values()].filter((subject) => subject.method);
const placedDrones = () => state.status?.drones.filter((drone) => drone.lat !== null) ?? [];

export function drawMap() {
  if (!ready) return;
  const pins = ["review", "incidents"].flatMap((list) =>
    placed(list).map((subject) => ({ list, subject, status: subject.status ?? "review" })));
  const stale = new Set(markers.keys());
  for (const { list, subject, status } of pins) {
    const pin = place(`${list} ${subject.id}`, anchor(subject), stale, () =>
      el("button", { onclick: () => select(list, subject.id) }, list === "review" ? "?" : String(subject.id)));
    pin.classList.remove("new", "acknowledged");
    pin.classList.add("pin", status, subject.realm);
    pin.ariaLabel = list === "review" ? "Weak sighting" : `Incident ${subject.id}, ${status}`;
    pin.ariaCurrent = isSelected(list, subject.id);
  }
  for (const { id, name, lat, lon } of placedDrones()) {
    place(`drone ${id}`, [lon, lat], stale, () => el("div", { className: "drone" }, "✢", el("span", {}, name)));
  }
  for (const key of stale) {
    markers.get(key).remove();
    markers.delete(key);
  }

  const shapes = JSON.stringify(pins.map(({ subject, status }) => [anchor(subject), subject.error_m, subject.bearing_deg, status]));
  if (shapes !== drawnShapes) {
    drawnShapes = shapes;
    const features = pins.map(({ subject, status }) => uncertainty(subject, { status }));
    map.getSource("uncertainty").setData({ type: "FeatureCollection", features });
  }
  moveView([...markers.keys()].join());
}

function place(key, point, stale, build) {
  stale.delete(key);
  if (!markers.has(key)) markers.set(key, new Marker({ element: build() }).setLngLat(point).addTo(map));
  return markers.get(key).setLngLat(point).getElement();
}

function moveView(markerKeys) {
  const chosen = selection();
  if (following && markerKeys !== framed) frameAll();
  else if (state.selected !== centredOn && chosen?.method) {
    following = false;
    frame(outline(chosen));
  }
  [framed, centredOn] = [markerKeys, state.selected];
}

function frameAll() {
  const subjects = placed("incidents").length ? placed("incidents") : placed("review");
  frame(subjects.length ? subjects.flatMap(outline) : placedDrones().map(({ lat, lon }) => [lon, lat]));
}

function frame(points) {
  if (!points.length) return;
  const bounds = points.reduce((box, point) => box.extend(point), new LngLatBounds());
  map.fitBounds(bounds, { padding: 60, maxZoom: 15, animate: false });
}
