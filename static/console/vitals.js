// Whether this screen can be believed. An empty incident list means nothing while any of these is wrong.
import { draw, el } from "./dom.js";
import { state } from "./store.js";
import { age, count, secondsSince } from "./words.js";

const BACKLOG_S = 30;
const FRESH_REPORT_S = 60;

/** What is wrong, each as the children of a banner. */
export function faults() {
  if (state.link === "signed out") return [["You are signed out, and no alerts are arriving. ", el("a", { href: "/login/" }, "Sign in")]];
  if (state.link === "lost") return [["No connection to the server. No alerts are arriving; missed ones will appear when it returns."]];
  const queue = state.status?.queue;
  if (queue?.workers === 0) return [["No worker is running. Pictures are being kept, but not analysed."]];
  if (queue?.failing) return [["The latest pictures all failed, so nobody has looked at that ground. See “Not analysed”."]];
  if (queue && isBehind(queue)) return [[`Analysis is over ${BACKLOG_S} s behind, so alerts may be late.`]];
  return (state.status?.streams ?? []).flatMap(streamFault);
}

/** A landed drone's stream is down as a matter of course. */
function streamFault({ drone_id, state: condition }) {
  const drone = state.status.drones.find(({ id }) => id === drone_id);
  if (!drone || condition === "live") return [];
  const reported = drone.telemetry_at && secondsSince(drone.telemetry_at) < FRESH_REPORT_S && drone.state;
  const isBlind = reported === "flying" || (condition === "frozen" && reported !== "landed");
  return isBlind ? [[`The stream from ${drone.name} is ${condition === "connecting" ? "not connected" : condition}, so nothing that it flies over is being seen.`]] : [];
}

const isBehind = ({ depth, oldest_at }) => depth > 0 && secondsSince(oldest_at) > BACKLOG_S;

export function drawVitals() {
  const chips = [linkChip(), ...(state.link === "live" && state.status ? analysisChips(state.status.queue) : [])];
  draw(document.getElementById("vitals"), chips, () => chips.map(([className, text]) => el("li", { className }, text)));
  const banners = faults();
  draw(document.getElementById("banners"), banners.map(([text]) => text), () => banners.map((parts) => el("p", {}, ...parts)));
}

function linkChip() {
  return { connecting: ["", "Connecting"], live: ["good", "Live"], lost: ["bad", "Disconnected"], "signed out": ["bad", "Signed out"] }[state.link];
}

function analysisChips(queue) {
  const { workers, failing, depth, oldest_at, importing } = queue;
  return [
    workers && !failing ? ["good", "Analysing"] : ["bad", "Not analysing"],
    [isBehind(queue) ? "bad" : "good", depth ? `${depth} waiting, oldest ${age(oldest_at)}` : "Queue empty"],
    importing > 0 && ["", `Importing ${count(importing, "file")}`],
    state.failures.size > 0 && ["bad", `${state.failures.size} not analysed`],
  ].filter(Boolean);
}
