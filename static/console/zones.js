// Planned burns and known sources: drawing, importing and ending them.
import { config, post, postForm, postJson } from "../shell/api.js";
import { draw, el, muted, notify } from "../shell/dom.js";
import { onChange, state, update } from "../shell/store.js";
import { count, now, time } from "../shell/words.js";
import { lines } from "./parts.js";
import { canPick, pickCorners } from "./picking.js";
import { ask } from "./question.js";

const KINDS = { planned_burn: "Planned burn", known_source: "Known source" };
const USUAL_HOURS = 8;

export const currentZones = () => [...state.zones.values()].filter(({ expires_at }) => new Date(expires_at) > now());

export function startZones() {
  if (!config.canOperate) return;
  const drawButton = document.getElementById("draw-zone");
  onChange(() => (drawButton.disabled = !canPick()));
  drawButton.onclick = drawOnTheMap;
  document.getElementById("import-zones").onclick = () =>
    askTerms("Import zones", true, async (terms) => framed(await postForm("zones/import", terms)));
}

const framed = (zones) => update({ wantedView: zones.flatMap(({ area }) => area.coordinates.flat(2)) });

async function drawOnTheMap() {
  const corners = await pickCorners("Click each corner of the zone.");
  if (corners?.length >= 3) askTerms("New zone", false, (terms) => postJson("zones", { ...terms, corners }));
  else if (corners) notify(`A zone needs three corners, and this had ${count(corners.length, "corner")}.`);
}

function askTerms(title, isFile, send) {
  const local = (hours) => new Date(+now() + (hours * 60 - now().getTimezoneOffset()) * 60000).toISOString().slice(0, 16);
  const absolute = (typed) => new Date(typed).toISOString();
  ask("zone", {
    title,
    verb: "Save",
    prepare(form) {
      if (!isFile) form.querySelector("[data-file]").remove();
      [form.starts_at.value, form.expires_at.value] = [local(0), local(USUAL_HOURS)];
    },
    send: (terms) => send({ ...terms, starts_at: absolute(terms.starts_at), expires_at: absolute(terms.expires_at) }),
  });
}

export function drawZone(row, zone) {
  const { id, name, kind, starts_at, expires_at } = zone;
  const when = `${new Date(starts_at) > now() ? `from ${time(starts_at)} ` : ""}until ${time(expires_at)}`;
  const end = () => ask("end-zone", { title: `End ${name}?`, verb: "End it", send: () => post(`zones/${id}/end`) });
  row.className = "with-action";
  draw(row, [id, when], () => [
    el("button", { className: "row", onclick: () => framed([zone]) }, lines(el("strong", {}, name), muted(`${KINDS[kind]}, ${when}`))),
    config.canOperate && el("button", { ariaLabel: `End ${name}`, onclick: end }, "End"),
  ]);
}
