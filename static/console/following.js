import { get, pause } from "../shell/api.js";
import { update } from "../shell/store.js";

const RETRY_MS = 2000;

/**
 * Keeps one answer of the API current. The returned function gives the latest answer for a path, and asks again when
 * `revision` has changed: one request at a time, however busy the feed.
 */
export function following() {
  let [held, asked, isBusy] = [{}, null, false];
  async function refresh(path) {
    isBusy = true;
    try {
      held = { path, answer: await get(path) };
    } catch {
      asked = null;
      await pause(RETRY_MS);
    }
    isBusy = false;
    update();
  }
  return (path, revision) => {
    if (!isBusy && asked !== `${path} ${revision}`) {
      asked = `${path} ${revision}`;
      refresh(path);
    }
    return held.path === path ? held.answer : undefined;
  };
}
