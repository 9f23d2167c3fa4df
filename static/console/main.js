import { startAlarm, updateAlarm } from "./alarm.js";
import { drawDetail } from "./detail.js";
import { el } from "./dom.js";
import { startDropZone } from "./drop.js";
import { drawExercise } from "./exercise.js";
import { startFeed } from "./feed.js";
import { drawLists } from "./lists.js";
import { onChange } from "./store.js";
import { drawVitals } from "./vitals.js";

[updateAlarm, drawVitals, drawLists, drawDetail, drawExercise].forEach(onChange);
startAlarm();
startDropZone();
startFeed();

// Last, and on its own: alerts must work in a browser that cannot draw the map.
try {
  const { startMap, drawMap } = await import("./map.js");
  startMap();
  onChange(drawMap);
} catch (error) {
  console.error(error);
  const text = "The map could not start; it needs WebGL. Alerts and coordinates still work.";
  document.getElementById("map").replaceChildren(el("p", { className: "empty" }, text));
}
