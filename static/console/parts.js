// Small pieces that the lists and the details share.
import { el } from "../shell/dom.js";

export const lines = (...children) => el("span", { className: "lines" }, ...children);
export const headline = (title, aside) => el("span", { className: "headline" }, el("strong", {}, title), aside);
export const thumbnail = (frameId) => el("img", { alt: "", loading: "lazy", src: `/api/v1/frames/${frameId}/picture?thumbnail=true` });

/** A button that its key also presses, wherever the focus is. */
export function keyed(text, key, onclick, properties = {}) {
  return el("button", { name: text, ariaKeyShortcuts: key, onclick, ...properties }, text, el("kbd", { ariaHidden: true }, key.toUpperCase()));
}

export const isOnTheGround = ({ lat, method }) => lat !== null && method !== "drone";
