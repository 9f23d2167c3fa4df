// What a page says in place of its results: that they are coming, that there are none, or why they did not come.
import { draw, el } from "../shell/dom.js";

const box = document.getElementById("state");

export function say(title, ...details) {
  box.hidden = !title;
  box.className = "state";
  draw(box, [title, details.map((each) => each?.outerHTML ?? each)], () => [el("strong", {}, title), ...details.map((each) => each && el("p", {}, each))]);
}

/** Without `retry`, the page is trying again by itself. */
export function sayFailed(what, error, retry) {
  const action = error.status === 401
    ? el("a", { href: `/login/?${new URLSearchParams({ next: location.pathname + location.search })}` }, "Sign in")
    : retry ? el("button", { onclick: retry }, "Try again") : "Trying again…";
  say(`▲ ${what}`, error.status === 401 ? "You are signed out." : error.message, action);
  box.classList.add("failed");
}
