import { el, notify } from "./dom.js";

export const config = { canOperate: "canOperate" in document.querySelector(".shell").dataset };

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function request(path, options) {
  const response = await fetch(`/api/v1/${path}`, options).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const problem = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw new ApiError(response.status, problem.detail);
}

export const get = (path, timeoutMs = 6000) => request(path, { signal: AbortSignal.timeout(timeoutMs) });

/** From the cookie, which changes if the user signs in again in another tab. */
export const csrfHeader = () => ({ "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] });

export const post = (path, body) => request(path, { method: "POST", body, headers: csrfHeader() });
export const postJson = (path, value) => post(path, new Blob([JSON.stringify(value)], { type: "application/json" }));
export const remove = (path) => request(path, { method: "DELETE", headers: csrfHeader() });

export function postForm(path, fields) {
  const form = new FormData();
  Object.entries(fields).forEach(([name, value]) => form.append(name, value));
  return post(path, form);
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A button that posts to `path`, for operators only. The change comes back as an event, as for everyone else. */
export function actionButton(text, path, className = "") {
  async function onclick({ currentTarget: button }) {
    button.disabled = true;
    await post(path).catch((error) => notify(error.message));
    button.disabled = false;
  }
  return config.canOperate && el("button", { className, name: path, onclick }, text);
}
