// The viewer's choices, and the figures in a server-rendered page that follow them.
import { update } from "./store.js";
import { area, coordinates, length, onPreference, prefer, radius, temperature } from "./units.js";
import { time } from "./words.js";

const WRITERS = {
  "span[data-lat][data-lon]": ({ dataset }) => coordinates(Number(dataset.lat), Number(dataset.lon), dataset.format),
  "span[data-metres]": ({ dataset }) => length(Number(dataset.metres)),
  "span[data-radius]": ({ dataset }) => radius(Number(dataset.radius)),
  "span[data-m2]": ({ dataset }) => area(Number(dataset.m2)),
  "span[data-celsius]": ({ dataset }) => temperature(Number(dataset.celsius)),
  "time[datetime]": ({ dateTime }) => time(dateTime, { dated: true }),
};

export function localise() {
  for (const [selector, write] of Object.entries(WRITERS)) {
    for (const element of document.querySelectorAll(selector)) element.textContent = write(element);
  }
}

export function startPreferences() {
  for (const select of document.querySelectorAll("#preferences select")) {
    select.value = localStorage[select.name] || select.value;
    select.onchange = () => prefer(select.name, select.value);
  }
  onPreference(() => {
    document.documentElement.dataset.theme = localStorage.theme ?? "auto";
    localise();
    update();
  });
  localise();
}
