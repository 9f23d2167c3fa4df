import { createMap, showAll } from "../map/base.js";
import { circle, collection, feature } from "../map/shapes.js";
import { addThemedLayers, token } from "../map/theme.js";
import { el } from "../shell/dom.js";
import { Marker } from "../vendor/maplibre-gl/maplibre-gl.mjs";
import { kindOf } from "./findings.js";

const MOST_TRAIL_POINTS = 2000;

const layers = () => [
  { id: "errors", source: "errors", type: "fill", paint: { "fill-color": token("--alarm"), "fill-opacity": 0.12, "fill-outline-color": token("--alarm") } },
  { id: "footprint", source: "footprint", type: "fill", paint: { "fill-color": token("--accent"), "fill-opacity": 0.18, "fill-outline-color": token("--accent") } },
  { id: "route", source: "route", type: "line", paint: { "line-color": token("--muted"), "line-width": 1.2, "line-dasharray": [2, 2] } },
  { id: "trail", source: "trail", type: "line", paint: { "line-color": token("--accent"), "line-width": 2.5 } },
  {
    id: "findings", source: "findings", type: "circle",
    paint: {
      "circle-radius": ["match", ["get", "kind"], "alert", 4, 2.5],
      "circle-color": ["match", ["get", "kind"], "alert", token("--alarm"), "review", token("--caution"), token("--panel")],
      "circle-stroke-color": ["match", ["get", "kind"], "unseen", token("--text"), token("--panel")],
      "circle-stroke-width": 1,
    },
  },
];

/** A click on the track calls `jumpTo` with the id of the nearest frame. */
export async function startReplayMap(frames, incidents, jumpTo) {
  const placed = frames.filter(({ lat }) => lat !== null);
  const pinned = incidents.filter(({ lat, method }) => lat !== null && method !== "drone");
  if (!placed.length) {
    document.getElementById("map").append(el("p", { className: "state" }, "No frame of this flight has a position."));
    return null;
  }
  const point = ({ lat, lon }) => [lon + 360 * Math.round((placed[0].lon - lon) / 360), lat]; // on one side of the antimeridian
  const line = (through) => feature({ type: "LineString", coordinates: through.map(point) });

  const map = await createMap("map");
  const sources = {
    errors: collection(pinned.map(({ lat, lon, error_m }) => feature(circle(lat, lon, error_m)))),
    footprint: collection(),
    route: line(placed),
    trail: collection(),
    findings: collection(placed.filter((frame) => kindOf(frame) !== "clear").map((frame) => feature({ type: "Point", coordinates: point(frame) }, { kind: kindOf(frame) }))),
  };
  Object.entries(sources).forEach(([id, data]) => map.addSource(id, { type: "geojson", data }));
  addThemedLayers(map, layers);
  for (const incident of pinned) {
    const element = el("button", { className: "spot isolated", ariaLabel: `Incident ${incident.id}`, onclick: () => jumpTo(incident.frame_id) }, `#${incident.id}`);
    new Marker({ element }).setLngLat(point(incident)).addTo(map);
  }
  const drone = new Marker({ element: el("div", { className: "craft", role: "img", ariaLabel: "The drone" }) }).setLngLat(point(placed[0])).addTo(map);
  showAll(map, [...placed, ...pinned].map(point));

  map.on("click", ({ point: clicked, originalEvent }) => {
    const gaps = placed.map((frame) => map.project(point(frame)).dist(clicked));
    const least = gaps.reduce((a, b) => Math.min(a, b));
    if (least < 20 && originalEvent.target === map.getCanvas()) jumpTo(placed[gaps.indexOf(least)].id);
  });

  const every = Math.ceil(placed.length / MOST_TRAIL_POINTS);
  return {
    showAt(frame) {
      const flown = placed.filter(({ at_ms }, index) => index % every === 0 && at_ms <= frame.at_ms);
      map.getSource("trail").setData(line(frame.lat === null ? flown : [...flown, frame]));
      drone.getElement().hidden = frame.lat === null;
      if (frame.lat !== null) drone.setLngLat(point(frame));
    },
    showFootprint(frame) {
      map.getSource("footprint").setData(frame?.footprint ? feature({ type: "Polygon", coordinates: [frame.footprint] }) : collection());
    },
  };
}
