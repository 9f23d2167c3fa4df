// The temperature under the cursor, from the camera's own readings.
import { el } from "../shell/dom.js";
import { temperature } from "../shell/units.js";

export function thermometer({ id, thermal }, view) {
  const reading = el("output", { className: "hint", ariaLive: "off" });
  let celsius = null;
  let pointer = null;

  async function fetchCelsius() {
    const response = await fetch(`/api/v1/frames/${id}/temperatures`);
    if (!response.ok) throw new Error(response.statusText);
    return new Float32Array(await response.arrayBuffer());
  }

  async function read(event) {
    pointer = event;
    const grid = await (celsius ??= fetchCelsius()).catch(() => null);
    if (!pointer) return;
    const [column, row] = view.shareAt(pointer).map((share, axis) => {
      const size = [thermal.width, thermal.height][axis];
      return Math.min(Math.floor(share * size), size - 1);
    });
    const value = grid?.[row * thermal.width + column];
    const doubt = thermal.saturated && value >= thermal.max_c - 0.5 ? "≥ " : thermal.approximate ? "about " : "";
    reading.textContent = grid ? doubt + temperature(value) : "The temperatures could not be loaded";
  }

  view.element.onpointermove = view.element.onpointerdown = read;
  view.element.onmouseleave = () => {
    pointer = null;
    reading.textContent = "";
  };
  return reading;
}
