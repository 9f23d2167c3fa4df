// The report's map, and printing it in light colours.
import { createMap, showAll } from "../map/base.js";
import { circle, collection, destination, feature } from "../map/shapes.js";
import { addThemedLayers, token } from "../map/theme.js";
import { pause } from "../shell/api.js";
import { el } from "../shell/dom.js";
import { Marker } from "../vendor/maplibre-gl/maplibre-gl.mjs";

const BEARING_LINE_M = 3000;
const TILES_PATIENCE_MS = 3000;
const root = document.documentElement;
let map;

function shapesOf({ place, error_m, viewpoint, bearing_deg, reach_m, outline, hotspots }) {
  const [lat, lon] = place ?? viewpoint;
  const radius = place ? error_m : reach_m;
  const points = [[lon, lat], ...hotspots.map((spot) => [spot.lon, spot.lat])];
  const dashed = [
    radius && circle(lat, lon, radius).coordinates[0],
    bearing_deg !== null && [points[0], destination(points[0], bearing_deg, BEARING_LINE_M)],
  ].filter(Boolean);
  return {
    extent: [...points, ...dashed.flat(), ...(outline?.coordinates.flat(2) ?? [])],
    features: collection([
      ...(outline ? [feature(outline)] : []),
      feature({ type: "MultiLineString", coordinates: dashed }),
      ...points.map((coordinates, index) => feature({ type: "Point", coordinates }, { isPin: index === 0 })),
    ]),
  };
}

const only = (type) => ({ source: "incident", filter: ["==", "$type", type] });
const layers = () => [
  { id: "outline", type: "fill", ...only("Polygon"), paint: { "fill-color": token("--alarm"), "fill-opacity": 0.35 } },
  { id: "error", type: "line", ...only("LineString"), paint: { "line-color": token("--text"), "line-width": 1.5, "line-dasharray": [3, 2] } },
  {
    id: "points", type: "circle", ...only("Point"),
    paint: { "circle-radius": ["case", ["get", "isPin"], 7, 3], "circle-color": token("--alarm-fill"), "circle-stroke-color": "#fff", "circle-stroke-width": 1.5 },
  },
];

function label(text, lngLat, anchor, offsetY) {
  const element = el("span", { className: "label", role: "img", ariaLabel: text }, text);
  new Marker({ element, anchor, offset: [0, offsetY] }).setLngLat(lngLat).addTo(map);
}

async function drawMap(drawn) {
  map = await createMap("map", {
    canvasContextAttributes: { preserveDrawingBuffer: true }, // or it prints blank
    pixelRatio: 2,
    scrollZoom: false,
    attributionControl: { compact: false },
  });
  const { extent, features } = shapesOf(drawn);
  map.addSource("incident", { type: "geojson", data: features });
  addThemedLayers(map, layers);
  showAll(map, extent, { padding: 40 });
  label(drawn.place ? "Pin" : "Drone", extent[0], "bottom", -10);
  if (drawn.hotspots.length > 1) drawn.hotspots.forEach((spot, index) => label(String(index + 1), spot, "top", 8));
}

document.getElementById("print").onclick = async () => {
  const theme = root.dataset.theme ?? "";
  root.dataset.theme = "light";
  if (map) await Promise.race([map.once("idle"), pause(TILES_PATIENCE_MS)]);
  addEventListener("afterprint", () => (root.dataset.theme = theme), { once: true });
  print();
};

const drawn = document.getElementById("drawn");
if (drawn) drawMap(JSON.parse(drawn.textContent));
