// A map is painted in WebGL, where the page's CSS does not reach.

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const isDark = () => ({ light: false, dark: true })[root.dataset.theme] ?? systemIsDark.matches;
export const lightDark = (light, dark) => (isDark() ? dark : light);

export function onTheme(listener) {
  systemIsDark.addEventListener("change", () => listener());
  new MutationObserver(() => listener()).observe(root, { attributeFilter: ["data-theme"] });
}

/** What a colour of base.css, such as "--alarm", is in the present theme. */
export function token(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** Adds the layers that `describe` returns, and repaints them when the theme changes. */
export function addThemedLayers(map, describe) {
  describe().forEach((layer) => map.addLayer(layer));
  onTheme(() => {
    for (const { id, paint = {} } of describe()) {
      Object.entries(paint).forEach(([property, value]) => map.setPaintProperty(id, property, value));
    }
  });
}
