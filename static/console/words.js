import { state } from "./store.js";

export const percent = (score) => `${Math.min(Math.round(score * 100), 99)}%`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const labels = (subject) => capitalised(subject.labels.join(", "));
export const coordinates = (lat, lon) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;
export const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const bearing = (degrees) => `${String(Math.round(degrees) % 360).padStart(3, "0")}°`;

/** Rounded up: an error is never understated. */
export const radius = (metres) =>
  metres < 1000 ? `± ${Math.ceil(metres)} m` : `± ${Math.ceil(metres / 100) / 10} km`;

export function time(iso) {
  const moment = new Date(iso);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "medium", hourCycle: "h23" });
}

/** By the server's clock, since the browser's may be wrong. */
export function secondsSince(iso) {
  return Math.max((new Date(state.status.now) - new Date(iso)) / 1000, 0);
}

export function age(iso) {
  const seconds = secondsSince(iso);
  const [unit, name] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([unit]) => seconds >= unit) ?? [1, "s"];
  return `${Math.floor(seconds / unit)} ${name}`;
}

export function placeInBrief(place) {
  if (!place.method) return "No position";
  if (place.lat === null) return `Bearing ${bearing(place.bearing_deg)} only`;
  if (place.method === "drone") return `Drone at ${coordinates(place.lat, place.lon)}`;
  return `${coordinates(place.lat, place.lon)} ${radius(place.error_m)}`;
}

export const METHODS = {
  laser: "By laser range.",
  terrain: "On the elevation model.",
  flat: "Assuming flat ground: no elevation model covers it.",
  triangulated: "Where bearings from different places cross, if they are of the same fire.",
  bearing: "True bearing from where the drone was. The distance is not known.",
  drone: "This is where the drone was, not the fire: the camera's angles or height are not known.",
};
