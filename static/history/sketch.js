// The report's map for paper: sharp at any size, in black and white, and with no need of tiles or WebGL.
import { el } from "../shell/dom.js";
import { FOOT_M, isMetric } from "../shell/units.js";
import { ROUND_STEPS } from "./chart.js";
import { extentOf, shortClass, spotClass } from "./hotspots.js";
import { number, svg } from "./parts.js";

const [WIDTH, TALLEST, MARGIN] = [720, 430, 34];
const DEGREE_M = 111195;

export function sketch(report) {
  const points = extentOf(report);
  if (!points.length) return null;
  const [lon0, lat0] = points[0];
  const metres = ([lon, lat]) => [(((lon - lon0 + 540) % 360) - 180) * DEGREE_M * Math.cos((lat0 * Math.PI) / 180), (lat0 - lat) * DEGREE_M];
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const values = points.map((point) => metres(point)[axis]).sort((a, b) => a - b);
    return [values[0] - 10, values.at(-1) + 10];
  });
  const scale = Math.min((WIDTH - 2 * MARGIN) / (right - left), (TALLEST - 2 * MARGIN) / (bottom - top));
  const height = (bottom - top) * scale + 2 * MARGIN;
  const onPaper = (point) => [WIDTH / 2 + (metres(point)[0] - (left + right) / 2) * scale, MARGIN + (metres(point)[1] - top) * scale];
  const outline = ({ geometry: { type, coordinates } }, kind) => svg("path", {
    class: kind, d: (type === "Polygon" ? coordinates : coordinates.flat()).map((ring) => `M${ring.map(onPaper).join("L")}Z`).join(""),
  });

  const [unit, unitM] = isMetric() ? ["m", 1] : ["ft", FOOT_M];
  const barLength = ROUND_STEPS.findLast((step) => step * unitM * scale <= WIDTH / 4) ?? 1;
  const spots = report.hotspots.map((hotspot) => [hotspot, onPaper([hotspot.lon, hotspot.lat])]);
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "Sketch map" },
    svg("pattern", { id: "hatching", width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, svg("rect", { width: 1, height: 5 })),
    report.covered && outline(report.covered, "searched"),
    ...report.gaps.map((gap) => outline(gap, "gap")),
    ...report.heat_areas.map((area) => outline(area, shortClass(area.name))),
    ...spots.map(([{ error_m }, [cx, cy]]) => svg("circle", { class: "error", cx, cy, r: error_m * scale })),
    ...spots.map(([hotspot, [x, y]]) => svg("foreignObject", { x: x - 20, y: y - 12, width: 40, height: 24 },
      el("i", { className: spotClass(hotspot) }, String(hotspot.number)))),
    svg("path", { class: "rule", d: `M12 ${height - 18}v6h${barLength * unitM * scale}v-6M${WIDTH - 18} 52V24m-4 8l4 -8l4 8` }),
    svg("text", { x: 17, y: height - 17 }, `${number(barLength)} ${unit}`),
    svg("text", { x: WIDTH - 18, y: 19, "text-anchor": "middle" }, "N"));
}
