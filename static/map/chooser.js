// A map control that picks the base map, and lays the offline ones under an online one whose tiles fail.
import { get } from "../shell/api.js";
import { el } from "../shell/dom.js";
import { layersOf, sourceId, sourceOf } from "./styles.js";
import { onTheme } from "./theme.js";

const REMEMBERED = "emberwatch.baseMap";
const RETRY_MS = 10000;
const OUTLINES = { id: "outlines", name: "Outlines only" };

/** An empty layer. Base maps go under it, and everything that a page adds lands above it. */
export const CEILING = "base-ceiling";

export class BaseMapChooser {
  #map;
  #offered = [];
  #drawn = [];
  #failing = false;
  #menu = el("select", { ariaLabel: "Base map", hidden: true, onchange: () => this.#choose() });
  #note = el("p", { role: "status", hidden: true });

  onAdd(map) {
    this.#map = map;
    map.on("error", (event) => (this.#drawn.map(sourceId).includes(event.sourceId) ? this.#heard(event, true) : console.error(event.error)));
    map.on("sourcedata", (event) => event.tile?.state === "loaded" && this.#heard(event, false));
    onTheme(() => this.#draw());
    this.#load();
    return el("div", { className: "maplibregl-ctrl base-maps" }, this.#menu, this.#note);
  }

  onRemove() {
    this.#menu.parentElement.remove();
  }

  get #chosen() {
    return this.#offered.find(({ id }) => id === this.#menu.value);
  }

  async #load() {
    try {
      this.#offered = await get("maps");
    } catch {
      setTimeout(() => this.#load(), RETRY_MS);
      return;
    }
    const remembered = localStorage.getItem(REMEMBERED);
    this.#menu.append(...[...this.#offered, OUTLINES].map(({ id, name }) => new Option(name, id, false, id === remembered)));
    this.#menu.hidden = !this.#offered.length;
    this.#draw();
  }

  #choose() {
    localStorage.setItem(REMEMBERED, this.#menu.value);
    this.#failing = false;
    this.#draw();
  }

  #heard(event, failed) {
    if (!this.#chosen || event.sourceId !== sourceId(this.#chosen) || failed === this.#failing) return;
    this.#failing = failed;
    this.#draw();
  }

  #draw() {
    const [map, chosen] = [this.#map, this.#chosen];
    // Each offline map covers only its own ground, so all of them stand in; relief, the last, goes on top.
    const standIns = this.#failing ? this.#offered.filter((other) => !other.is_online && other !== chosen) : [];
    const wanted = chosen ? [...standIns, chosen] : [];

    for (const baseMap of this.#drawn) {
      layersOf(baseMap).forEach(({ id }) => map.removeLayer(id));
      if (!wanted.includes(baseMap)) map.removeSource(sourceId(baseMap));
    }
    for (const baseMap of wanted) {
      if (!this.#drawn.includes(baseMap)) map.addSource(sourceId(baseMap), sourceOf(baseMap));
      layersOf(baseMap).forEach((layer) => map.addLayer(layer, CEILING));
    }
    this.#drawn = wanted;
    this.#note.hidden = !this.#failing;
    this.#note.textContent = this.#failing ? `No tiles: showing ${standIns.length ? "offline maps" : "outlines"}` : "";
  }
}
