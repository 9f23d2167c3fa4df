// What the page knows. Each event carries the whole new state of its subject, so applying one twice is harmless.

export const state = {
  seq: null,
  incidents: new Map(), // the open ones, and a closed one while it is selected
  review: new Map(),
  failures: new Map(),
  zones: new Map(),
  unlisted: 0, // how many more there are than a snapshot holds
  status: null,
  clockSkewMs: 0, // the server's clock less this browser's
  link: "connecting", // or "live", "lost", "signed out"
  selected: null, // {list: "incidents", "review" or "frames", id}
  wantedView: null, // points that the map is to show next
};

const listeners = [];
let pending = false;
let timesHeard = 0; // stamps each incident, since a note changes none of its fields

export function onChange(listener) {
  listeners.push(listener);
  update();
}

export function update(changes = {}) {
  Object.assign(state, changes);
  if (pending) return;
  pending = true;
  // Not requestAnimationFrame: a hidden tab must still sound the alarm.
  setTimeout(() => {
    pending = false;
    for (const { id, status } of state.incidents.values()) {
      if (status === "closed" && !isSelected("incidents", id)) state.incidents.delete(id);
    }
    listeners.forEach((listener) => queueMicrotask(listener)); // so that one that throws does not stop the alarm
  }, 30);
}

export function loadSnapshot({ seq, unlisted, ...lists }) {
  for (const [name, items] of Object.entries(lists)) state[name] = new Map(items.map((item) => [item.id, item]));
  update({ seq, unlisted });
  offer(alarming()[0]);
}

/** A new fire takes the details panel only if that cannot move a button from under someone's hand. */
function offer(incident) {
  if (incident && isAlarming(incident) && !state.selected) state.selected = { list: "incidents", id: incident.id, wasOffered: true };
}

/** An answer to a request can overtake an event, or the other way round. */
export function remember(incident) {
  const known = state.incidents.get(incident.id);
  if (incident.version >= (known?.version ?? 0)) state.incidents.set(incident.id, { ...incident, heard: ++timesHeard });
  update();
}

export function applyEvent(event) {
  const { type, incident } = event;
  if (incident) remember(incident);
  else if (type === "review.listed") state.review.set(event.sighting.id, event.sighting);
  else if (type === "review.cleared") event.sighting_ids.forEach((id) => state.review.delete(id));
  else if (type === "upload.failed") state.failures.set(event.upload_id, event.upload);
  else if (type === "upload.retried" || type === "upload.dismissed") state.failures.delete(event.upload_id);
  else if (type === "zone.added") state.zones.set(event.zone.id, event.zone);
  else if (type === "zone.ended") state.zones.delete(event.zone_id);

  if (state.selected?.list === "review" && !selection()) state.selected = null;
  if (type === "incident.opened" || type === "incident.alarmed") offer(incident);
  update({ seq: event.seq });
}

export const selection = () => state.selected && state[state.selected.list]?.get(state.selected.id);
export const isSelected = (list, id) => state.selected?.list === list && state.selected.id === id;
export const select = (list, id) => update({ selected: { list, id } });
export const isAlarming = ({ status, realm }) => status === "new" && realm !== "archive";
export const alarming = () => [...state.incidents.values()].filter(isAlarming).sort((a, b) => a.id - b.id);
