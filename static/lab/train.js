const form = document.getElementById("train");
const estimate = document.getElementById("estimate");
let asking;

async function update() {
  document.getElementById("tuning").hidden = form.elements.kind.value === "refit";
  const query = new URLSearchParams(new FormData(form));
  query.delete("csrfmiddlewaretoken");
  asking?.abort();
  asking = new AbortController();
  const response = await fetch(`${form.dataset.estimate}?${query}`, { signal: asking.signal });
  if (!response.ok || response.redirected) return;
  estimate.innerHTML = await response.text();
  document.getElementById("start").disabled = Boolean(estimate.querySelector("[data-refusal]"));
}

const quietly = () => update().catch(() => {}); // overtaken by a later question; the server checks again at the start
form.addEventListener("input", quietly);
quietly();
