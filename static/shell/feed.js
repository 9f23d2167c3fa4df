// Keeps the store current: a snapshot, then every event after it. A socket can stay open and go deaf, so the
// status poll also checks that the server is there and that this page is not behind its log.
import { get, pause } from "./api.js";
import { applyEvent, loadSnapshot, state, update } from "./store.js";

const POLL_MS = 2000;
const RETRY_MS = 1000;
const STALLED_POLLS = 3;
const REFILL_MS = 15000;

let socket = null;

export function startFeed() {
  connect();
  poll();
  setInterval(() => state.unlisted > 0 && state.link === "live" && socket && startAfresh(), REFILL_MS);
}

async function connect() {
  try {
    if (state.seq === null) loadSnapshot(await get("snapshot", 30000));
  } catch (error) {
    return reconnect(error);
  }
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/live?after=${state.seq}`);
  socket.onopen = () => update({ link: "live" });
  socket.onclose = () => reconnect();
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (event.type === "reload" || event.type === "exercise.removed") startAfresh();
    else applyEvent(event);
  };
}

function startAfresh() {
  hangUp();
  update({ seq: null });
  connect();
}

function hangUp() {
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.close();
  socket = null;
}

function reconnect(error) {
  hangUp();
  showLoss(error);
  setTimeout(connect, RETRY_MS);
}

function showLoss(error) {
  const signedOut = error?.status ? error.status === 401 : state.link === "signed out";
  update({ link: signedOut ? "signed out" : "lost" });
}

async function poll(stalled = 0) {
  const seqBefore = state.seq;
  await pause(state.status || stalled ? POLL_MS : 0);
  try {
    const status = await get("status?shared=true");
    update({ status, clockSkewMs: new Date(status.now) - Date.now() });
    stalled = status.seq > state.seq && state.seq === seqBefore ? stalled + 1 : 0;
    if (stalled >= STALLED_POLLS && socket) {
      reconnect();
      stalled = 0;
    }
  } catch (error) {
    if (socket) reconnect(error);
    else showLoss(error);
    stalled = 1;
  }
  poll(stalled);
}
