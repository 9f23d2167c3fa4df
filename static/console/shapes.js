// GeoJSON for the map. Points are [lon, lat].

const EARTH_RADIUS_M = 6371008.8;
const BEARING_LINE_M = 10000;
const radians = (degrees) => (degrees * Math.PI) / 180;
const degrees = (radians) => (radians * 180) / Math.PI;

function destination([lon, lat], bearingDeg, metres) {
  const { sin, cos, asin, atan2 } = Math;
  const [from, heading, arc] = [radians(lat), radians(bearingDeg), metres / EARTH_RADIUS_M];
  const to = asin(sin(from) * cos(arc) + cos(from) * sin(arc) * cos(heading));
  return [lon + degrees(atan2(sin(heading) * sin(arc) * cos(from), cos(arc) - sin(from) * sin(to))), degrees(to)];
}

/** Where a pin goes: on the position, or for a bearing, where it starts. */
export const anchor = (place) => (place.lat === null ? [place.origin_lon, place.origin_lat] : [place.lon, place.lat]);

/** The error circle, or the bearing line. */
export function outline(place) {
  if (place.lat === null) return [anchor(place), destination(anchor(place), place.bearing_deg, BEARING_LINE_M)];
  return Array.from({ length: 49 }, (_, step) => destination(anchor(place), (step % 48) * 7.5, place.error_m));
}

export function uncertainty(place, properties) {
  const points = outline(place);
  const geometry = place.lat === null ? { type: "LineString", coordinates: points } : { type: "Polygon", coordinates: [points] };
  return { type: "Feature", properties, geometry };
}

/** Meridians and parallels at a round spacing that suits the view. */
export function graticule([[west, south], [east, north]]) {
  const step = [30, 10, 5, 1, 0.5, 0.1, 0.05, 0.01, 0.005].find((size) => east - west > 3 * size) ?? 0.001;
  const across = (low, high) =>
    Array.from({ length: Math.ceil((high - low) / step) + 2 }, (_, index) => (Math.floor(low / step) + index) * step);
  const [lons, lats] = [across(west, east), across(south, north).map((lat) => Math.max(-85, Math.min(lat, 85)))];
  const coordinates = [
    ...lons.map((lon) => [[lon, lats[0]], [lon, lats.at(-1)]]),
    ...lats.map((lat) => [[lons[0], lat], [lons.at(-1), lat]]),
  ];
  return { type: "MultiLineString", coordinates };
}
