/** An element. Strings among the children become text, never markup. */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const muted = (text) => el("span", { className: "muted" }, text);

const drawn = new WeakMap();

/** Redraws a container only when `inputs` have changed, so that a click or a selection survives a busy feed. */
export function draw(container, inputs, build) {
  const signature = JSON.stringify([inputs, localStorage.units, localStorage.coordinates]);
  if (drawn.get(container) === signature) return;
  drawn.set(container, signature);
  const hadFocus = container.contains(document.activeElement) && document.activeElement.name;
  container.replaceChildren(...build().filter(Boolean));
  if (hadFocus) container.querySelector(`[name="${CSS.escape(hadFocus)}"]`)?.focus();
}

/** Keeps one `li` for each item, in order, and lets `drawItem` bring each up to date. */
export function drawList(list, items, drawItem) {
  const rows = new Map([...list.children].map((row) => [row.dataset.id, row]));
  items.forEach((item, index) => {
    const row = rows.get(String(item.id)) ?? el("li");
    row.dataset.id = item.id;
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
    drawItem(row, item);
  });
  while (list.children.length > items.length) list.lastChild.remove();
}

let noticeTimer;

export function notify(text) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 6000);
}
