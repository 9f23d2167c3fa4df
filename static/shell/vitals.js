// Whether this screen can be believed. An empty incident list means nothing while any of these is wrong.
import { actionButton } from "./api.js";
import { draw, el } from "./dom.js";
import { alarming, state } from "./store.js";
import { age, count, labels } from "./words.js";

const LINK_FAULTS = {
  "signed out": "You are signed out, and no alerts are arriving.",
  lost: "No connection to the server. No alerts are arriving; missed ones will appear when it returns.",
};
const LINK_CHIPS = { connecting: ["", "Connecting"], live: ["good", "Live"], lost: ["bad", "Disconnected"], "signed out": ["bad", "Signed out"] };

export const faults = () => (LINK_FAULTS[state.link] ? [{ key: state.link, text: LINK_FAULTS[state.link] }] : state.status?.faults ?? []);
const hasFault = (key) => faults().some((fault) => fault.key === key);

export function drawVitals() {
  const chips = [LINK_CHIPS[state.link], ...(state.link === "live" && state.status ? analysisChips(state.status) : [])];
  draw(document.getElementById("vitals"), chips, () => chips.map(([className, text]) => el("li", { className }, text)));
  draw(document.getElementById("banners"), faults(), () => faults().map(banner));
  const [first, ...others] = location.pathname === "/" ? [] : alarming();
  draw(document.getElementById("unclaimed"), [first?.id, others.length], () => [
    first && el("p", {},
      `${first.realm === "exercise" ? "Exercise: " : ""}#${first.id} ${labels(first)} is unclaimed${others.length ? `, and ${others.length} more` : ""}.`,
      el("a", { href: `/#incident=${first.id}` }, "Open it")),
  ]);
}

function banner({ key, text, drone_id }) {
  return el("p", {}, el("span", {}, text),
    key === "signed out" && el("a", { href: "/login/" }, "Sign in"),
    drone_id && actionButton("It has landed", `drones/${drone_id}/landed`));
}

function analysisChips({ queue: { depth, oldest_at, importing }, drones }) {
  const flying = drones.filter((drone) => drone.state === "flying").length;
  return [
    hasFault("worker") || hasFault("failing") ? ["bad", "Not analysing"] : ["good", "Analysing"],
    [hasFault("backlog") || (depth && hasFault("worker")) ? "bad" : "good", depth ? `${depth} waiting, oldest ${age(oldest_at)}` : "Queue empty"],
    flying > 0 && [faults().some(({ drone_id }) => drone_id) ? "bad" : "good", `${flying} flying`],
    importing > 0 && ["", `Importing ${count(importing, "file")}`],
    state.failures.size > 0 && ["bad", `${state.failures.size} not analysed`],
  ].filter(Boolean);
}
