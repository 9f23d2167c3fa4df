"""Whether the console's map keeps up with a hand that drags it, for `benchmarks.scale`.

Without a graphics card Chromium paints in software, which caps the frame rate whatever is on the map. So the same map
with nothing on it is measured too, and so is the page's own thread, which no graphics card would relieve.
"""

import shutil
import statistics

from playwright.sync_api import CDPSession, Page, sync_playwright

from tests.system.conftest import NOT_LOOPBACK, QUIET_CHROMIUM

DRAG_S = 8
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
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM)
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.route(NOT_LOOPBACK, lambda route: route.abort())
        context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
        page = context.new_page()
        page.set_default_timeout(90_000)
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        with page.expect_response("**/coverage"):
            page.goto(url)
        page.wait_for_selector("#map .maplibregl-marker")
        size = page.evaluate("(({ width, height }) => [width, height])(map.getBoundingClientRect())")
        markers = page.locator("#map .maplibregl-marker")
        before = markers.first.bounding_box()
        console = _drag(page, tools)
        assert markers.first.bounding_box() != before, "the drag did not move the map"
        count = markers.count()

        page.goto(f"{url}/flights/?page=1000")
        page.evaluate(BARE_MAP, size)
        return f"The console, {count} markers: {console}\nAn empty map of that size: {_drag(page, tools)}"


def _drag(page: Page, tools: CDPSession) -> str:
    def busy_s() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    page.wait_for_timeout(3000)
    before = busy_s()
    gaps_ms = page.evaluate(DRAG, DRAG_S)
    thread_ms = 1000 * (busy_s() - before) / len(gaps_ms)
    return (
        f"{len(gaps_ms) / DRAG_S:.0f} frames a second, median {statistics.median(gaps_ms):.0f} ms apart, "
        f"longest {max(gaps_ms):.0f} ms; {thread_ms:.1f} ms of CPU time a frame on the page's thread"
    )
