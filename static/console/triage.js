// Claim, then judge. No verdict ever appears where Claim was, so a double click cannot give one.
import { config, post, postJson } from "../shell/api.js";
import { el, notify } from "../shell/dom.js";
import { remember, select } from "../shell/store.js";
import { standing, STANDINGS, time } from "../shell/words.js";
import { keyed } from "./parts.js";
import { ask } from "./question.js";

export const complain = (error) => notify(error.message);
export const isInHand = ({ status }) => status === "claimed" || status === "judged";

/** With the version that was on the screen, so that the server can tell if someone else has acted since. */
export async function change({ id, version }, step, fields = {}) {
  const answer = await postJson(`incidents/${id}/${step}`, { version, ...fields });
  remember(answer);
  return answer;
}

export function show(incident) {
  remember(incident);
  select("incidents", incident.id);
}

export function triage(incident) {
  const canAct = config.canOperate && incident.status !== "closed";
  const verdict = (name, key, onclick) =>
    keyed(STANDINGS[name], key, onclick, { disabled: !isInHand(incident), ariaPressed: incident.verdict === name });
  const asked = (name, key) => verdict(name, key, () => askVerdict(incident, name));
  return [
    el("div", { className: "headline situation" },
      el("p", { className: incident.status === "new" ? "bad" : "" }, situation(incident)),
      incident.merged_into_id && el("a", { className: "button", href: `#incident=${incident.merged_into_id}` }, `Open #${incident.merged_into_id}`),
      canAct && !isInHand(incident) && keyed("Claim", "c", () => change(incident, "claim").catch(complain), { className: "danger" })),
    canAct && el("div", { className: "verdicts" },
      verdict("wildfire", "w", () => change(incident, "judge", { verdict: "wildfire" }).catch(complain)),
      asked("known_burn", "b"), asked("false_alarm", "f"), asked("second_look", "s")),
  ];
}

function askVerdict(incident, verdict) {
  ask(verdict, {
    title: `#${incident.id}: ${STANDINGS[verdict].toLowerCase()}`,
    verb: "Save verdict",
    send: ({ cause, reason, minutes }) =>
      change(incident, "judge", { verdict, minutes: Number(minutes), reason: [cause, reason.trim()].filter(Boolean).join(": ") }),
  });
}

export function triageOfSighting({ id }) {
  return config.canOperate && el("div", { className: "actions" },
    keyed("Open incident", "e", () => post(`sightings/${id}/escalate`).then(show, complain), { className: "primary" }),
    keyed("Dismiss", "d", () => post(`sightings/${id}/dismiss`).catch(complain)));
}

/** Where it stands, who put it there, and what happens if nobody does anything. */
function situation(incident) {
  const { alarm_text, claimed_by, judged_by, judged_at, verdict, verdict_reason, due_at, closed_by, closed_at } = incident;
  const judged = `${STANDINGS[verdict]}${verdict_reason ? ` (${verdict_reason})` : ""}, by ${judged_by} at ${judged_at && time(judged_at)}.`;
  const mute = () => `${judged} Muted until ${time(due_at)}.`;
  return {
    new: () => `${incident.alarm_reason === "first" ? "" : `${alarm_text}. `}Nobody has claimed it since ${time(incident.alarmed_at)}. ${verdict ? judged : ""}`,
    silenced: () => `Inside ${incident.zone}, so it sounds no alarm.`,
    claimed: () => `Claimed by ${claimed_by}. It alarms again at ${time(due_at)} if it has no verdict.`,
    wildfire: () => judged,
    second_look: () => `${judged} It alarms again at ${time(due_at)}.`,
    known_burn: mute,
    false_alarm: mute,
    closed: () => `${incident.merged_into_id ? "Merged" : "Closed"}${closed_by ? ` by ${closed_by}` : ""} at ${time(closed_at)}. ${verdict ? judged : ""}`,
  }[standing(incident)]();
}
