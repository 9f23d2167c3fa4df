// Files dropped anywhere on the page, each followed to its result.
import { get, post } from "./api.js";
import { el } from "./dom.js";
import { lines } from "./lists.js";

let sending = Promise.resolve();

export function startDropZone() {
  const input = document.querySelector("#drop input");
  const dragging = (on) => document.body.classList.toggle("dragging", on && Boolean(input));
  // Also for viewers: by default a dropped file would replace the console.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    dragging(true);
  });
  document.addEventListener("dragleave", () => dragging(false));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    dragging(false);
    if (input) [...event.dataTransfer.files].forEach(send);
  });
  input?.addEventListener("change", () => {
    [...input.files].forEach(send);
    input.value = "";
  });
}

function send(file) {
  const result = el("span", { className: "muted" }, "Waiting to send");
  const show = (className, textContent) => Object.assign(result, { className: `wrap ${className}`, textContent });
  document.getElementById("sent").prepend(el("li", { className: "row" }, lines(el("span", {}, file.name), result)));
  const form = new FormData();
  form.append("file", file);
  // One at a time, which leaves the browser's few connections free for alerts.
  sending = sending
    .then(() => post("uploads", form))
    .then(({ id }) => void follow(id, show), (error) => show("bad", `Not analysed. ${error.message}`));
}

async function follow(id, show) {
  show("muted", "Waiting for analysis");
  for (let pauseMs = 250; ; pauseMs = Math.min(pauseMs * 1.5, 10000)) {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    const upload = await get(`uploads/${id}`).catch(() => null);
    if (upload?.status === "failed") return show("bad", `Not analysed. ${upload.error}`);
    if (upload?.status === "done") return show(...outcome(upload));
  }
}

function outcome({ verdict, could_not_see }) {
  if (verdict === "alert") return ["bad", "Alert: see the incidents"];
  if (verdict === "review") return ["caution", "Unsure: sent to review"];
  return could_not_see ? ["caution", `Could not see: ${could_not_see}`] : ["muted", "Nothing found"];
}
