import { el } from "./dom.js";
import { capitalised, standing, STANDINGS } from "./words.js";

export const badge = (className, text) => el("span", { className: `badge ${className}` }, text);
export const standingBadge = (subject) => badge(standing(subject), STANDINGS[standing(subject)]);
export const realmBadge = (realm) => realm !== "current" && badge("realm", capitalised(realm));
