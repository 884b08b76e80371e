"""Headless Chromium without a GPU or a network, and a report that is open in it."""

import json
import os
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

from tests.report.reading import picture

DESKTOP, LAPTOP, PHONE = (1400, 900), (1366, 650), (390, 700)
NEEDS = "needs Chromium and Selenium: sudo apt-get install chromium chromium-driver"

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-dev-shm-usage"
)
_PIXELS_OF = """
const { el, frame } = CHART.view, box = el.getBoundingClientRect();
return arguments[0].map(([x, y]) =>
  [box.left + frame.x_scale.compute(x), box.top + frame.y_scale.compute(y)].map(Math.round));"""
_EVENTS = {
    "down": ("mousePressed", "touchStart"),
    "drag": ("mouseMoved", "touchMove"),
    "up": ("mouseReleased", "touchEnd"),
    "hover": ("mouseMoved", ""),
    "wheel": ("mouseWheel", ""),
}


def chromium() -> Any:
    """A Selenium driver, or None if the browser or its driver is not on the PATH."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser or not (driver := shutil.which("chromedriver")):
        return None
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = browser
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in [*_FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND", *as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # With the driver's path given, Selenium downloads nothing.
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Page:
    """Places are given in a chart's coordinates, and reached with the browser's mouse or finger.

    chart: the script's expression for the chart that is meant.
    """

    def __init__(self, driver: Any, path: Path, size: tuple[int, int] = DESKTOP) -> None:
        self.driver, self.url, self.chart = driver, path.as_uri(), "chart"
        self.size, self.is_phone = size, size == PHONE
        driver.get("about:blank")
        self.resize(size)
        driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": self.is_phone})
        self.errors(), self.requests()
        driver.get(self.url)

    def resize(self, size: tuple[int, int]) -> None:
        screen = {"width": size[0], "height": size[1], "mobile": self.is_phone}
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", screen | {"deviceScaleFactor": 1}
        )

    def ready(self) -> "Page":
        self.until("document.body.dataset.ready && Bokeh.documents.every(d => d.is_idle)")
        return self

    def value(self, expression: str) -> Any:
        return self.driver.execute_script(f"return {expression}")

    def until(self, condition: str = "true") -> None:
        """Wait for a condition, and then for the frame that shows it."""
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 30, 0.02).until(lambda _: self.value(condition), condition)
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        """Return the texts of those elements that are displayed."""
        found = f"[...document.querySelectorAll({selector!r})].filter(e => e.checkVisibility())"
        return self.value(f"{found}.map(e => e.textContent)")

    def box(self, selector: str) -> dict[str, float]:
        return self.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def is_in_view(self, selector: str) -> bool:
        box = self.box(selector)
        return -1 < box["top"] < box["bottom"] < self.size[1] + 1

    def scroll_to(self, selector: str, block: str = "end") -> None:
        self.value(f"document.querySelector({selector!r}).scrollIntoView({{block: {block!r}}})")
        self.until()

    def pixels_of(self, places: Any) -> list[list[int]]:
        script = _PIXELS_OF.replace("CHART", self.chart)
        return self.driver.execute_script(script, [[*map(float, place)] for place in places])

    def screenshot(self) -> np.ndarray:
        self.until()
        return picture("," + self.driver.get_screenshot_as_base64()) / 255

    def colours_at(self, places: Any) -> np.ndarray:
        screen = self.screenshot()
        return np.array([screen[y, x] for x, y in self.pixels_of(places)])

    def send(self, action: str, x: float, y: float, **more: Any) -> None:
        """Send "down", "drag" or "up" by mouse or finger, or "hover" or "wheel" by mouse."""
        mouse, touch = _EVENTS[action]
        if self.is_phone:
            points = [{"x": x, "y": y}] * (action != "up")
            event = "Input.dispatchTouchEvent", {"type": touch, "touchPoints": points}
        else:
            button = {"button": "left", "clickCount": 1} if touch else {}
            event = "Input.dispatchMouseEvent", {"type": mouse, "x": x, "y": y} | button | more
        self.driver.execute_cdp_cmd(*event)

    def hover(self, place: Any) -> None:
        self.send("hover", *self.pixels_of([place])[0])

    def stroke(self, *pixels: Any) -> None:
        """Press at the first pixel, drag through the others, and let go."""
        for number, pixel in enumerate(pixels):
            self.send("drag" if number else "down", *pixel)
        self.send("up", *pixels[-1])
        self.until()

    def touch(self, *places: Any) -> None:
        """Click or tap one place, or drag through several."""
        self.stroke(*self.pixels_of(places))

    def press(self, selector: str) -> None:
        if not self.is_in_view(selector):
            self.scroll_to(selector)
        self.value("window.wasClicked = false")
        self.value("addEventListener('click', () => (wasClicked = true), true)")
        # A busy browser can take a tap for a long press, or for the finger that stops a fling.
        for _ in range(3):
            box = self.box(selector)
            self.stroke((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
            if self._comes_true("wasClicked", seconds=2):
                return

    def _comes_true(self, condition: str, seconds: float) -> bool:
        end = time.monotonic() + seconds
        while not (is_true := self.value(condition)) and time.monotonic() < end:
            time.sleep(0.02)
        return bool(is_true)

    def escape(self) -> None:
        self.driver.switch_to.active_element.send_keys("\ue00c")

    def errors(self) -> list[str]:
        """The console's errors and warnings since the last call."""
        entries = self.driver.get_log("browser")
        return [e["message"] for e in entries if e["level"] in ("SEVERE", "WARNING")]

    def requests(self) -> list[str]:
        """What was asked for since the last call, but for the file and what it holds."""
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        asked = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        urls = [params["request"]["url"] for params in asked]
        return [url for url in urls if url != self.url and not url.startswith("data:")]
