// What the page knows. Each event carries the whole new state of its subject, so applying one twice is harmless.

export const state = {
  seq: null,
  incidents: new Map(),
  review: new Map(),
  failures: new Map(),
  status: null,
  link: "connecting", // or "live", "lost", "signed out"
  selected: null, // {list: "incidents" or "review", id}
};

const listeners = [];
let pending = false;

export const onChange = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  if (pending) return;
  pending = true;
  // Not requestAnimationFrame: a hidden tab must still sound the alarm.
  setTimeout(() => {
    pending = false;
    listeners.forEach((listener) => listener());
  }, 30);
}

export function loadSnapshot({ seq, incidents, review, failures }) {
  const byId = (items) => new Map(items.map((item) => [item.id, item]));
  update({ seq, incidents: byId(incidents), review: byId(review), failures: byId(failures) });
  offer(unacknowledged()[0]);
}

/** A new fire takes the details panel only if that cannot move a button from under someone's hand. */
function offer(incident) {
  if (incident && isAlarming(incident) && !selection()) state.selected = { list: "incidents", id: incident.id };
}

export function applyEvent(event) {
  const { type, incident } = event;
  if (incident?.status === "closed") state.incidents.delete(incident.id);
  else if (incident) state.incidents.set(incident.id, incident);
  else if (type === "review.listed") state.review.set(event.sighting.id, event.sighting);
  else if (type === "review.cleared") event.sighting_ids.forEach((id) => state.review.delete(id));
  else if (type === "upload.failed") state.failures.set(event.upload_id, event.upload);
  else if (type === "upload.retried" || type === "upload.dismissed") state.failures.delete(event.upload_id);

  if (type === "incident.opened" || type === "incident.moved") offer(incident);
  update({ seq: event.seq });
}

export const selection = () => state.selected && state[state.selected.list].get(state.selected.id);
export const isSelected = (list, id) => state.selected?.list === list && state.selected.id === id;
export const select = (list, id) => update({ selected: { list, id } });
export const isAlarming = ({ status, realm }) => status === "new" && realm !== "archive";
export const unacknowledged = () => [...state.incidents.values()].filter(isAlarming);
