import { config, pause, post, remove } from "../shell/api.js";
import { draw, el, muted, notify } from "../shell/dom.js";
import { state, update } from "../shell/store.js";

const STATUS_LAG_MS = 3000;

let busy = false;

export function drawExercise() {
  if (state.seq === null || !state.status) return;
  const isOn = state.status.drones.some((drone) => drone.is_exercise);
  const isOffered = config.canOperate && !isOn && !state.incidents.size;
  draw(document.getElementById("exercise"), [isOn, isOffered, busy], () => [
    isOn && panel(el("strong", { className: "caution" }, "An exercise is on."), button("Remove exercise", remove)),
    isOffered && panel(button("Fly a simulated patrol", post), muted("An exercise, which you can remove in one step.")),
  ]);
}

const panel = (...children) => el("p", { className: "row actions" }, ...children);

function button(text, send) {
  async function onclick() {
    setBusy(true);
    // Drones come with the next status poll, not with an event. Until then the old button stays disabled.
    await send("exercise").then(
      () => pause(STATUS_LAG_MS),
      (error) => notify(error.message),
    );
    setBusy(false);
  }
  return config.canOperate && el("button", { name: "exercise", disabled: busy, onclick }, text);
}

function setBusy(value) {
  busy = value;
  update();
}
