// Sounds until every incident is claimed. Browsers allow sound only after a click, so that is said plainly.
import { alarming } from "./store.js";
import { faults } from "./vitals.js";

const REPEAT_MS = 4000;
const FAULT_REPEAT_MS = 60000;
const FIRE_HZ = [880, 660, 880, 660];
const FAULT_HZ = [330, 262];

const audio = new AudioContext();
const title = document.title;
const button = document.getElementById("sound");
let repeating = null;
let faultsHeard = { keys: [], at: 0 };

export function startAlarm() {
  audio.onstatechange = drawButton;
  for (const gesture of ["pointerup", "keydown"]) document.addEventListener(gesture, () => audio.resume());
  button.onclick = () => audio.resume().then(() => play(FIRE_HZ));
  drawButton();
}

export function updateAlarm() {
  const waiting = alarming().length;
  const what = alarming().every(({ realm }) => realm === "exercise") ? "EXERCISE" : "FIRE";
  document.title = waiting ? `(${waiting}) ${what} · ${title}` : title;
  if (waiting && !repeating) {
    play(FIRE_HZ);
    repeating = setInterval(() => play(FIRE_HZ), REPEAT_MS);
  } else if (!waiting) {
    clearInterval(repeating);
    repeating = null;
  }
  const keys = faults().map(({ key }) => key);
  const isDue = keys.some((key) => !faultsHeard.keys.includes(key) || Date.now() - faultsHeard.at > FAULT_REPEAT_MS);
  if (isDue) play(FAULT_HZ);
  faultsHeard = { keys, at: isDue ? Date.now() : faultsHeard.at };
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
