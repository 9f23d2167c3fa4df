// How each kind of base map is drawn: quietly, so that fire is the only loud thing on it.
import { lightDark } from "./theme.js";

const fill = (light, dark) => ({ type: "fill", filter: ["==", "$type", "Polygon"], paint: { "fill-color": lightDark(light, dark) } });
const line = (light, dark, width) => ({ type: "line", paint: { "line-color": lightDark(light, dark), "line-width": width } });
const widening = (far, near) => ["interpolate", ["exponential", 1.5], ["zoom"], 8, far, 18, near];

/** What shows through wherever there is no tile. */
export const underlay = () => [
  { id: "base-ground", type: "background", paint: { "background-color": lightDark("#e6eaee", "#171d25") } },
  { id: "base-graticule", source: "base-graticule", ...line("#ccd3db", "#28313e", 1) },
  { id: "base-outlines", source: "base-outlines", ...line("#7b8898", "#66758a", ["match", ["get", "kind"], "coast", 1.1, 0.5]) },
];

// Bottom to top, by the layer names of the Protomaps, OpenMapTiles and Shortbread schemas. Labels would need fonts.
const LABELS = /label|name|place|poi|address|housenumber|peak/;
const VECTOR_RULES = [
  [/^earth$/, () => [fill("#eeede8", "#1c222b")]],
  [/land|park|natural|site/, () => [fill("#dde6d6", "#1d2a27")]],
  [/water|ocean/, () => [fill("#b9d2e6", "#15293d"), { ...line("#9dbfdc", "#24486b", widening(0.5, 3)), filter: ["==", "$type", "LineString"] }]],
  [/building/, () => [fill("#cfcdc7", "#303845")]],
  [/road|street|transport|bridge|aero/, () => [line("#a39f96", "#566173", widening(0.4, 5))]],
  [/./, () => [line("#a595ad", "#6c6480", 0.8)]],
];

function vectorLayers(names) {
  const rank = (name) => VECTOR_RULES.findIndex(([pattern]) => pattern.test(name));
  return names
    .filter((name) => !LABELS.test(name))
    .sort((first, second) => rank(first) - rank(second))
    .flatMap((name) => VECTOR_RULES[rank(name)][1]().map((layer) => ({ ...layer, "source-layer": name })));
}

function rasterPaint({ id }) {
  if (id === "hillshade") return { "raster-opacity": lightDark(0.8, 1), "raster-brightness-max": lightDark(1, 0.55) };
  return { "raster-saturation": -0.35, "raster-brightness-max": lightDark(1, id === "satellite" ? 0.9 : 0.55) };
}

export function layersOf(baseMap) {
  const layers = baseMap.vector_layers.length ? vectorLayers(baseMap.vector_layers) : [{ type: "raster", paint: rasterPaint(baseMap) }];
  return layers.map((layer, index) => ({ ...layer, id: `${sourceId(baseMap)}-${index}`, source: sourceId(baseMap) }));
}

export const sourceId = (baseMap) => `base-${baseMap.id}`;

export function sourceOf({ tiles, archive, vector_layers, bounds, min_zoom, max_zoom, attribution }) {
  const absolute = (url) => (url.startsWith("/") ? location.origin + url : url);
  return {
    ...(vector_layers.length ? { type: "vector" } : { type: "raster", tileSize: 256 }),
    tiles: [archive ? `pmtiles://${absolute(archive)}/{z}/{x}/{y}` : absolute(tiles)],
    bounds,
    minzoom: min_zoom,
    maxzoom: max_zoom,
    attribution,
  };
}
