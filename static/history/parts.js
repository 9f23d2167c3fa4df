// Pieces that several of these pages show.
import { el } from "../shell/dom.js";
import { time } from "../shell/words.js";

export const number = (value) => value.toLocaleString("en-US");
export const lines = (first, second) => el("div", { className: "lines" }, el("span", {}, first), second && el("small", {}, second));
export const stat = (name, value, note) => el("div", {}, el("dt", {}, name), el("dd", {}, value, note && el("small", {}, note)));

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.filter(Boolean));
  return element;
}

/** `columns` maps each heading to what makes its cell. The first names the row. */
export function table(columns, items, properties = () => ({})) {
  const cells = (item) => Object.entries(columns).map(([heading, cell], index) => {
    const element = el(index ? "td" : "th", index ? {} : { scope: "row" }, cell(item));
    element.dataset.heading = heading;
    return element;
  });
  return el("table", { className: "data" },
    el("thead", {}, el("tr", {}, ...Object.keys(columns).map((heading) => el("th", { scope: "col" }, heading)))),
    el("tbody", {}, ...items.map((item) => el("tr", properties(item), ...cells(item)))));
}

export function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 600) return `${Math.floor(whole / 60)} min${whole % 60 ? ` ${whole % 60} s` : ""}`;
  const minutes = Math.round(whole / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}

/** A clock of unknown zone is shown as it read, not moved into the viewer's zone. */
export function flightTime(flight, moment = flight.started_at) {
  if (!flight.is_camera_time) return time(moment, { dated: true });
  return `${time(new Date(moment).toISOString().replace("Z", ""), { dated: true })} (camera's clock)`;
}

export const flightLength = ({ started_at, ended_at }) => duration((new Date(ended_at) - new Date(started_at)) / 1000);
export const showWhen = (flight) => { document.getElementById("when").textContent = ` · ${flightTime(flight)} · ${flightLength(flight)}`; };

export function linkExports(path, query = {}) {
  for (const link of document.querySelectorAll("#exports a")) {
    link.href = `/api/v1/${path}?${new URLSearchParams({ format: link.dataset.format, ...query })}`;
  }
}
