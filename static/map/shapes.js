// GeoJSON for maps. Points are [lon, lat].

const EARTH_RADIUS_M = 6371008.8;
const CIRCLE_SIDES = 48;
const radians = (degrees) => (degrees * Math.PI) / 180;
const degrees = (radians) => (radians * 180) / Math.PI;

export const feature = (geometry, properties = {}) => ({ type: "Feature", geometry, properties });
export const collection = (features = []) => ({ type: "FeatureCollection", features });

/** The point that lies `metres` from another along a bearing. */
export function destination([lon, lat], bearingDeg, metres) {
  const { sin, cos, asin, atan2 } = Math;
  const [from, heading, arc] = [radians(lat), radians(bearingDeg), metres / EARTH_RADIUS_M];
  const to = asin(sin(from) * cos(arc) + cos(from) * sin(arc) * cos(heading));
  return [lon + degrees(atan2(sin(heading) * sin(arc) * cos(from), cos(arc) - sin(from) * sin(to))), degrees(to)];
}

/** A GeoJSON Polygon. */
export function circle(lat, lon, metres) {
  const ring = Array.from({ length: CIRCLE_SIDES }, (_, side) => destination([lon, lat], (-side * 360) / CIRCLE_SIDES, metres));
  return { type: "Polygon", coordinates: [[...ring, ring[0]]] };
}

/** Meridians and parallels at a round spacing that suits the view. */
export function graticule([[west, south], [east, north]]) {
  const step = [30, 10, 5, 1, 0.5, 0.1, 0.05, 0.01, 0.005, 0.001].find((size) => east - west > 3 * size) ?? 0.0005;
  const across = (low, high) =>
    Array.from({ length: Math.ceil((high - low) / step) + 2 }, (_, index) => (Math.floor(low / step) + index) * step);
  const [lons, lats] = [across(west, east), across(south, north).map((lat) => Math.max(-85, Math.min(lat, 85)))];
  const coordinates = [
    ...lons.map((lon) => [[lon, lats[0]], [lon, lats.at(-1)]]),
    ...lats.map((lat) => [[lons[0], lat], [lons.at(-1), lat]]),
  ];
  return { type: "MultiLineString", coordinates };
}
