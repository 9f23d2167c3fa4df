// A frame with what was found in it. Each finding has its own words, symbol and border, so none depends on colour.
import { el } from "../shell/dom.js";
import { temperature } from "../shell/units.js";
import { labels, percent } from "../shell/words.js";
import { svg } from "./parts.js";

export const FINDINGS = {
  alert: { symbol: "▲", name: "Alert" },
  review: { symbol: "◆", name: "Unsure" },
  unseen: { symbol: "◐", name: "Could not see" },
  clear: { symbol: "✓", name: "Nothing found" },
  unanalysed: { symbol: "✕", name: "Not analysed" },
};

export const kindOf = ({ verdict, could_not_see }) => (verdict === "clear" && could_not_see ? "unseen" : verdict);

export function finding(kind, detail) {
  const { symbol, name } = FINDINGS[kind];
  return el("p", { className: `finding ${kind}` }, el("strong", {}, `${symbol} ${name}`), detail && ` · ${detail}`);
}

export function findingOf(frame) {
  const { detections, could_not_see, score } = frame;
  if (!detections.length) return finding(kindOf(frame), could_not_see);
  const [hottest] = detections.filter(({ peak_c }) => peak_c !== null).sort((a, b) => b.peak_c - a.peak_c);
  const reading = hottest ? `${hottest.saturated ? "≥ " : ""}${temperature(hottest.peak_c)}` : percent(score);
  const what = labels({ labels: [...new Set(detections.map(({ label }) => label))] });
  return finding(kindOf(frame), `${what} ${reading}${could_not_see && `, ${could_not_see}`}`);
}

/** Resolves when it can be shown whole, so that boxes never lie over the wrong picture and nothing flickers. */
export async function pictureOf(frame) {
  const instead = (text) => el("div", { className: "shot" }, el("p", {}, text));
  if (!frame.picture_url) return instead("No picture is kept of this clear frame.");
  const image = el("img", { src: frame.picture_url, alt: `${frame.modality === "thermal" ? "Thermal picture" : "Picture"} from ${frame.sender}` });
  try {
    await image.decode();
  } catch {
    return instead("The picture could not be loaded.");
  }
  const boxes = frame.detections.map(({ box: [x0, y0, x1, y1], verdict }) =>
    svg("rect", { class: verdict, x: x0, y: y0, width: x1 - x0, height: y1 - y0 }));
  return el("div", { className: "shot" }, image, svg("svg", { viewBox: `0 0 ${frame.width} ${frame.height}`, "aria-hidden": true }, ...boxes));
}
