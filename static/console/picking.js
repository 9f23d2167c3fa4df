// Asking for places on the map: by clicks, or by moving the map with the arrow keys and pressing Enter.
import { el } from "../shell/dom.js";

const bar = document.getElementById("picking");
let map = null;
let cancel = null;

export const canPick = () => map !== null;
export const isPicking = () => cancel !== null;
export const pickOn = (started) => (map = started);

/** [lon, lat]; or [] if `otherwise`, the text of a second button, was pressed; or null. */
export async function pickPoint(prompt, otherwise) {
  const points = await pick(prompt, otherwise, (picked) => picked.length === 1);
  return points && (points[0] ?? []);
}

export const pickCorners = (prompt) => pick(prompt, "Finish", () => false);

function pick(prompt, finishText, isEnough) {
  cancel?.();
  const [points, listening] = [[], new AbortController()];
  const sketch = () => map.getSource("sketch").setData({
    type: "GeometryCollection",
    geometries: [{ type: "MultiPoint", coordinates: points }, { type: "LineString", coordinates: [...points, ...points.slice(0, 1)] }],
  });
  return new Promise((resolve) => {
    function finish(answer) {
      resolve(answer && [...answer]);
      listening.abort();
      map.off("click", onClick);
      [bar.hidden, cancel, points.length] = [true, null, 0];
      sketch();
    }
    function add(lngLat) {
      points.push(lngLat.wrap().toArray());
      if (isEnough(points)) finish(points);
      else sketch();
    }
    function onKey(event) {
      if (event.key === "Escape") finish(null);
      else if (event.key === "Enter" && event.target === map.getCanvas()) add(map.getCenter());
      else return;
      event.preventDefault();
    }
    const onClick = ({ lngLat }) => add(lngLat);
    cancel = () => finish(null);
    map.on("click", onClick);
    document.addEventListener("keydown", onKey, { capture: true, signal: listening.signal });
    bar.replaceChildren(...[
      el("strong", {}, prompt),
      finishText && el("button", { onclick: () => finish(points) }, finishText),
      el("button", { onclick: cancel }, "Cancel"),
    ].filter(Boolean));
    bar.hidden = false;
    map.getCanvas().focus();
  });
}
