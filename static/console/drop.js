// What is dropped anywhere on the page. A few pictures are each followed to their result; anything more is a card.
import { get, pause, postForm } from "../shell/api.js";
import { importCard } from "./card.js";
import { el, notify } from "../shell/dom.js";
import { lines } from "./parts.js";

const MOST_LOOSE = 10;
const LOOKS_LIKE_VIDEO = /\.(mp4|mov|m4v|ts|mts|m2ts|srt)$/i;

let sending = Promise.resolve();

export function startDropZone() {
  const inputs = document.querySelectorAll("#drop input");
  const dragging = (on) => document.body.classList.toggle("dragging", on && inputs.length > 0);
  // Also for viewers: by default a dropped file would replace the console.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    dragging(true);
  });
  document.addEventListener("dragleave", () => dragging(false));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    dragging(false);
    if (inputs.length) droppedFiles(event.dataTransfer).then(take, (error) => notify(`Nothing was sent. ${error.message}`));
  });
  for (const input of inputs) {
    input.addEventListener("change", () => {
      take([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      input.value = "";
    });
  }
}

async function droppedFiles({ items }) {
  const dropped = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = dropped.map(([entry, file]) => (entry?.isDirectory ? filesUnder(entry) : { path: file.name, file }));
  return (await Promise.all(found)).flat();
}

async function filesUnder(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((...done) => entry.file(...done)) }];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...done) => reader.readEntries(...done))).length; ) {
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
  return files;
}

function take(files) {
  if (!files.length) notify("There are no files in that.");
  else if (files.length > MOST_LOOSE || files.some(({ path }) => path.includes("/") || LOOKS_LIKE_VIDEO.test(path))) importCard(files);
  else files.forEach(({ file }) => send(file));
}

function send(file) {
  const result = el("span", { className: "muted" }, "Waiting to send");
  const show = (className, textContent) => Object.assign(result, { className: `wrap ${className}`, textContent });
  document.getElementById("sent").prepend(el("li", { className: "row" }, lines(el("span", {}, file.name), result)));
  // One at a time, which leaves the browser's few connections free for alerts.
  sending = sending
    .then(() => postForm("uploads", { file }))
    .then(({ id }) => void follow(id, show), (error) => show("bad", `Not analysed. ${error.message}`));
}

async function follow(id, show) {
  show("muted", "Waiting for analysis");
  for (let pauseMs = 250; ; pauseMs = Math.min(pauseMs * 1.5, 10000)) {
    await pause(pauseMs);
    const upload = await get(`uploads/${id}`).catch(() => null);
    if (upload?.status === "failed") return show("bad", `Not analysed. ${upload.error}`);
    if (upload?.status === "done") return show(...outcome(upload));
  }
}

function outcome({ verdict, could_not_see, warning }) {
  if (verdict === "alert") return ["bad", "Alert: see the incidents"];
  if (verdict === "review") return ["caution", "Unsure: sent to review"];
  if (could_not_see) return ["caution", `Could not see: ${could_not_see}`];
  return warning ? ["caution", warning] : ["muted", "Nothing found"];
}
