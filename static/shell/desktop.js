// The operating system's notifications, one for each alarm and fault for as long as it lasts.
import { alarming } from "./store.js";
import { faults } from "./vitals.js";
import { labels, placeInBrief } from "./words.js";

const MOST_SHOWN = 5;
const button = document.getElementById("desktop");
const shown = new Map();

export function startDesktop() {
  button.onclick = () => Notification.requestPermission().then(drawButton);
  drawButton();
}

function drawButton() {
  const permission = window.Notification?.permission;
  button.disabled = permission !== "default";
  button.textContent = { default: "Allow desktop notifications", granted: "Desktop notifications are on" }[permission] ?? "The browser blocks notifications";
}

export function updateDesktop() {
  if (window.Notification?.permission !== "granted") return;
  const wanted = new Map([
    ...alarming().slice(-MOST_SHOWN).map((incident) => [`${incident.id} ${incident.alarmed_at}`, {
      title: `${incident.realm === "exercise" ? "Exercise: " : ""}#${incident.id} ${labels(incident)}`,
      body: `${incident.alarm_text}. ${placeInBrief(incident)}`,
      href: `/#incident=${incident.id}`,
    }]),
    ...faults().map(({ key, text }) => [key, { title: "Emberwatch", body: text }]),
  ]);
  for (const [tag, notification] of shown) {
    if (!wanted.has(tag) && shown.delete(tag)) notification?.close();
  }
  for (const [tag, content] of wanted) {
    if (!shown.has(tag)) shown.set(tag, show(tag, content));
  }
}

function show(tag, { title, body, href }) {
  const notification = new Notification(title, { body, tag, requireInteraction: true });
  notification.onclick = () => {
    window.focus();
    if (href) location.assign(href);
  };
  return notification;
}
