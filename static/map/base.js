// The map that every page starts from. It loads its own stylesheets; ids that begin with "base-" are its own.
import { el } from "../shell/dom.js";
import { isMetric, onPreference } from "../shell/units.js";
import { addProtocol, LngLatBounds, Map as MapLibre, NavigationControl, ScaleControl } from "../vendor/maplibre-gl/maplibre-gl.mjs";
import { Protocol } from "../vendor/pmtiles/pmtiles.js";
import { BaseMapChooser, CEILING } from "./chooser.js";
import { collection, graticule } from "./shapes.js";
import { underlay } from "./styles.js";
import { addThemedLayers } from "./theme.js";

const beside = (path) => new URL(path, import.meta.url).href;

addProtocol("pmtiles", new Protocol().tile);

const stylesheets = ["map.css", "../vendor/maplibre-gl/maplibre-gl.css"].map((path) => new Promise((resolve) => {
  const link = { rel: "stylesheet", href: beside(path), onload: resolve, onerror: resolve };
  document.head.prepend(el("link", link)); // first, so that a page's own rules win
}));

/**
 * Resolves once sources and layers can be added, without waiting for any tile. `options` go to MapLibre.
 * In a browser with no WebGL it says so in the container, and rejects.
 */
export async function createMap(container, options = {}) {
  await Promise.all(stylesheets);
  const map = startMapLibre(typeof container === "string" ? document.getElementById(container) : container, options);
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  await map.once("style.load");

  const outlines = beside("../vendor/natural-earth/outlines.json");
  map.addSource("base-outlines", { type: "geojson", data: outlines, maxzoom: 8, attribution: "Natural Earth" });
  map.addSource("base-graticule", { type: "geojson", data: collection() });
  addThemedLayers(map, underlay);
  map.addLayer({ id: CEILING, type: "background", layout: { visibility: "none" } });
  const drawGraticule = () => map.getSource("base-graticule").setData(graticule(map.getBounds().toArray()));
  map.on("moveend", drawGraticule);
  drawGraticule();

  const scale = new ScaleControl();
  map.addControl(new BaseMapChooser()).addControl(new NavigationControl({ showCompass: false })).addControl(scale);
  const setUnit = () => scale.setUnit(isMetric() ? "metric" : "imperial");
  onPreference(setUnit);
  setUnit();
  return map;
}

function startMapLibre(container, options) {
  const style = { version: 8, sources: {}, layers: [] };
  try {
    return new MapLibre({ container, style, center: [0, 25], zoom: 1, dragRotate: false, maxPitch: 0, ...options });
  } catch (error) {
    container.append(el("p", { className: "empty" }, "The map needs WebGL, which is turned off in this browser."));
    throw error;
  }
}

/** Brings every [lon, lat] into view. */
export function showAll(map, points, options = {}) {
  if (!points.length) return;
  const bounds = points.reduce((box, point) => box.extend(point), new LngLatBounds());
  map.fitBounds(bounds, { padding: 48, maxZoom: 17, animate: false, ...options });
}
