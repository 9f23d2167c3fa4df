// Measures and coordinates as this viewer wants them. The server speaks only metres, Celsius and decimal degrees.
import { forward } from "../vendor/mgrs/mgrs.mjs";

export const FOOT_M = 0.3048;
const MILE_M = 1609.344;
const ACRE_M2 = 4046.8564;
const listeners = [];

export const onPreference = (listener) => listeners.push(listener);
export const isMetric = () => localStorage.units !== "us";

export function prefer(name, value) {
  localStorage[name] = value;
  listeners.forEach((listener) => listener());
}

const figure = (number) => number.toLocaleString("en-US", { maximumSignificantDigits: Math.max(2, String(Math.round(number)).length) });

export function length(metres, round = Math.round) {
  const [small, smallM, large, largeM] = isMetric() ? ["m", 1, "km", 1000] : ["ft", FOOT_M, "mi", MILE_M];
  return metres < 1000 ? `${round(metres / smallM)} ${small}` : `${round((10 * metres) / largeM) / 10} ${large}`;
}

/** Rounded up: an error is never understated. */
export const radius = (metres) => `± ${length(metres, Math.ceil)}`;

export function area(m2) {
  if (isMetric()) return m2 < 10000 ? `${figure(m2)} m²` : `${figure(m2 / 10000)} ha`;
  return m2 < ACRE_M2 / 10 ? `${figure(m2 / FOOT_M ** 2)} ft²` : `${figure(m2 / ACRE_M2)} ac`;
}

export const temperature = (celsius) => (isMetric() ? `${Math.round(celsius)} °C` : `${Math.round(celsius * 1.8 + 32)} °F`);

function degreesAndMinutes(degrees, hemispheres, digits) {
  const thousandths = Math.round(Math.abs(degrees) * 60000); // rounded first, so that 60.000′ carries
  const minutes = ((thousandths % 60000) / 1000).toFixed(3).padStart(6, "0");
  return `${hemispheres[Number(degrees < 0)]} ${String(Math.floor(thousandths / 60000)).padStart(digits, "0")}° ${minutes}′`;
}

function mgrs(lat, lon) {
  if (lat > 84 || lat < -80) return "No MGRS near the poles";
  return forward([lon, lat]).replace(/^(\d+\D)(\D\D)(\d{5})(\d{5})$/, "$1 $2 $3 $4");
}

export const FORMATS = {
  dd: (lat, lon) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`,
  ddm: (lat, lon) => `${degreesAndMinutes(lat, "NS", 2)} ${degreesAndMinutes(lon, "EW", 3)}`,
  mgrs,
};

export const coordinates = (lat, lon, format = localStorage.coordinates || "dd") => FORMATS[format](lat, lon);
