import { el, muted, notify } from "../shell/dom.js";
import { area, coordinates, FORMATS, radius, temperature } from "../shell/units.js";
import { bearing, METHODS, percent, time } from "../shell/words.js";

/** A button that copies its own text. */
export function copyable(text, properties = {}) {
  async function onclick({ currentTarget }) {
    getSelection().selectAllChildren(currentTarget);
    // navigator.clipboard is missing over plain HTTP, which is how a laptop in the field is reached.
    notify(document.execCommand("copy") ? `Copied ${text}` : "The browser would not copy it.");
    getSelection().removeAllRanges();
  }
  return el("button", { className: "copyable", title: "Copy", name: text, onclick, ...properties }, text);
}

function everyFormat(lat, lon, aside) {
  const first = coordinates(lat, lon);
  const others = Object.values(FORMATS).map((format) => format(lat, lon)).filter((text) => text !== first);
  return [
    el("p", { className: "coordinates" }, copyable(first, { ariaKeyShortcuts: "y" }), aside),
    el("p", { className: "actions muted" }, ...others.map((text) => copyable(text))),
  ];
}

export function position(place) {
  if (!place.method) return [el("p", { className: "caution" }, "No position: the picture came with none.")];
  const isVague = place.lat === null || place.method === "drone";
  const news = place.status !== "closed" && place.alarm_place;
  return [
    place.lat === null && el("p", { className: "coordinates" }, `Bearing ${bearing(place.bearing_deg)} from`),
    ...(place.lat === null
      ? everyFormat(place.origin_lat, place.origin_lon)
      : everyFormat(place.lat, place.lon, el("span", {}, radius(place.error_m)))),
    el("p", { className: isVague ? "caution" : "muted" }, METHODS[place.method]),
    news && el("p", { className: "news" },
      el("strong", {}, "What alarmed last is at "), copyable(coordinates(news.lat, news.lon)), ` ${radius(news.error_m)}`),
  ];
}

export function facts(subject) {
  const { score, peak_c, area_m2, sender, sighting_count, captured_at, first_seen_at, last_seen_at } = subject;
  const rows = [
    ["Score", score ? percent(score) : muted("Not seen by a model")],
    ["Peak", peak_c !== null && temperature(peak_c)],
    ["Outline", area_m2 && area(area_m2)],
    ["From", sender],
    ["Captured", captured_at && time(captured_at)],
    ["First seen", first_seen_at && time(first_seen_at)],
    ["Last seen", last_seen_at && time(last_seen_at)],
    ["Sightings", sighting_count],
  ];
  return el("dl", {}, ...rows.filter(([, value]) => value).map(([term, value]) => el("div", {}, el("dt", {}, term), el("dd", {}, value))));
}
