// Sounds until every incident is acknowledged. Browsers allow sound only after a click, so that is said plainly.
import { unacknowledged } from "./store.js";
import { faults } from "./vitals.js";

const REPEAT_MS = 4000;
const FIRE_HZ = [880, 660, 880, 660];
const FAULT_HZ = [330, 262];

const audio = new AudioContext();
const button = document.getElementById("sound");
let repeating = null;
let hadFault = false;

export function startAlarm() {
  audio.onstatechange = drawButton;
  for (const gesture of ["pointerup", "keydown"]) document.addEventListener(gesture, () => audio.resume());
  button.onclick = () => audio.resume().then(() => play(FIRE_HZ));
  drawButton();
}

export function updateAlarm() {
  const waiting = unacknowledged().length;
  const what = unacknowledged().every(({ realm }) => realm === "exercise") ? "EXERCISE" : "FIRE";
  document.title = waiting ? `(${waiting}) ${what} · Emberwatch` : "Emberwatch";
  if (waiting && !repeating) {
    play(FIRE_HZ);
    repeating = setInterval(() => play(FIRE_HZ), REPEAT_MS);
  } else if (!waiting) {
    clearInterval(repeating);
    repeating = null;
  }
  const hasFault = faults().length > 0;
  if (hasFault && !hadFault) play(FAULT_HZ);
  hadFault = hasFault;
}

function drawButton() {
  const blocked = audio.state !== "running";
  button.textContent = blocked ? "Sound is off: click to allow" : "Test sound";
  button.classList.toggle("blocked", blocked);
}

function play(notes) {
  if (audio.state !== "running") return;
  const volume = new GainNode(audio, { gain: 0.25 });
  volume.connect(audio.destination);
  notes.forEach((frequency, index) => {
    const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
    tone.connect(volume);
    tone.start(audio.currentTime + 0.22 * index);
    tone.stop(audio.currentTime + 0.22 * index + 0.18);
  });
}
