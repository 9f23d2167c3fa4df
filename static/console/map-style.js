// Coasts and a graticule lie under the tiles, so that the map is not blank when no tile can be fetched.
import { config } from "./api.js";

const dark = matchMedia("(prefers-color-scheme: dark)").matches;
const nothing = { type: "geojson", data: { type: "FeatureCollection", features: [] } };
const byStatus = ["match", ["get", "status"], "new", "#e5392b", "acknowledged", "#c98a1b", "#7d8896"];
const line = (source, colour, width) => ({ id: source, source, type: "line", paint: { "line-color": colour, "line-width": width } });

export function mapStyle() {
  const { tiles, attribution } = config.baseMap;
  const outlines = new URL("../vendor/natural-earth/outlines.json", import.meta.url).href;
  return {
    version: 8,
    sources: {
      outlines: { type: "geojson", data: outlines, maxzoom: 8, attribution: "Natural Earth" },
      graticule: nothing,
      uncertainty: nothing,
      ...(tiles && { tiles: { type: "raster", tiles: [tiles], tileSize: 256, maxzoom: 19, attribution } }),
    },
    layers: [
      { id: "ground", type: "background", paint: { "background-color": dark ? "#141920" : "#e6eaee" } },
      line("graticule", dark ? "#252d39" : "#ccd3db", 1),
      line("outlines", dark ? "#66758a" : "#7b8898", ["match", ["get", "kind"], "coast", 1.1, 0.5]),
      tiles && { id: "tiles", source: "tiles", type: "raster", paint: { "raster-brightness-max": dark ? 0.65 : 1, "raster-saturation": -0.35 } },
      { id: "inside", source: "uncertainty", type: "fill", filter: ["==", "$type", "Polygon"], paint: { "fill-color": byStatus, "fill-opacity": 0.14 } },
      line("uncertainty", byStatus, 1.5),
    ].filter(Boolean),
  };
}
