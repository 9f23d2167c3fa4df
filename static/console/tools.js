// What can be done with an incident besides judging it.
import { config } from "../shell/api.js";
import { el } from "../shell/dom.js";
import { state } from "../shell/store.js";
import { FOOT_M, isMetric, length } from "../shell/units.js";
import { labels, STANDINGS, standing, time } from "../shell/words.js";
import { shownSighting } from "./evidence.js";
import { isOnTheGround, keyed } from "./parts.js";
import { canPick, pickPoint } from "./picking.js";
import { ask } from "./question.js";
import { change, complain, isInHand, show } from "./triage.js";

const EXPORTS = { geojson: "GeoJSON", kml: "KML", kmz: "KMZ with pictures", gpx: "GPX", csv: "CSV", cap: "CAP 1.2", cot: "Cursor-on-Target" };
const USUAL_RADIUS_M = 30;
const DEGREE_M = 111195;

export function tools(incident, undoable) {
  const { id } = incident;
  const disabled = !isInHand(incident);
  const formats = Object.entries(EXPORTS).filter(([format]) => format !== "cot" || incident.method);
  const changes = [
    keyed("Undo", "u", () => change(incident, "undo").catch(complain), { disabled: !undoable, title: undoable ?? "" }),
    keyed("Move pin", "p", () => movePin(incident), { disabled }),
    keyed("Merge", "m", () => merge(incident), { disabled }),
    keyed("Split", "x", () => split(incident), { disabled: disabled || incident.sighting_count < 2 }),
    keyed("Out", "o", () => ask("close", { title: `Close #${id} as out?`, verb: "Close it", send: () => change(incident, "close") }), { disabled }),
  ];
  return [
    ...(config.canOperate ? changes : []),
    el("a", { className: "button", href: `/incidents/${id}/report/`, target: "_blank" }, "Report"),
    el("details", { className: "exports" }, el("summary", { className: "button" }, "Export"),
      el("p", { className: "actions" }, ...formats.map(([format, name]) =>
        el("a", { href: `/api/v1/incidents/${id}/export?format=${format}`, download: "" }, name)))),
  ];
}

function metresApart(a, b) {
  if (!isOnTheGround(a) || !isOnTheGround(b)) return Infinity;
  const east = (((a.lon - b.lon + 540) % 360) - 180) * Math.cos((a.lat * Math.PI) / 180);
  return DEGREE_M * Math.hypot(a.lat - b.lat, east);
}

async function movePin(incident) {
  const point = canPick() ? await pickPoint(`Click where #${incident.id} is.`, "Type it instead") : [];
  if (!point) return;
  const pinned = { lat: incident.lat ?? incident.origin_lat, lon: incident.lon ?? incident.origin_lon };
  const unitM = isMetric() ? 1 : FOOT_M;
  ask("pin", {
    title: `Move the pin of #${incident.id}`,
    verb: "Move pin",
    prepare(form) {
      [form.lon.value, form.lat.value] = [0, 1].map((axis) => point[axis]?.toFixed(5) ?? "");
      form.radius.value = Math.round(USUAL_RADIUS_M / unitM);
      form.querySelector("[data-unit]").textContent = isMetric() ? "metres" : "feet";
      // A dropped minus sign or swapped fields show here as thousands of kilometres.
      form.oninput = () => {
        const metres = metresApart(pinned, { lat: form.lat.valueAsNumber, lon: form.lon.valueAsNumber });
        form.querySelector("[data-moved]").textContent = Number.isFinite(metres) ? `That is ${length(metres)} from the present pin.` : "";
      };
      form.oninput();
    },
    send: ({ lat, lon, radius }) => change(incident, "pin", { lat: Number(lat), lon: Number(lon), error_m: radius * unitM }),
  });
}

function merge(incident) {
  const others = [...state.incidents.values()]
    .filter(({ id, realm, status }) => id !== incident.id && realm === incident.realm && status !== "closed")
    .map((other) => ({ ...other, metres: metresApart(incident, other) }))
    .sort((a, b) => a.metres - b.metres || b.id - a.id);
  if (!others.length) return complain(new Error("There is no other open incident to merge with."));
  const describe = (other) =>
    [`#${other.id} ${labels(other)}`, STANDINGS[standing(other)], Number.isFinite(other.metres) ? `${length(other.metres)} away` : "distance not known"].join(" · ");
  ask("merge", {
    title: `Merge into #${incident.id}`,
    verb: "Merge",
    prepare: (form) => form.other.append(...others.map((other) => new Option(describe(other), other.id))),
    send: ({ other }) => change(incident, "merge", { other_id: Number(other) }),
  });
}

function split(incident) {
  const since = shownSighting()?.captured_at ?? incident.last_seen_at;
  async function splitOnTheMap() {
    const point = await pickPoint("Click the other fire.");
    if (point) await change(incident, "split", { near: point.toReversed() }).then(show, complain);
  }
  ask("split", {
    title: `Split #${incident.id}`,
    verb: "Split",
    prepare(form) {
      form.querySelector("[data-since]").textContent = time(since);
      form.by[0].disabled = !canPick() || !isOnTheGround(incident);
    },
    send: ({ by }) => (by === "near" ? void setTimeout(splitOnTheMap) : change(incident, "split", { since }).then(show)),
  });
}
