// Whether this screen can be believed. An empty incident list means nothing while any of these is wrong.
import { draw, el } from "./dom.js";
import { state } from "./store.js";
import { age, secondsSince } from "./words.js";

const BACKLOG_S = 30;

/** What is wrong, each as the children of a banner. */
export function faults() {
  if (state.link === "signed out") return [["You are signed out, and no alerts are arriving. ", el("a", { href: "/login/" }, "Sign in")]];
  if (state.link === "lost") return [["No connection to the server. No alerts are arriving; missed ones will appear when it returns."]];
  if (state.status?.queue.workers === 0) return [["No worker is running. Pictures are being kept, but not analysed."]];
  return [];
}

export function drawVitals() {
  const chips = [linkChip(), ...(state.link === "live" && state.status ? analysisChips(state.status.queue) : [])];
  draw(document.getElementById("vitals"), chips, () => chips.map(([className, text]) => el("li", { className }, text)));
  const banners = faults();
  draw(document.getElementById("banners"), banners.map(([text]) => text), () => banners.map((parts) => el("p", {}, ...parts)));
}

function linkChip() {
  return { connecting: ["", "Connecting"], live: ["good", "Live"], lost: ["bad", "Disconnected"], "signed out": ["bad", "Signed out"] }[state.link];
}

function analysisChips({ workers, depth, oldest_at }) {
  const behind = depth > 0 && secondsSince(oldest_at) > BACKLOG_S;
  return [
    workers ? ["good", "Analysing"] : ["bad", "Not analysing"],
    [behind ? "bad" : "good", depth ? `${depth} waiting, oldest ${age(oldest_at)}` : "Queue empty"],
    state.failures.size > 0 && ["bad", `${state.failures.size} not analysed`],
  ].filter(Boolean);
}
