// One frame: its picture, what was found in it, and the controls under it.
import { config, postJson } from "../shell/api.js";
import { el, muted } from "../shell/dom.js";
import { area, temperature } from "../shell/units.js";
import { capitalised, minutes, percent, time } from "../shell/words.js";
import { ask } from "./question.js";
import { thermometer } from "./thermometer.js";
import { show } from "./triage.js";
import { viewer } from "./viewer.js";

const shown = { Boxes: true, "Heat map": false }; // as last chosen, from one picture to the next

export function figure(frame, markedXy) {
  const caption = el("p", {}, muted([frame.sender, time(frame.captured_at), thermalNote(frame)].filter(Boolean).join(" · ")), " ", outcome(frame));
  const links = [
    frame.clip_s !== null && el("button", { onclick: (event) => play(frame, event.target) }, `Play from ${minutes(frame.clip_s)}`),
    el("a", { href: frame.original_url }, "Download"),
  ];
  if (!frame.picture_url) {
    return el("figure", {}, el("p", { className: "placeholder" }, "No picture is kept of this clear frame."),
      el("figcaption", {}, caption, el("p", { className: "actions" }, ...links)));
  }
  const view = viewer(frame, [
    frame.heat_map && heatMap(frame.heat_map),
    ...frame.detections.map((detection) => box(detection, frame)),
    markedXy && box({ box: [...markedXy, ...markedXy], label: "marked by hand", verdict: "hand" }, frame),
  ]);
  const strongest = frame.detections.toSorted((a, b) => b.score - a.score)[0]?.box ?? (markedXy && [...markedXy, ...markedXy]);
  if (Number.isFinite(frame.thermal?.max_c)) view.element.append(thermometer(frame, view));
  return el("figure", {}, view.element, el("figcaption", {}, caption,
    el("p", { className: "actions" },
      el("button", { ariaLabel: "Zoom in", ariaKeyShortcuts: "z", onclick: () => view.zoomBy(2, strongest) }, "+"),
      el("button", { ariaLabel: "Zoom out", onclick: () => view.zoomBy(0.5) }, "−"),
      document.fullscreenEnabled && el("button", { className: "enlarge", ariaLabel: "Full screen", onclick: toggleFullScreen }),
      toggle("Boxes", "show-boxes"),
      frame.heat_map && toggle("Heat map", "show-heat", "h"),
      config.canOperate && el("button", { onclick: () => markFire(frame, view) }, "Mark a missed fire"),
      ...links)));
}

function outcome({ verdict, could_not_see }) {
  if (could_not_see) return el("span", { className: "caution" }, `Could not see well: ${could_not_see}`);
  return verdict === "clear" && el("span", {}, "Nothing found");
}

function thermalNote({ modality, thermal }) {
  if (modality !== "thermal") return "";
  if (thermal.max_c === null) return "Thermal, no temperatures";
  return `Thermal${thermal.approximate ? ", approximate temperatures" : ""}${thermal.saturated ? ", sensor saturated" : ""}`;
}

const toggleFullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : document.getElementById("evidence").requestFullscreen());

function toggle(text, className, ariaKeyShortcuts = null) {
  const onchange = ({ target }) => (shown[text] = target.checked);
  return el("label", {}, el("input", { type: "checkbox", className, checked: shown[text], ariaKeyShortcuts, onchange }), ` ${text}`);
}

async function markFire(frame, view) {
  const pixel = await view.pickPixel("Click where it meets the ground");
  if (!pixel) return;
  ask("mark", {
    title: "Open an incident here",
    verb: "Open incident",
    send: ({ label }) => postJson(`frames/${frame.id}/incident`, { label, ...pixel }).then(show),
  });
}

function play(frame, button) {
  const cannot = `This browser cannot play ${frame.name}. Download it, and go to ${minutes(frame.clip_s)}.`;
  const video = el("video", { src: frame.original_url, controls: true, autoplay: true, muted: true });
  video.onerror = () => video.replaceWith(muted(cannot));
  button.closest("figure").append(video);
  button.remove();
}

function box({ box: [x0, y0, x1, y1], label, score, verdict, peak_c = null, saturated, area_m2 }, { width, height }) {
  const reading = peak_c === null ? score && percent(score) : `${saturated ? "≥ " : ""}${temperature(peak_c)}`;
  const text = `${capitalised(label)} ${reading ?? ""}${area_m2 ? `, ${area(area_m2)}` : ""}`;
  const element = el("div", { className: `box ${verdict}` }, el("span", {}, text));
  element.classList.toggle("smoke", label === "smoke");
  element.classList.toggle("at-top", y0 < 0.08 * height);
  element.classList.toggle("at-right", x0 > 0.75 * width);
  element.style.inset = [y0 / height, 1 - x1 / width, 1 - y1 / height, x0 / width].map((s) => `${100 * s}%`).join(" ");
  return element;
}

function heatMap(rows) {
  const canvas = el("canvas", { width: rows[0].length, height: rows.length });
  const rgba = rows.flat().flatMap((level) => [255, 40, 200, 0.65 * level]);
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(rgba), canvas.width), 0, 0);
  return canvas;
}
