// Boxes are kept in fractions of the picture, as [left, top, right, bottom].
import { el } from "../shell/dom.js";

const LEAST = 0.004;
const KEY_STEP = 0.005;
const CORNERS = { nw: [0, 1], ne: [2, 1], sw: [0, 3], se: [2, 3] };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const canvas = document.getElementById("canvas");
const form = document.getElementById("editor");
const kinds = [...form.querySelectorAll("[name=kind]")].map((radio) => radio.value);
const boxes = new Set();
const within = (value, least = 0, most = 1) => Math.min(Math.max(value, least), most);
const ordered = ([a, b, c, d]) => [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];
const isTiny = ([left, top, right, bottom]) => right - left < LEAST || bottom - top < LEAST;
const chosenKind = () => form.querySelector("[name=kind]:checked").value;

function add(kind, edges) {
  const box = { kind, edges };
  const handles = Object.keys(CORNERS).map((corner) => el("i", { className: corner }));
  box.shape = el("div", { tabIndex: 0, role: "group", onkeydown: (event) => press(event, box) }, ...handles);
  const options = kinds.map((value) => el("option", { value, selected: value === kind }, value));
  const onchange = ({ target }) => show(Object.assign(box, { kind: target.value }));
  box.row = el("li", {}, el("select", { ariaLabel: "What the box holds", onchange }, ...options),
    el("button", { type: "button", onclick: () => remove(box) }, "Remove"));
  box.row.onpointerenter = box.row.onpointerleave = ({ type }) => box.shape.classList.toggle("pointed", type === "pointerenter");
  canvas.append(box.shape);
  document.getElementById("boxes").append(box.row);
  boxes.add(box);
  show(box);
  return box;
}

function remove(box) {
  [box.shape, box.row].forEach((element) => element.remove());
  boxes.delete(box);
}

function show({ shape, kind, edges }) {
  const [left, top, right, bottom] = ordered(edges);
  Object.assign(shape, { className: `box ${kind}`, ariaLabel: `Box of ${kind}` });
  shape.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
}

function moved(edges, dx, dy) {
  const by = [within(dx, -edges[0], 1 - edges[2]), within(dy, -edges[1], 1 - edges[3])];
  return edges.map((edge, index) => edge + by[index % 2]);
}

function press(event, box) {
  if (["Delete", "Backspace"].includes(event.key)) return remove(box);
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const [dx, dy] = ARROWS[event.key].map((direction) => direction * KEY_STEP);
  const [left, top, right, bottom] = box.edges;
  box.edges = event.shiftKey
    ? [left, top, within(right + dx, left + LEAST), within(bottom + dy, top + LEAST)]
    : moved(box.edges, dx, dy);
  show(box);
}

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [within((clientX - left) / width), within((clientY - top) / height)];
}

canvas.onpointerdown = (event) => {
  if (event.button) return;
  event.preventDefault();
  const start = pointOf(event);
  // With Shift held, a box is drawn inside another: flame is often within its smoke.
  const held = !event.shiftKey && [...boxes].find(({ shape }) => shape.contains(event.target));
  const box = held || add(chosenKind(), [...start, ...start]);
  const corner = held ? CORNERS[event.target.className] : CORNERS.se;
  const before = box.edges;
  box.shape.focus({ preventScroll: true });
  canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (move) => {
    const [x, y] = pointOf(move);
    box.edges = corner ? before.with(corner[0], x).with(corner[1], y) : moved(before, x - start[0], y - start[1]);
    show(box);
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
    box.edges = isTiny(ordered(box.edges)) ? before : ordered(box.edges);
    if (!held && box.edges === before) return remove(box);
    form.elements.shows.value = "fire";
    show(box);
  };
};

form.elements.add.onclick = () => {
  add(chosenKind(), [0.4, 0.4, 0.6, 0.6]).shape.focus();
  form.elements.shows.value = "fire";
};
form.onchange = ({ target }) => target.value === "clear" && boxes.forEach(remove);
form.onsubmit = () => {
  form.elements.labels.value = JSON.stringify([...boxes].map(({ kind, edges }) => [kind, ...edges]));
};

JSON.parse(document.getElementById("labels").textContent).forEach(([kind, ...edges]) => add(kind, edges));
form.querySelectorAll("button").forEach((button) => (button.disabled = false));
const picture = canvas.querySelector("img");
await picture.decode();
canvas.style.setProperty("--ratio", picture.naturalWidth / picture.naturalHeight);
