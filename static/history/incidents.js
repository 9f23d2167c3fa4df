import { badge, realmBadge } from "../shell/badges.js";
import { el, muted } from "../shell/dom.js";
import { area, temperature } from "../shell/units.js";
import { count, labels, placeInBrief, STANDINGS, time } from "../shell/words.js";
import { startListing } from "./listing.js";
import { lines, linkExports } from "./parts.js";

/** Dates are whole days where the viewer is. */
function query({ from, to, ...rest }) {
  if (from) rest.since = new Date(`${from}T00:00`).toISOString();
  if (to) rest.until = new Date(`${to}T23:59:59.999`).toISOString();
  linkExports("incidents/export", rest);
  return rest;
}

function heading({ id, frame_id }) {
  const onerror = ({ target }) => target.replaceWith(el("span", { className: "thumbnail" }));
  return el("a", { href: `/#incident=${id}`, className: "pictured" },
    el("img", { className: "thumbnail", src: `/api/v1/frames/${frame_id}/picture?thumbnail=true`, alt: "", loading: "lazy", onerror }), `#${id}`);
}

function seen(incident) {
  const { sighting_count, area_m2, peak_c, realm } = incident;
  const details = [count(sighting_count, "sighting"), area_m2 && area(area_m2), peak_c !== null && temperature(peak_c)];
  return lines(el("span", {}, labels(incident), " ", realmBadge(realm)), details.filter(Boolean).join(" · "));
}

function status({ status, merged_into_id, claimed_by, closed_by, zone, realm }) {
  if (merged_into_id) return el("a", { href: `/#incident=${merged_into_id}` }, `Merged into #${merged_into_id}`);
  return lines(badge(`${status} ${realm}`, STANDINGS[status] ?? "Judged"), { claimed: claimed_by, closed: closed_by, silenced: zone }[status]);
}

function verdict({ verdict, verdict_reason, judged_by }) {
  return verdict ? lines(badge(verdict, STANDINGS[verdict]), [judged_by, verdict_reason].filter(Boolean).join(": ")) : muted("None");
}

startListing({
  path: "incidents",
  query,
  whenNone: "Every incident is kept here, open or closed.",
  columns: {
    Incident: heading,
    Seen: seen,
    "First seen": ({ first_seen_at, sender }) => lines(time(first_seen_at, { dated: true }), sender),
    Place: placeInBrief,
    Status: status,
    Verdict: verdict,
    Report: ({ id }) => el("a", { href: `/incidents/${id}/report/`, ariaLabel: `Printable report, incident ${id}` }, "Printable"),
  },
});
