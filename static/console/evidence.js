// A frame with its boxes and heat map, and the other picture of the same shot.
import { get } from "./api.js";
import { el, muted } from "./dom.js";
import { capitalised, minutes, percent } from "./words.js";

export async function loadEvidence(frameId) {
  const frame = await get(`frames/${frameId}`);
  const partner = frame.partner_id && (await get(`frames/${frame.partner_id}`));
  return [frame, partner].filter((each) => each?.picture_url).map(figure);
}

function figure(frame) {
  const picture = el("div", { className: "picture" },
    el("img", { src: frame.picture_url, alt: `${frame.name}, from ${frame.sender}` }),
    frame.heat_map && heatMap(frame.heat_map),
    ...frame.detections.map((detection) => box(detection, frame)));
  picture.style.aspectRatio = frame.width / frame.height;
  picture.style.maxWidth = `${(50 * frame.width) / frame.height}dvh`;
  return el("figure", {}, picture, el("figcaption", { className: "actions" },
    toggle("Boxes", "show-boxes", true),
    frame.heat_map && toggle("Heat map", "show-heat", false),
    frame.modality === "thermal" && muted(thermalNote(frame.thermal)),
    frame.could_not_see && el("span", { className: "caution" }, `Could not see well: ${frame.could_not_see}`),
    frame.clip_s !== null && el("button", { onclick: (event) => play(frame, event.target) }, `Play from ${minutes(frame.clip_s)}`),
    el("a", { href: frame.original_url }, "Download")));
}

function play(frame, button) {
  const cannot = `This browser cannot play ${frame.name}. Download it, and go to ${minutes(frame.clip_s)}.`;
  const video = el("video", { src: frame.original_url, controls: true, autoplay: true, muted: true });
  video.onerror = () => video.replaceWith(muted(cannot));
  button.closest("figure").append(video);
  button.remove();
}

function toggle(text, className, checked) {
  return el("label", {}, el("input", { type: "checkbox", className, checked }), ` ${text}`);
}

function thermalNote({ max_c, approximate, saturated }) {
  if (max_c === null) return "Thermal, no temperatures";
  return `Thermal${approximate ? ", approximate temperatures" : ""}${saturated ? ", sensor saturated" : ""}`;
}

function box({ box: [x0, y0, x1, y1], label, score, verdict, peak_c, saturated, area_m2 }, { width, height }) {
  const reading = peak_c === null ? percent(score) : `${saturated ? "≥ " : ""}${Math.round(peak_c)} °C`;
  const text = `${capitalised(label)} ${reading}${area_m2 ? `, ${Number(area_m2.toPrecision(2))} m²` : ""}`;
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
