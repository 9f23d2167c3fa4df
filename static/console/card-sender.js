// Sends a card's files, in the order that the server gives, until each is accepted or refused for good.
import { ApiError, csrfHeader, get, pause, postForm, postJson } from "../shell/api.js";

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
  while (unsent.length) {
    const [entry, before] = [unsent.shift(), progress.sentBytes];
    try {
      await sendFile(cardId, entry.id, filesByPath.get(entry.path), (sent) => { progress.sentBytes = before + sent; });
      Object.assign(progress, { sentBytes: before + entry.size, trouble: "" });
    } catch (error) {
      // To the back, since the trouble may be with this file alone.
      unsent.push(entry);
      Object.assign(progress, { sentBytes: before, trouble: `${error.message} Trying again.` });
      await pause(RETRY_MS);
    }
  }
}

async function sendFile(cardId, id, file, onProgress) {
  try {
    await (file.size < RESUMABLE_BYTES ? postForm("uploads", { file, card_file: id }) : sendResumably(file, id, onProgress));
  } catch (error) {
    const reason = REFUSED.includes(error.status) ? error.message : !error.status && (await whyUnreadable(file));
    if (!reason) throw error;
    await postJson(`cards/${cardId}/files/${id}/unreadable`, { reason });
  }
}

/** A bad sector and a broken link fail a request in the same way. */
const whyUnreadable = (file) =>
  file.stream().pipeTo(new WritableStream()).catch((error) => `The browser cannot read it: ${error.message}`);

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
    chunkSize: RESUMABLE_BYTES,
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
  if (!response) return new ApiError(0, "The server cannot be reached.");
  const problem = response.getHeader("Content-Type")?.includes("json") && JSON.parse(response.getBody() || "{}");
  return new ApiError(response.getStatus(), problem?.detail ?? `The server answered ${response.getStatus()}.`);
}
