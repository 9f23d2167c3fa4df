// The console's map, and where it looks.
import { createMap, showAll } from "../map/base.js";
import { onChange, select, selection, state, update } from "../shell/store.js";
import { addLayers, drawLayers, extentOf, placed } from "./map-layers.js";
import { drawMarkers, placedDrones } from "./map-markers.js";
import { isPicking, pickOn } from "./picking.js";

let map;
let isFollowing = true; // keeps everything in view, until someone moves the map
let framed = "";
let centredOn = null;

export async function startMap() {
  map = await createMap("map");
  addLayers(map);
  pickOn(map);
  map.on("movestart", ({ originalEvent }) => { isFollowing &&= !originalEvent; });
  map.on("wheel", () => { isFollowing = false; });
  map.on("moveend", () => drawMarkers(map));
  map.on("click", "places-dots", ({ features: [{ properties }] }) => isPicking() || select(properties.list, properties.id));
  map.on("resize", () => isFollowing && frameAll());
  document.getElementById("show-all").onclick = () => {
    isFollowing = true;
    frameAll();
  };
  onChange(() => {
    drawLayers(map);
    moveView();
    drawMarkers(map);
  });
}

function moveView() {
  const shown = String([placed("incidents"), placed("review"), placedDrones()].map((each) => each.map(({ id }) => id)));
  const chosen = selection();
  const isOutOfView = ({ lat, lon, state }) => state === "flying" && !map.getBounds().contains([lon, lat]);
  if (isPicking()) return;
  const isNewlyChosen = state.selected !== centredOn && chosen?.method;
  if (state.wantedView) {
    lookAt(state.wantedView);
    update({ wantedView: null });
  } else if (isNewlyChosen && !(isFollowing && state.selected.wasOffered)) lookAt(extentOf(chosen));
  else if (isFollowing && (shown !== framed || placedDrones().some(isOutOfView))) frameAll();
  framed = shown;
  if (chosen || !state.selected) centredOn = state.selected;
}

function lookAt(points) {
  isFollowing = false;
  map.resize(); // the details may have just opened
  showAll(map, points, { padding: 70, maxZoom: 16.5 });
}

function frameAll() {
  const subjects = placed("incidents").length ? placed("incidents") : placed("review");
  const drones = placedDrones().filter(({ state }) => state === "flying" || !subjects.length);
  const points = [...subjects.flatMap(extentOf), ...drones.flatMap(({ lat, lon, footprint }) => [[lon, lat], ...(footprint ?? [])])];
  showAll(map, points, { padding: 70, maxZoom: 15.5 });
}
