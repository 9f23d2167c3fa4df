// Keeps the parts of a page that are marked `data-live` as the server would draw them now, and guards forms.
import { pause } from "../shell/api.js";
import { localise } from "../shell/preferences.js";

const REFRESH_MS = 1500;
const parts = [...document.querySelectorAll("[data-live]")];
// A CSRF token is masked anew for each response, and times are rewritten for the viewer. Neither is a change.
const markupOf = (part) => part.innerHTML.replaceAll(/name="csrfmiddlewaretoken" value="\w+"|[^>]*<\/time>/g, "");
const drawn = new Map(parts.map((part) => [part, markupOf(part)]));
const wasWaiting = !document.querySelector("[data-result]");

async function refresh() {
  const response = await fetch(location.href, { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(10000) });
  if (!response.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of parts) {
    const now = fresh.getElementById(part.id);
    if (!now || markupOf(now) === drawn.get(part)) continue;
    drawn.set(part, markupOf(now));
    part.replaceChildren(...now.childNodes);
    localise();
  }
  const result = document.querySelector("[data-result]");
  if (result && wasWaiting) location.replace(result.href);
}

addEventListener("submit", (event) => {
  const { confirm: question } = event.target.dataset;
  if (question && !confirm(question)) return event.preventDefault();
  const button = event.submitter;
  if (button?.dataset.busy) Object.assign(button, { disabled: true, textContent: button.dataset.busy });
});

// The first part is the word on the trainer, which every page has and none is refreshed for.
while (parts.length > 1) {
  await pause(REFRESH_MS);
  if (!document.hidden) await refresh().catch(() => {}); // the header already says when the server is away
}
