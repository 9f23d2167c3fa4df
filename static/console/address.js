// `#incident=12` and `#frame=34` open the details, and the address follows what is open, so that it can be shared.
import { get } from "../shell/api.js";
import { notify } from "../shell/dom.js";
import { isSelected, onChange, remember, select, selection, state, update } from "../shell/store.js";

const NAMES = { incidents: "incident", frames: "frame" };
let isFetching = false;

export function startAddress() {
  // Not `location`: a redraw can put the old address back before this event arrives.
  addEventListener("hashchange", ({ newURL }) => follow(new URL(newURL)));
  follow(location);
  onChange(() => {
    const name = NAMES[state.selected?.list];
    const hash = name ? `#${name}=${state.selected.id}` : "";
    if (hash !== location.hash) history.replaceState(null, "", `/${hash}`);
    if (name === "incident" && state.seq !== null && !selection() && !isFetching) fetchIncident(state.selected.id);
  });
}

function follow({ hash }) {
  const [, name, id] = hash.match(/^#(incident|frame)=(\d+)$/) ?? [];
  if (name) select(`${name}s`, Number(id));
}

/** A snapshot has only the open ones. */
async function fetchIncident(id) {
  isFetching = true;
  await get(`incidents/${id}`).then(remember, (error) => {
    notify(error.status === 404 ? `There is no incident #${id}.` : error.message);
    if (isSelected("incidents", id)) update({ selected: null });
  });
  isFetching = false;
}
