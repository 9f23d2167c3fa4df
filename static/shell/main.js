// What every signed-in page has: the feed, the alarm, and the word on whether it can be believed.
import { startAlarm, updateAlarm } from "./alarm.js";
import { startDesktop, updateDesktop } from "./desktop.js";
import { startFeed } from "./feed.js";
import { startPreferences } from "./preferences.js";
import { onChange } from "./store.js";
import { drawVitals } from "./vitals.js";

[updateAlarm, drawVitals, updateDesktop].forEach(onChange);
startAlarm();
startFeed();
startDesktop();
startPreferences();
const section = location.pathname.match(/^\/(\w+\/)?/)[0];
document.querySelector(`.top nav a[href="${section}"]`)?.setAttribute("aria-current", "page");
