// A key presses the control that names it in `aria-keyshortcuts`, so it can do only what the screen offers.
import { alarming, isSelected, select, update } from "../shell/store.js";
import { drawDetail } from "./detail.js";
import { stepThroughTime } from "./evidence.js";

const MOVES = {
  j: () => stepThroughLists(1),
  k: () => stepThroughLists(-1),
  n: nextUnclaimed,
  "[": () => stepThroughTime(-1),
  "]": () => stepThroughTime(1),
  escape: () => update({ selected: null }),
};

export function startKeyboard() {
  document.getElementById("show-help").onclick = () => document.getElementById("help").showModal();
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], :popover-open")) return;
    const key = event.key.toLowerCase();
    if (event.target.matches("input:not([type=checkbox]), select, textarea")) return key === "escape" && event.target.blur();
    if (MOVES[key]) return MOVES[key]();
    drawDetail(); // the last key may have chosen another incident, whose buttons are not yet on the screen
    const controls = [...document.querySelectorAll("[aria-keyshortcuts]")];
    const control = controls.find((each) => each.ariaKeyShortcuts === key && each.checkVisibility());
    if (!control || event.repeat) return;
    event.preventDefault();
    if (control.type === "text") control.focus();
    else control.click();
  });
}

function stepThroughLists(by) {
  const rows = [...document.querySelectorAll(":is(#incidents, #review, #muted) button.row")];
  const at = rows.findIndex((row) => row.ariaCurrent === "true");
  const row = rows[at < 0 ? 0 : at + by];
  if (!row) return;
  rows.forEach((each) => (each.ariaCurrent = each === row)); // now, since the next key may come before the redraw
  row.click();
  row.focus();
}

function nextUnclaimed() {
  const waiting = alarming();
  const next = waiting[(waiting.findIndex(({ id }) => isSelected("incidents", id)) + 1) % waiting.length];
  if (next) select("incidents", next.id);
}
