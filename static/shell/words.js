import { state } from "./store.js";
import { coordinates, radius } from "./units.js";

export const percent = (score) => `${Math.min(Math.round(score * 100), 99)}%`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const labels = (subject) => capitalised(subject.labels.join(", "));
export const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const bearing = (degrees) => `${String(Math.round(degrees) % 360).padStart(3, "0")}°`;

/** Today's date is left out, unless the page may be printed or left open. */
export function time(iso, { dated = false } = {}) {
  const moment = new Date(iso);
  const today = !dated && moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "medium", hourCycle: "h23" });
}

/** By the server's clock, since the browser's may be wrong. */
export const now = () => new Date(Date.now() + state.clockSkewMs);
const secondsSince = (iso) => Math.max((now() - new Date(iso)) / 1000, 0);
export const age = (iso) => span(secondsSince(iso));

function span(seconds) {
  const [unit, name] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([unit]) => seconds >= 2 * unit) ?? [1, "s"];
  return `${Math.floor(seconds / unit)} ${name}`;
}

export function placeInBrief(place) {
  if (!place.method) return "No position";
  if (place.lat === null) return `Bearing ${bearing(place.bearing_deg)} only`;
  if (place.method === "drone") return `Drone at ${coordinates(place.lat, place.lon)}`;
  return `${coordinates(place.lat, place.lon)} ${radius(place.error_m)}`;
}

/** One word for where an incident or a weak sighting stands: its verdict once it has one, or else its status. */
export const standing = ({ status, verdict }) => (status === "judged" ? verdict : status ?? "review");

export const STANDINGS = {
  new: "NEW",
  claimed: "Claimed",
  wildfire: "Wildfire",
  second_look: "Second look",
  known_burn: "Known burn",
  false_alarm: "False alarm",
  silenced: "In a zone",
  closed: "Closed",
  review: "Unsure",
};

export const METHODS = {
  laser: "By laser range.",
  terrain: "On the elevation model.",
  flat: "Assuming flat ground: no elevation model covers it.",
  triangulated: "Where bearings from different places cross, if they are of the same fire.",
  hand: "Placed by a person.",
  bearing: "True bearing from where the drone was. The distance is not known.",
  drone: "This is where the drone was, not the fire: the camera's angles or height are not known.",
};
