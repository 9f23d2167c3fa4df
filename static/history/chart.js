// A chart of bars or lines over periods, drawn to the size of its box. A period with no figure is a gap, not a zero.
import { el } from "../shell/dom.js";
import { svg } from "./parts.js";

const GRID_LINES = 4;
export const ROUND_STEPS = [0, 1, 2, 3, 4, 5].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));

/** Each of `series` is {key, name}. `steps` are the spacings that the scale may take, and `write` words a value. */
export function chart({ title, note, periods, series, label, write, steps = ROUND_STEPS, lines = false }) {
  const readout = el("p", { className: "readout muted" }, note);
  const plot = el("div", { className: "plot" });
  const heights = periods.map((period) => series.map(({ key }) => period[key] ?? 0));
  const tallest = Math.max(...heights.map((values) => (lines ? Math.max(...values) : values.reduce((a, b) => a + b))));
  const step = steps.find((each) => each * GRID_LINES >= tallest) ?? tallest / GRID_LINES;
  const levels = Array.from({ length: Math.max(Math.ceil(tallest / step), 1) + 1 }, (_, index) => index * step);
  const describe = (period) =>
    `${label(period, true)}: ${series.map(({ key, name }) => `${name.toLowerCase()} ${period[key] === null ? "–" : write(period[key])}`).join(", ")}`;

  function drawn(width, height) {
    const em = parseFloat(getComputedStyle(plot).fontSize);
    const [left, bottom] = [(Math.max(...levels.map((level) => write(level).length)) * 0.6 + 0.8) * em, height - 1.7 * em];
    const band = (width - left) / periods.length;
    const [x, y] = [(index) => left + (index + 0.5) * band, (value) => bottom - ((bottom - em) * value) / levels.at(-1)];
    const every = Math.ceil(((label(periods.at(-1)).length * 0.6 + 1.5) * em) / band);
    return svg("svg", { width, height, role: "img", "aria-label": `${title}. The figures are in the table below.` },
      ...levels.flatMap((level) => [
        svg("line", { class: "grid", x1: left, x2: width, y1: y(level), y2: y(level) }),
        svg("text", { x: left - em / 2, y: y(level), "text-anchor": "end", dy: ".35em" }, write(level)),
      ]),
      ...periods.map((period, index) => index % every === 0 && x(index) + 0.3 * label(period).length * em < width &&
        svg("text", { x: x(index), y: height - em / 3, "text-anchor": "middle" }, label(period))),
      ...(lines ? series.flatMap(({ key }) => line(periods, key, x, y)) : periods.flatMap((period, index) => bar(period, series, x(index), Math.min(0.7 * band, 4 * em), y))),
      ...periods.map((period, index) => Object.assign(svg("rect", { class: "band", x: x(index) - band / 2, width: band, height: bottom }), {
        onpointerenter: () => { readout.textContent = describe(period); },
      })));
  }

  plot.onpointerleave = ({ pointerType }) => { if (pointerType === "mouse") readout.textContent = note; };
  new ResizeObserver(([{ contentRect: { width, height } }]) => width && plot.replaceChildren(drawn(width, height))).observe(plot);
  const swatch = (key) => svg("svg", { viewBox: "0 0 22 12", "aria-hidden": true },
    lines ? svg("path", { class: `line ${key}`, d: "M0 6H22" }) : svg("rect", { class: `bar ${key}`, x: 1, y: 1, width: 20, height: 10 }));
  const legend = series.length > 1 && el("ul", { className: "legend" }, ...series.map(({ key, name }) => el("li", {}, swatch(key), name)));
  return el("section", { className: "panel chart" }, el("div", { className: "title" }, el("h2", {}, title), legend), readout, plot);
}

function bar(period, series, middle, width, y) {
  let sum = 0;
  return series.filter(({ key }) => period[key] || (series.length === 1 && period[key] === 0)).map(({ key }) => {
    const [from, to] = [y(sum), y((sum += period[key]))];
    return svg("rect", { class: `bar ${key}`, x: middle - width / 2, width, y: to, height: Math.max(from - to, 1) });
  });
}

function line(periods, key, x, y) {
  const isKnown = (index) => (periods[index]?.[key] ?? null) !== null;
  const points = periods.flatMap((period, index) => (isKnown(index) ? [{ index, cx: x(index), cy: y(period[key]) }] : []));
  return [
    svg("path", { class: `line ${key}`, d: points.map(({ index, cx, cy }) => `${isKnown(index - 1) ? "L" : "M"}${cx} ${cy}`).join("") }),
    ...points.map(({ cx, cy }) => svg("circle", { class: `point ${key}`, cx, cy, r: 2.5 })),
  ];
}
