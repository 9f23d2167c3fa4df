import { onChange } from "../shell/store.js";
import { startAddress } from "./address.js";
import { drawDetail } from "./detail.js";
import { startDropZone } from "./drop.js";
import { drawExercise } from "./exercise.js";
import { startKeyboard } from "./keyboard.js";
import { drawLists } from "./lists.js";
import { startNotes } from "./record.js";
import { startZones } from "./zones.js";

[drawLists, drawDetail, drawExercise].forEach(onChange);
[startAddress, startDropZone, startKeyboard, startNotes, startZones].forEach((start) => start());

// Last, and on its own: alerts must work in a browser that cannot draw the map.
import("./map.js").then(({ startMap }) => startMap()).catch(console.error);
