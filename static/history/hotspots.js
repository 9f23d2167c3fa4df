// How a hotspot looks, alike in the table, on the map and on paper.
import { temperature } from "../shell/units.js";

/** "intense", "scattered", "isolated" or "possible". */
export const shortClass = (name) => name.match(/Intense|Scattered|Isolated|Possible/)[0].toLowerCase();
export const spotClass = ({ heat_class, is_done }) => `spot ${is_done ? "done" : shortClass(heat_class)}`;

export function peak({ peak_c, is_saturated, is_approximate }) {
  return peak_c === null ? "Not measured" : `${is_saturated ? "≥ " : is_approximate ? "≈ " : ""}${temperature(peak_c)}`;
}

const cornersOf = ({ geometry }) => geometry.coordinates.flat(geometry.type === "Polygon" ? 1 : 2);

/** Every [lon, lat] that a view of the whole report must hold, on one side of the antimeridian. */
export function extentOf({ covered, gaps, hotspots }) {
  const points = [...[covered, ...gaps].filter(Boolean).flatMap(cornersOf), ...hotspots.map(({ lat, lon }) => [lon, lat])];
  return points.map(([lon, lat]) => [lon + 360 * Math.round((points[0][0] - lon) / 360), lat]);
}
