// The mop-up report. It asks again every few seconds, for new frames and for what other crews have finished.
import { config, get, post, remove } from "../shell/api.js";
import { draw, el, muted, notify } from "../shell/dom.js";
import { area, coordinates, onPreference, radius } from "../shell/units.js";
import { count, time } from "../shell/words.js";
import { peak, spotClass } from "./hotspots.js";
import { startMopUpMap } from "./mop-up-map.js";
import { lines, linkExports, number, showWhen, stat, table } from "./parts.js";
import { sketch } from "./sketch.js";
import { say, sayFailed } from "./state.js";

const POLL_MS = 5000;
const MOST_GAPS_LISTED = 10;
const path = `flights/${document.querySelector("main").dataset.flight}`;
const part = (id) => document.getElementById(id);
let report, map, timer, selected;
let latest = 0;

async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  const [answer, error] = await get(`${path}/mop-up`, 60000).then((value) => [value], (reason) => [null, reason]);
  if (turn !== latest) return;
  timer = setTimeout(refresh, error || answer.is_complete ? POLL_MS : 0);
  if (error) return sayFailed(report ? "This report is not being updated" : "The report could not be loaded", error);
  showWhen(answer.flight);
  if (!answer.is_complete) { // half a list must not be taken for the whole
    const [value, max] = [answer.frames_merged, answer.flight.frames];
    return say(`Merging frames: ${number(value)} of ${number(max)}`, el("progress", { value, max, ariaLabel: "Frames merged" }));
  }
  say("");
  report = answer;
  part("results").hidden = false;
  part("footnote").lastChild.textContent = `As of ${time(Date.now(), { dated: true })}.`;
  map ??= startMopUpMap(select).catch(() => null);
  drawReport();
}

async function toggleDone({ number, is_done }) {
  await (is_done ? remove : post)(`${path}/hotspots/${number}/done`).catch((error) => notify(error.message));
  refresh();
}

function select(number, { onMap = false } = {}) {
  selected = number;
  drawReport();
  if (onMap) map.then((ready) => ready?.centreOn(number));
  else part("hotspots").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
}

function work(hotspot) {
  const { number, is_done, done_at, done_by } = hotspot;
  const button = config.canOperate && el("button", {
    className: is_done ? "quiet on-screen" : "on-screen", name: `done ${number}`, onclick: () => toggleDone(hotspot),
    ariaLabel: `${is_done ? "Undo" : "Mark done"}: hotspot ${number}`,
  }, is_done ? "Undo" : "Mark done");
  return el("div", { className: "work" },
    is_done && lines("✓ Done", `${done_by}, ${time(done_at)}`),
    !is_done && done_at && el("strong", { className: "bad" }, "▲ Hot again"),
    !is_done && el("span", { className: "on-paper tick-box" }),
    button || (!done_at && el("span", { className: "muted on-screen" }, "To do")));
}

const HOTSPOT_COLUMNS = {
  "No.": (hotspot) => el("button", {
    className: spotClass(hotspot), name: `show ${hotspot.number}`, ariaLabel: `Show hotspot ${hotspot.number} on the map`,
    onclick: () => select(hotspot.number, { onMap: true }),
  }, String(hotspot.number)),
  Position: ({ lat, lon, error_m }) => lines(el("strong", {}, coordinates(lat, lon)), radius(error_m)),
  Class: (hotspot) => lines(hotspot.heat_class, el("a", { href: `/#frame=${hotspot.frame_id}` }, count(hotspot.count, "sighting"))),
  Peak: peak,
  Work: work,
};

function gapList({ gaps, covered }) {
  if (!gaps.length) return [muted(covered ? "No gaps within the ground that was flown round." : "All of it: no ground was searched.")];
  const rest = gaps.slice(MOST_GAPS_LISTED);
  return [
    table({ "A point inside": ({ lat, lon }) => coordinates(lat, lon), Class: ({ name }) => name, Area: ({ area_m2 }) => area(area_m2) }, gaps.slice(0, MOST_GAPS_LISTED)),
    rest.length > 0 && muted(`And ${count(rest.length, "smaller gap")}, ${area(total(rest))} in all, on the map and in the exports.`),
  ];
}

const total = (areas) => areas.reduce((sum, { area_m2 }) => sum + area_m2, 0);

function drawReport() {
  const { hotspots, gaps, covered, warnings, unplaced_frame_ids, frames_usable, flight } = report;
  draw(part("warnings"), [warnings, unplaced_frame_ids], () => [
    ...warnings.map((text) => el("li", {}, text)),
    unplaced_frame_ids.length > 0 && el("li", { className: "on-screen" }, "Look at the heat that could not be placed: ",
      ...unplaced_frame_ids.flatMap((id, index) => [index ? ", " : "", el("a", { href: `/#frame=${id}` }, `frame ${id}`)])),
  ]);
  const done = hotspots.filter(({ is_done }) => is_done).length;
  part("totals").replaceChildren(
    stat("Hotspots", number(hotspots.length), `${number(hotspots.length - done)} to do, ${number(done)} done`),
    stat("Searched", covered ? area(covered.area_m2) : "None", `by ${number(frames_usable)} of ${number(flight.thermal)} thermal frames`),
    stat("Not searched", covered ? area(total(gaps)) : "All", covered && count(gaps.length, "gap")));
  draw(part("hotspots"), [hotspots, selected, !covered], () => [hotspots.length
    ? table(HOTSPOT_COLUMNS, hotspots, ({ number }) => ({ ariaCurrent: number === selected }))
    : muted(!covered ? "Not known: no ground was searched." : unplaced_frame_ids.length ? "Heat was seen, but none could be placed." : "No heat was found on the ground that was searched.")]);
  draw(part("gaps"), [gaps, !covered], () => gapList(report));
  draw(part("sketch"), [hotspots, gaps, covered], () => [sketch(report)]);
  map.then((ready) => ready?.show(report, selected));
}

linkExports(`${path}/mop-up/export`);
part("print").onclick = () => window.print();
onPreference(() => report && drawReport());
refresh();
