// A form whose values live in the address, so that a view can be bookmarked, sent on, and gone back to.
import { onPreference } from "../shell/units.js";
import { sayFailed } from "./state.js";

const TYPING_MS = 300;
const form = document.getElementById("filters");
const results = document.getElementById("results");

export const chosen = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
export const fromAddress = (name) => new URLSearchParams(location.search).get(name);

/** Shows what `fetch` gives whenever the filters change. Returns a function that moves on to other parameters. */
export function follow(fetch, show, failure) {
  let [latest, answer, typing] = [0, null, null];

  async function load() {
    const turn = ++latest;
    results.ariaBusy = true;
    const [found, error] = await fetch(chosen()).then((value) => [value], (reason) => [null, reason]);
    if (turn !== latest) return;
    results.ariaBusy = false;
    results.hidden = Boolean(error);
    answer = found;
    if (error) sayFailed(failure, error, load);
    else show(answer);
  }

  function go(extra = {}) {
    clearTimeout(typing);
    const address = new URL(`?${new URLSearchParams({ ...chosen(), ...extra })}`, location);
    if (address.search === location.search) return;
    history.pushState(null, "", address.href.replace(/\?$/, ""));
    load();
  }

  function restore() {
    for (const field of form.querySelectorAll("[name]")) {
      const usual = field.options ? (field.querySelector("[selected]") ?? field.options[0]).value : "";
      field.value = fromAddress(field.name) ?? usual;
      field.value ||= usual; // the address named an option that there is not
    }
    load();
  }

  form.oninput = ({ target }) => {
    clearTimeout(typing);
    if (target.validity.valid) typing = setTimeout(() => go(), target.options ? 0 : TYPING_MS);
  };
  form.onreset = () => setTimeout(() => go());
  form.onsubmit = (event) => {
    event.preventDefault();
    go();
  };
  window.addEventListener("popstate", restore);
  onPreference(() => answer && show(answer));
  restore();
  return go;
}
