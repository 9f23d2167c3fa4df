import { get } from "../shell/api.js";
import { el, muted } from "../shell/dom.js";
import { count } from "../shell/words.js";
import { chart } from "./chart.js";
import { follow } from "./filters.js";
import { duration, number, stat, table } from "./parts.js";
import { say } from "./state.js";

const DAY = { month: "short", day: "numeric" };
const midnight = (now, days) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + days);
const hour = (now, hours) => new Date(now - 1000 * (60 * now.getMinutes() + now.getSeconds()) - now.getMilliseconds() + 3600000 * hours);

// Periods start at the viewer's own midnights, Mondays and months. `start(now, 0)` is that of the present one.
const SPANS = {
  day: { periods: 24, unit: "Hour", start: hour, format: { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } },
  week: { periods: 7, unit: "Day", start: midnight, format: DAY },
  month: { periods: 30, unit: "Day", start: midnight, format: DAY },
  quarter: { periods: 13, unit: "Week", start: (now, weeks) => midnight(now, 7 * weeks - ((now.getDay() + 6) % 7)), format: DAY },
  year: { periods: 12, unit: "Month", start: (now, months) => new Date(now.getFullYear(), now.getMonth() + months), format: { month: "short", year: "numeric" } },
};
const VERDICTS = { wildfire: "Wildfire", known_burn: "Known burn", false_alarm: "False alarm", undecided: "Undecided" };
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400];

const share = (value) => (value === null ? "–" : `${Math.round(100 * value)}%`);
const wait = (seconds) => (seconds === null ? "–" : duration(seconds));
const seriesOf = (names) => Object.entries(names).map(([key, name]) => ({ key, name }));

async function fetchFigures({ span: name, realm }) {
  const [span, now] = [SPANS[name], new Date()];
  const edges = Array.from({ length: span.periods + 1 }, (_, index) => ["edge", span.start(now, index + 1 - span.periods).toISOString()]);
  return { span, ...(await get(`figures?${new URLSearchParams([["realm", realm], ...edges])}`, 30000)) };
}

function totals(total) {
  return el("dl", { className: "panel stats" },
    stat("Incidents", number(total.incidents), `${number(total.undecided)} undecided`),
    stat("Wildfires", number(total.wildfire), `and ${count(total.known_burn, "known burn")}`),
    stat("False alarms", share(total.false_share), `${number(total.false_alarm)} of ${number(total.incidents - total.undecided)} decided`),
    stat("Median time to claim", wait(total.claim_median_s), total.claimed > 0 && `9 in 10 within ${wait(total.claim_p90_s)}`),
    stat("Alarms never claimed", number(total.unclaimed), `of ${number(total.claimed + total.unclaimed)}`));
}

function show({ span, total, periods, false_reasons }) {
  const results = document.getElementById("results");
  if (!total.incidents) {
    say("No incidents in this period", "Choose a longer one, or other imagery.");
    return results.replaceChildren();
  }
  say("");
  const label = ({ since }, inFull) => `${inFull && span.unit === "Week" ? "Week of " : ""}${new Date(since).toLocaleString([], span.format)}`;
  const columns = {
    [span.unit]: (period) => label(period),
    ...Object.fromEntries(Object.entries(VERDICTS).map(([key, name]) => [name, (period) => number(period[key])])),
    "False share": (period) => share(period.false_share),
    "Median claim": (period) => wait(period.claim_median_s),
    "9 in 10 within": (period) => wait(period.claim_p90_s),
    "Never claimed": (period) => number(period.unclaimed),
  };
  results.replaceChildren(
    totals(total),
    chart({ periods, label, title: "Incidents", note: `By the ${span.unit.toLowerCase()} they opened, under the verdict they have now.`, series: seriesOf(VERDICTS), write: number }),
    chart({ periods, label, title: "False-alarm share", note: "Of the incidents that are decided.", series: seriesOf({ false_share: "False" }), write: share, steps: [0.05, 0.1, 0.25] }),
    chart({
      periods, label, title: "Time to claim", note: "From the first alarm to the first claim.", lines: true, write: duration, steps: TIME_STEPS,
      series: seriesOf({ claim_median_s: "Median", claim_p90_s: "9 in 10 within" }),
    }),
    el("section", { className: "panel" }, el("h2", {}, "Commonest reasons for false alarms"),
      false_reasons.length ? table({ Reason: ([reason]) => reason, Incidents: ([, times]) => number(times) }, false_reasons) : muted("There were none.")),
    el("details", { className: "panel figures" }, el("summary", {}, "The figures as a table"), table(columns, periods)));
}

follow(fetchFigures, show, "The figures could not be loaded");
