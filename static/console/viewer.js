// A picture that zooms and pans. It is an ordinary scrolling box, so the arrow keys and touch work by themselves.
import { el } from "../shell/dom.js";

const MOST_ZOOM = 32;

export function viewer(frame, overlays) {
  const image = el("img", { src: frame.picture_url, alt: `${frame.name}, from ${frame.sender}`, draggable: false });
  const stage = el("div", { className: "stage" }, image, ...overlays);
  const port = el("div", { className: "port", tabIndex: 0, role: "group", ariaLabel: `Picture ${frame.name}` }, stage);
  const element = el("div", { className: "picture" }, port);
  element.style.setProperty("--aspect", frame.width / frame.height);
  image.onerror = () => port.replaceChildren(el("p", { className: "placeholder bad" }, "The picture could not be loaded."));
  let zoom = 1;

  /** Of the picture's width and height, at a point of the screen. */
  function shareAt({ clientX, clientY }) {
    const { left, top, width, height } = stage.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
  }

  function middle() {
    const { left, top, width, height } = port.getBoundingClientRect();
    return { clientX: left + width / 2, clientY: top + height / 2 };
  }

  /** Afterwards, that share of the picture is at that point of the screen. */
  function zoomTo(wanted, point, [x, y] = shareAt(point)) {
    zoom = Math.min(Math.max(wanted, 1), MOST_ZOOM);
    stage.style.width = `${100 * zoom}%`;
    port.classList.toggle("zoomed", zoom > 1);
    const { left, top, width, height } = stage.getBoundingClientRect();
    port.scrollBy(left + x * width - point.clientX, top + y * height - point.clientY);
    if (width * devicePixelRatio > image.naturalWidth && frame.width > image.naturalWidth && !image.src.includes("full")) {
      image.src = `${frame.picture_url}?full=true`;
    }
  }

  port.ondblclick = (event) => zoomTo(zoom < MOST_ZOOM ? 3 * zoom : 1, event);
  port.onpointermove = ({ buttons, pointerType, movementX, movementY }) => buttons === 1 && pointerType === "mouse" && port.scrollBy(-movementX, -movementY);
  port.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && zoom === 1 && !document.fullscreenElement) return; // the panel scrolls
    event.preventDefault();
    zoomTo(zoom * 1.002 ** -event.deltaY, event);
  }, { passive: false });

  function pickPixel(prompt) {
    const hint = element.appendChild(el("p", { className: "hint", role: "status" }, prompt));
    element.classList.add("picking");
    port.focus();
    return new Promise((resolve) => {
      function finish(point) {
        port.onclick = port.onkeydown = port.onblur = null;
        hint.remove();
        element.classList.remove("picking");
        const [x, y] = point ? shareAt(point) : [];
        resolve(point && { x: x * frame.width, y: y * frame.height });
      }
      port.onclick = finish;
      port.onblur = () => finish(null);
      port.onkeydown = (event) => {
        if (event.key !== "Enter" && event.key !== "Escape") return;
        event.preventDefault();
        finish(event.key === "Enter" ? middle() : null);
      };
    });
  }

  /** The first step in goes to the box, if there is one. */
  function zoomBy(factor, box) {
    const centre = box && zoom === 1 ? [(box[0] + box[2]) / 2 / frame.width, (box[1] + box[3]) / 2 / frame.height] : undefined;
    zoomTo(zoom * factor, middle(), centre);
  }

  return { element, shareAt, zoomBy, pickPixel };
}
