"""Whether the console's map keeps up with a hand that drags it.

    python -m benchmarks.smoothness

Without a graphics card Chromium paints in software, which caps the frame rate whatever is on the map. So the same map
with nothing on it is measured too, and so is the page's own thread, which no graphics card would relieve.
"""

import statistics

from playwright.sync_api import CDPSession, Page, Route

from monitor.bench.rig import Rig
from tests.system import chromium

SCALE = 4  # the smallest at which the console is full
DRAG_S = 5
ORDINARY = 15  # open incidents, and as many weak sightings; the store has the 200 of each that a console can hold
BARE_MAP = """async ([width, height]) => {
  const box = Object.assign(document.createElement("div"), { id: "map" });
  box.style.cssText = `position: fixed; left: 0; top: 0; width: ${width}px; height: ${height}px`;
  const { createMap } = await import("/static/map/base.js");
  await createMap(document.body.appendChild(box), { center: [-8.4, 39.2], zoom: 11 });
}"""
DRAG = """async (seconds) => {
  const canvas = document.querySelector("#map canvas");
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const send = (type, turn) => canvas.dispatchEvent(new MouseEvent(type, {
    bubbles: true, buttons: 1,
    clientX: left + width / 2 + 120 * Math.cos(turn), clientY: top + height / 2 + 120 * Math.sin(turn),
  }));
  const times = [await new Promise(requestAnimationFrame)];
  send("mousedown", 0);
  while (times.at(-1) - times[0] < 1000 * seconds) {
    send("mousemove", (times.at(-1) - times[0]) / 400);
    times.push(await new Promise(requestAnimationFrame));
  }
  send("mouseup", 0);
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def table(url: str, session: str) -> str:
    with chromium.launched() as browser:
        page = chromium.new_page(browser)
        chromium.sign_in(page, session)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        rows = [_console(page, tools, url)]
        page.route("**/snapshot", _an_ordinary_shift)
        rows.append(_console(page, tools, url))
        size = page.evaluate("(({ width, height }) => [width, height])(map.getBoundingClientRect())")
        page.goto(f"{url}/flights/?page=1000")
        page.evaluate(BARE_MAP, size)
        return "\n".join([*rows, f"An empty map of that size: {_drag(page, tools)}"])


def _an_ordinary_shift(route: Route) -> None:
    snapshot = route.fetch().json()
    route.fulfill(json=snapshot | {name: snapshot[name][:ORDINARY] for name in ("incidents", "review")})


def _console(page: Page, tools: CDPSession, url: str) -> str:
    with page.expect_response("**/coverage"):
        page.goto(url)
    page.wait_for_selector("#map .pin")
    markers = page.locator("#map .maplibregl-marker")
    before = markers.first.bounding_box()
    result = _drag(page, tools)
    assert markers.first.bounding_box() != before, "the drag did not move the map"
    return f"The console, {markers.count()} markers: {result}"


def _drag(page: Page, tools: CDPSession) -> str:
    """What the page does anyway, such as polling, is measured first and is not charged to the frames."""

    def busy_ms() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    page.wait_for_timeout(3000)
    at_first = busy_ms()
    page.wait_for_timeout(1000 * DRAG_S)
    at_rest = busy_ms()
    gaps_ms = page.evaluate(DRAG, DRAG_S)
    resting_ms, dragging_ms = at_rest - at_first, busy_ms() - at_rest
    return (
        f"{1000 / statistics.mean(gaps_ms):.0f} frames a second, at worst {max(gaps_ms):.0f} ms apart. CPU time on the "
        f"page's thread: {(dragging_ms - resting_ms) / len(gaps_ms):.1f} ms a frame, "
        f"and {resting_ms / DRAG_S:.0f} ms a second at rest"
    )


def main() -> None:
    with Rig(SCALE, is_large=False) as rig:
        print(f"{rig.season.still_open} incidents are open.")
        print(table(rig.client.url, rig.client.http.cookies["sessionid"]))


if __name__ == "__main__":
    main()
