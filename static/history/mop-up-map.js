import { createMap, showAll } from "../map/base.js";
import { circle, collection, feature } from "../map/shapes.js";
import { addThemedLayers, token } from "../map/theme.js";
import { el } from "../shell/dom.js";
import { Marker } from "../vendor/maplibre-gl/maplibre-gl.mjs";
import { extentOf, shortClass, spotClass } from "./hotspots.js";

const layer = (type, kind, paint) => ({ id: `${kind}-${type}`, source: "report", type, filter: ["==", "kind", kind], paint });
const fill = (kind, colour, opacity) => layer("fill", kind, { "fill-color": token(colour), "fill-opacity": opacity });
const line = (kind, colour, width, more) => layer("line", kind, { "line-color": token(colour), "line-width": width, ...more });

const layers = () => [
  fill("searched", "--accent", 0.1), line("searched", "--accent", 1),
  layer("fill", "gap", { "fill-pattern": "hatching" }), line("gap", "--text", 1.5),
  fill("scattered", "--alarm", 0.1), line("scattered", "--alarm", 1.5, { "line-dasharray": [1, 1.5] }),
  fill("intense", "--alarm", 0.55),
  line("error", "--alarm", 1, { "line-opacity": 0.6 }),
];

/** Dark and light stripes, which show on any base map. */
function hatching(side = 8) {
  const stripes = [[20, 24, 30, 200], [20, 24, 30, 200], [240, 240, 240, 170]];
  const pixels = Array.from({ length: side * side }, (_, index) => stripes[(index + Math.floor(index / side)) % side] ?? [128, 128, 128, 50]);
  return { width: side, height: side, data: Uint8Array.from(pixels.flat()) };
}

/** A click on a pin calls `select` with its number. */
export async function startMopUpMap(select) {
  const map = await createMap("map");
  const pins = new Map();
  let [drawn, isFramed] = ["", false];
  map.addImage("hatching", hatching());
  map.addSource("report", { type: "geojson", data: collection(), maxzoom: 20 });
  addThemedLayers(map, layers);

  function show(report, selected) {
    const { hotspots, heat_areas, covered, gaps } = report;
    const signature = JSON.stringify([hotspots, covered, gaps, selected]);
    if (signature === drawn) return;
    drawn = signature;
    map.getSource("report").setData(collection([
      covered && feature(covered.geometry, { kind: "searched" }),
      ...gaps.map(({ geometry }) => feature(geometry, { kind: "gap" })),
      ...heat_areas.map(({ geometry, name }) => feature(geometry, { kind: shortClass(name) })),
      ...hotspots.filter(({ is_done }) => !is_done).map(({ lat, lon, error_m }) => feature(circle(lat, lon, error_m), { kind: "error" })),
    ].filter(Boolean)));
    pins.forEach((pin) => pin.remove());
    for (const hotspot of hotspots) {
      const { number, lat, lon, heat_class, is_done } = hotspot;
      const element = el("button", {
        className: spotClass(hotspot), ariaLabel: `Hotspot ${number}, ${is_done ? "done" : heat_class}`, ariaCurrent: number === selected,
        tabIndex: -1, onclick: () => select(number), // the keyboard has the table
      }, String(number));
      pins.set(number, new Marker({ element }).setLngLat([lon, lat]).addTo(map));
    }
    const extent = extentOf(report);
    if (!isFramed) showAll(map, extent, { maxZoom: 19, padding: 32 });
    isFramed = extent.length > 0;
  }

  function centreOn(number) {
    map.easeTo({ center: pins.get(number).getLngLat(), zoom: Math.max(map.getZoom(), 18) });
    map.getContainer().scrollIntoView({ block: "nearest" });
  }

  return { show, centreOn };
}
