// Importing a card: the question, the progress, and at the end an account of every file.
import { get, pause, postJson } from "../shell/api.js";
import { listFiles, sendCard } from "./card-sender.js";
import { draw, el, muted, notify } from "../shell/dom.js";
import { headline, lines } from "./parts.js";
import { capitalised, count } from "../shell/words.js";

const POLL_MS = 1500;
const WORST_FIRST = ["unreadable", "unsent", "waiting", "no position", "analysed", "duplicate", "telemetry", "skipped"];

let sendingCards = 0;
addEventListener("beforeunload", (event) => sendingCards && event.preventDefault());

export async function importCard(files) {
  const name = files[0].path.includes("/") ? files[0].path.split("/")[0] : files[0].path;
  const choices = await ask(name, files.length);
  if (!choices) return;
  const listed = files.map(({ path, file }) => ({ path, size: file.size, modified: Math.floor(file.lastModified / 1000) }));
  const card = await postJson("cards", { name, files: listed, ...choices }).catch((error) => notify(`Nothing was sent. ${error.message}`));
  if (!card) return;

  const progress = { sentBytes: 0, totalBytes: 0, trouble: "", startedAt: Date.now(), settledAtStart: settled(card) };
  sendingCards++;
  sendCard(card.id, new Map(files.map(({ path, file }) => [path, file])), progress).finally(() => sendingCards--);
  const row = el("li", { className: "row" });
  document.getElementById("sent").prepend(row);
  for (let latest = card; ; latest = await get(`cards/${card.id}`).catch(() => latest)) {
    drawCard(row, latest, progress);
    if (latest.finished) return;
    await pause(POLL_MS);
  }
}

function ask(name, fileCount) {
  const dialog = document.getElementById("import");
  const form = dialog.querySelector("form");
  dialog.querySelector("h2").textContent = `Import ${name}: ${count(fileCount, "file")}`;
  dialog.returnValue = "";
  form.reset();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(
      dialog.returnValue === "import" && { archive: form.realm.value === "archive", mode: form.mopUp.checked ? "mop-up" : null });
  });
}

const total = ({ counts }) => Object.values(counts).reduce((sum, number) => sum + number);
const pending = ({ counts }) => counts.unsent + counts.waiting;
const settled = (card) => total(card) - pending(card);

/** Sending and analysis run side by side, so the slower of the two says how far along it is. */
function shareDone(card, { sentBytes, totalBytes, settledAtStart }) {
  const analysed = (settled(card) - settledAtStart) / (total(card) - settledAtStart);
  return totalBytes && card.counts.unsent ? Math.min(sentBytes / totalBytes, analysed || 1) : analysed;
}

function timeLeft(share, startedAt) {
  const seconds = ((Date.now() - startedAt) / 1000) * (1 / share - 1);
  if (!Number.isFinite(seconds)) return "";
  return seconds < 60 ? "under a minute left" : `about ${Math.round(seconds / 60)} min left`;
}

function drawCard(row, card, progress) {
  const share = shareDone(card, progress);
  const tally = WORST_FIRST.filter((outcome) => card.counts[outcome]).map((outcome) => `${card.counts[outcome]} ${outcome}`);
  draw(row, [card, progress], () => [
    lines(
      headline(card.name, muted(card.finished ? "Finished" : timeLeft(share, progress.startedAt))),
      !card.finished && el("progress", { value: share, ariaLabel: `Importing ${card.name}` }),
      card.alerts > 0 && el("span", { className: "bad" }, `Fire in ${count(card.alerts, "file")}`),
      card.unsure > 0 && el("span", { className: "caution" }, `Unsure of ${count(card.unsure, "file")}`),
      card.unseen > 0 && el("span", { className: "caution" }, `Could not see well in ${count(card.unseen, "file")}`),
      el("span", { className: `wrap ${card.counts.unreadable ? "caution" : "muted"}` }, tally.join(", ")),
      progress.trouble && el("span", { className: "bad wrap" }, progress.trouble),
      card.finished && el("span", { className: "actions" }, el("button", { onclick: () => showAccount(card) }, "Every file")),
    ),
  ]);
}

/** A file with a note gets no all-clear: it may have been dark, or cut short. */
function finding(verdict, reason) {
  if (verdict === "alert") return el("strong", { className: "bad" }, "Alert");
  if (verdict === "review") return el("span", { className: "caution" }, "Unsure");
  return verdict && !reason && "Nothing found";
}

async function showAccount(card) {
  const files = await listFiles(card.id).catch((error) => notify(error.message));
  if (!files) return;
  const rank = ({ outcome, reason, verdict }) => WORST_FIRST.indexOf(outcome) - ({ alert: 3, review: 2 }[verdict] ?? 0) - (reason ? 0.5 : 0);
  const cells = (tag, ...texts) => el("tr", {}, ...texts.map((text) => el(tag, {}, text)));
  const dialog = document.getElementById("account");
  dialog.querySelector("h2").textContent = card.name;
  dialog.querySelector("div").replaceChildren(
    el("p", {}, muted(`${count(card.flights.length, "flight")}: ${card.flights.join("; ") || "none"}`)),
    el("table", { className: "data" }, cells("th", "File", "Outcome", "Verdict", "Note"), ...files.sort((a, b) => rank(a) - rank(b)).map(
      ({ path, outcome, verdict, reason }) => cells("td", path, capitalised(outcome), finding(verdict, reason), reason))));
  dialog.showModal();
}
