// Sends a card's files, in the order that the server gives, until each is accepted or refused for good.
import { ApiError, csrfHeader, get, pause, postForm, postJson } from "./api.js";

const RESUMABLE_BYTES = 16e6;
const RETRY_MS = 3000;
const REFUSED = [413, 422];

export async function listFiles(cardId, query = "") {
  const items = [];
  for (let page; !page || (page.items.length && items.length < page.count); items.push(...page.items)) {
    page = await get(`cards/${cardId}/files?limit=5000&offset=${items.length}&${query}`, 60000);
  }
  return items;
}

/** Keeps `progress.sentBytes`, `progress.totalBytes` and `progress.trouble` current. */
export async function sendCard(cardId, filesByPath, progress) {
  const unsent = await persistently(() => listFiles(cardId, "outcome=unsent"), progress);
  progress.totalBytes = unsent.reduce((sum, { size }) => sum + size, 0);
  for (const { id, path, size } of unsent) {
    const [file, before] = [filesByPath.get(path), progress.sentBytes];
    await persistently(async () => {
      try {
        await file.slice(-1).arrayBuffer();
      } catch (error) {
        return postJson(`cards/${cardId}/files/${id}/unreadable`, { reason: `The browser cannot read it: ${error.message}` });
      }
      const sending = size < RESUMABLE_BYTES
        ? postForm("uploads", { file, card_file: id })
        : sendResumably(file, id, (sent) => { progress.sentBytes = before + sent; });
      return sending.catch((error) => REFUSED.includes(error.status) || Promise.reject(error));
    }, progress);
    progress.sentBytes = before + size;
  }
}

async function persistently(attempt, progress) {
  for (;;) {
    try {
      const result = await attempt();
      progress.trouble = "";
      return result;
    } catch (error) {
      progress.trouble = `${error.message} Trying again.`;
      await pause(RETRY_MS);
    }
  }
}

async function sendResumably(file, cardFile, onProgress) {
  await import("../vendor/tus-js-client/tus.min.js");
  const { promise, resolve, reject } = Promise.withResolvers();
  const upload = new tus.Upload(file, {
    endpoint: "/api/v1/resumable/",
    headers: csrfHeader(),
    metadata: { filename: file.name, card_file: cardFile },
    fingerprint: async () => `card file ${cardFile} ${file.size} ${file.lastModified}`,
    removeFingerprintOnSuccess: true,
    onProgress,
    onSuccess: resolve,
    onError: ({ originalResponse: response }) => reject(asApiError(response)),
  });
  const [earlier] = await upload.findPreviousUploads();
  if (earlier) upload.resumeFromPreviousUpload(earlier);
  upload.start();
  return promise;
}

function asApiError(response) {
  if (!response?.getHeader("Content-Type")?.includes("json")) return new ApiError(0, "The server cannot be reached.");
  return new ApiError(response.getStatus(), JSON.parse(response.getBody() || "{}").detail ?? "The server refused it.");
}
