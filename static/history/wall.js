// Each drone's latest frame. A verdict on an old picture must never read as word of the present.
import { get, pause } from "../shell/api.js";
import { badge } from "../shell/badges.js";
import { draw, drawList, el } from "../shell/dom.js";
import { coordinates } from "../shell/units.js";
import { age as roughAge, capitalised, count } from "../shell/words.js";
import { finding, findingOf, kindOf, pictureOf } from "./findings.js";
import { duration } from "./parts.js";
import { say, sayFailed } from "./state.js";

const POLL_MS = 1000;
const LATE_S = 5; // a picture that has waited this long is no longer just being analysed
const IDLE_S = 3600;
const tiles = document.getElementById("tiles");
const idle = document.getElementById("idle");
const pictures = new Map(); // by drone: the frame on show with its picture, and whether another is on its way
let drones = [];
let clockAhead = 0; // the server's, of the browser's: ages go on growing when the server is gone

const secondsSince = (iso) => (iso ? Math.max((Date.now() + clockAhead - new Date(iso)) / 1000, 0) : Infinity);
const isIdle = ({ state, waiting, failed_at, last_frame_at }) =>
  state !== "flying" && !waiting && Math.min(secondsSince(last_frame_at), secondsSince(failed_at)) > IDLE_S;
const age = (iso) => (secondsSince(iso) < 2 * IDLE_S ? duration(secondsSince(iso)) : roughAge(iso));

function unanalysed({ waiting, waiting_since, failed_at }) {
  if (failed_at) return finding("unanalysed", `a newer picture failed ${age(failed_at)} ago`);
  return waiting > 0 && secondsSince(waiting_since) > LATE_S && finding("unanalysed", `${count(waiting, "picture")} waiting for ${age(waiting_since)}`);
}

async function fetchPicture({ id, frame }) {
  const shown = pictures.get(id) ?? {};
  if (!frame || shown.isLoading || shown.frame?.id === frame.id) return;
  pictures.set(id, { ...shown, isLoading: true });
  pictures.set(id, { frame, picture: await pictureOf(frame) });
  drawWall();
}

function drawTile(tile, drone) {
  if (!tile.children.length) tile.append(el("header"), el("a", { className: "window" }), el("footer"));
  const [header, view, footer] = tile.children;
  const { frame = drone.frame, picture } = pictures.get(drone.id) ?? {};
  const problem = unanalysed(drone);
  const isOld = Boolean(frame) && secondsSince(frame.captured_at) > drone.silence_s;
  const kind = frame && kindOf(frame);
  tile.className = `tile ${problem && !frame?.detections.length ? "unanalysed" : kind ?? ""} ${isOld ? "old" : ""}`;

  const facts = [drone.state && capitalised(drone.state), drone.battery_percent !== null && `Battery ${Math.round(drone.battery_percent)}%`];
  draw(header, [drone.name, facts], () => [
    el("h2", {}, drone.name), drone.is_exercise && badge("realm", "Exercise"), el("span", { className: "muted" }, facts.filter(Boolean).join(" · ")),
  ]);
  draw(view, [picture && frame.id, !frame], () => [picture ?? el("div", { className: "shot" }, el("p", {}, frame ? "Loading…" : "No picture has been analysed yet."))]);
  if (frame) Object.assign(view, { href: `/#frame=${frame.id}`, ariaLabel: `Open the frame from ${drone.name} in the console` });
  view.dataset.age = isOld ? `Old picture: ${age(frame.captured_at)} ago` : "";
  footer.replaceChildren(...[
    problem,
    frame && !(problem && kind === "clear") && findingOf(frame),
    frame && el("p", { className: "facts" }, el("span", {}, `Taken ${age(frame.captured_at)} ago`),
      el("span", {}, frame.lat === null ? "No position" : `Drone at ${coordinates(frame.lat, frame.lon)}`)),
  ].filter(Boolean));
}

/** As many columns as make the pictures largest with all of them on the screen. */
function arrange() {
  const { width, top } = tiles.getBoundingClientRect();
  const [total, rem] = [tiles.children.length, parseFloat(getComputedStyle(tiles).fontSize)];
  const height = innerHeight - top - scrollY - idle.offsetHeight;
  const across = (columns) => Math.min(width / columns, ((height / Math.ceil(total / columns) - 7 * rem) * 16) / 9);
  const options = Array.from({ length: Math.max(Math.min(total, Math.floor(width / (20 * rem))), 1) }, (_, index) => index + 1);
  tiles.style.setProperty("--columns", options.reduce((best, columns) => (across(columns) > across(best) ? columns : best)));
}

function drawWall() {
  const [resting, active] = [drones.filter(isIdle), drones.filter((drone) => !isIdle(drone))];
  active.forEach(fetchPicture);
  drawList(tiles, active, drawTile);
  idle.hidden = !resting.length;
  drawList(idle.lastChild, resting, (row, { name, frame }) => {
    const text = frame ? `last picture ${age(frame.captured_at)} ago` : "no picture yet";
    draw(row, [name, text], () => [el("strong", {}, name), " ", el(frame ? "a" : "span", frame ? { href: `/#frame=${frame.id}` } : {}, text)]);
  });
  arrange();
}

async function poll() {
  try {
    const wall = await get("wall");
    [drones, clockAhead] = [wall.drones, new Date(wall.now) - Date.now()];
    if (!drones.length) say("No drones yet", "An admin enrols them. Each then shows its latest picture here.");
    else if (drones.every(isIdle)) say("No drone is sending pictures", "Nothing is being watched from the air.");
    else say("");
  } catch (error) {
    sayFailed("The wall is not being updated", error);
  }
  drawWall();
  await pause(POLL_MS);
  poll();
}

window.addEventListener("resize", arrange);
setInterval(drawWall, POLL_MS);
poll();
