import { realmBadge } from "../shell/badges.js";
import { el, muted } from "../shell/dom.js";
import { capitalised } from "../shell/words.js";
import { FINDINGS } from "./findings.js";
import { startListing } from "./listing.js";
import { flightLength, flightTime, lines, number } from "./parts.js";

function findings({ alerts, unsure, unseen }) {
  const counted = Object.entries({ alert: alerts, review: unsure, unseen }).filter(([, frames]) => frames);
  if (!counted.length) return muted("Nothing found");
  const words = (kind, frames) => (kind === "alert" && frames > 1 ? "alerts" : FINDINGS[kind].name.toLowerCase());
  return el("div", { className: "actions" }, ...counted.map(([kind, frames]) =>
    el("span", { className: `finding ${kind}` }, `${FINDINGS[kind].symbol} ${number(frames)} ${words(kind, frames)}`)));
}

startListing({
  path: "flights",
  whenNone: "A flight appears here once its first picture has been analysed.",
  columns: {
    Flight: ({ id, name }) => el("a", { href: `/flights/${id}/` }, `Flight ${id}${name && `: ${name}`}`),
    "Sent by": ({ sender, realm }) => el("span", {}, sender, " ", realmBadge(realm)),
    Start: (flight) => flightTime(flight),
    Length: flightLength,
    Mode: ({ mode }) => capitalised(mode),
    Frames: ({ frames, thermal }) => lines(number(frames), thermal > 0 && `${number(thermal)} thermal`),
    Findings: findings,
    Report: ({ id, thermal, mode }) =>
      (thermal > 0 || mode === "mop-up") && el("a", { href: `/flights/${id}/mop-up/`, ariaLabel: `Mop-up report, flight ${id}` }, "Mop-up"),
  },
});
