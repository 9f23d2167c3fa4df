// What is painted on the console's map. Every kind differs by line or fill as well as by colour.
import { circle, collection, destination, feature } from "../map/shapes.js";
import { addThemedLayers, token } from "../map/theme.js";
import { get, pause } from "../shell/api.js";
import { selection, state } from "../shell/store.js";
import { standing } from "../shell/words.js";
import { recordOf } from "./record.js";
import { currentZones } from "./zones.js";

const BEARING_LINE_M = 10000;
const COVERAGE_MS = 5000;
const painted = new Map();

export const placed = (list) => [...state[list].values()].filter(({ method }) => method);
/** Where a pin goes: on the position, or for a bearing, where it starts. */
export const anchor = (place) => (place.lat === null ? [place.origin_lon, place.origin_lat] : [place.lon, place.lat]);

function uncertainty(place) {
  if (place.lat !== null) return circle(place.lat, place.lon, place.error_m);
  return { type: "LineString", coordinates: [anchor(place), destination(anchor(place), place.bearing_deg, BEARING_LINE_M)] };
}

export function extentOf(subject) {
  const shapes = [uncertainty(subject), subject.outline, subject.alarm_place && uncertainty(subject.alarm_place)].filter(Boolean);
  return shapes.flatMap(({ type, coordinates }) => coordinates.flat({ LineString: 0, Polygon: 1, MultiPolygon: 2 }[type]));
}

export function addLayers(map) {
  for (const id of ["coverage", "zones", "footprints", "uncertainty", "outlines", "hotspots", "places", "sketch"]) {
    map.addSource(id, { type: "geojson", data: collection() });
  }
  addThemedLayers(map, layers);
  followCoverage(map);
}

function layers() {
  const [accent, alarm, caution, good, grey, panel] = ["accent", "alarm", "caution", "good", "muted", "panel"].map((name) => token(`--${name}`));
  const byStanding = ["match", ["get", "standing"], ["new", "wildfire"], alarm, ["claimed", "second_look"], caution, grey];
  const only = (type) => ["==", ["geometry-type"], type];
  const kind = (name) => ["==", ["get", "kind"], name];
  const fill = (source, filter, colour, opacity) =>
    ({ id: `${source}-fill`, source, filter, type: "fill", paint: { "fill-color": colour, "fill-opacity": opacity } });
  const line = (id, source, filter, colour, width, paint = {}) =>
    ({ id, source, filter, type: "line", paint: { "line-color": colour, "line-width": width, ...paint } });
  const dots = (source, colour, radius) => ({
    id: `${source}-dots`, source, type: "circle", filter: only("Point"),
    paint: { "circle-color": colour, "circle-radius": radius, "circle-stroke-color": panel, "circle-stroke-width": 1.5 },
  });
  return [
    fill("coverage", kind("covered"), accent, 0.1),
    line("tracks", "coverage", kind("track"), accent, 1.5, { "line-opacity": 0.6 }),
    fill("zones", true, good, 0.1),
    line("zone-edges", "zones", true, good, 2, { "line-dasharray": [1, 1.5] }),
    fill("footprints", true, accent, 0.12),
    line("footprint-edges", "footprints", true, accent, 1),
    fill("uncertainty", only("Polygon"), byStanding, 0.08),
    line("error-circles", "uncertainty", only("Polygon"), byStanding, 1.5),
    line("bearings", "uncertainty", only("LineString"), byStanding, 2, { "line-dasharray": [4, 2] }),
    fill("outlines", true, alarm, 0.45),
    line("outline-edges", "outlines", true, alarm, 2.5),
    dots("hotspots", alarm, 3.5),
    dots("places", byStanding, 5),
    line("sketch-edges", "sketch", only("LineString"), good, 2),
    dots("sketch", good, 5),
  ];
}

export function drawLayers(map) {
  const subjects = [...placed("review"), ...placed("incidents")];
  const doubts = subjects.flatMap((subject) => [subject, subject.alarm_place].filter(Boolean).map(
    ({ lat, lon, error_m, bearing_deg, origin_lat, origin_lon }) => ({ lat, lon, error_m, bearing_deg, origin_lat, origin_lon, standing: standing(subject) })));
  const footprints = (state.status?.drones ?? []).filter((drone) => drone.state !== "landed").map(({ footprint }) => footprint);
  const hotspots = (state.selected?.list === "incidents" && recordOf(selection())?.hotspots) || [];
  paint(map, "uncertainty", doubts, (place) => feature(uncertainty(place), { standing: place.standing }));
  const places = ["review", "incidents"].flatMap((list) =>
    placed(list).filter(({ lat }) => lat !== null).map((subject) => ({ list, id: subject.id, standing: standing(subject), at: anchor(subject) })));
  paint(map, "places", places, ({ at, ...properties }) => feature({ type: "Point", coordinates: at }, properties));
  paint(map, "outlines", subjects.map(({ outline }) => outline), (outline) => feature(outline));
  paint(map, "zones", currentZones().map(({ id }) => id), (id) => feature(state.zones.get(id).area));
  paint(map, "footprints", footprints, (ring) => feature({ type: "Polygon", coordinates: [[...ring, ring[0]]] }));
  paint(map, "hotspots", hotspots, ({ lat, lon }) => feature({ type: "Point", coordinates: [lon, lat] }));
}

function paint(map, source, items, toFeature) {
  const signature = JSON.stringify(items);
  if (painted.get(source) === signature) return;
  painted.set(source, signature);
  map.getSource(source).setData(collection(items.filter(Boolean).map(toFeature)));
}

async function followCoverage(map) {
  for (;; await pause(COVERAGE_MS)) {
    // The banners already say when the server cannot be reached.
    const coverage = !document.hidden && (await get("coverage").catch(() => null));
    if (coverage) paint(map, "coverage", coverage.features, (each) => each);
  }
}
