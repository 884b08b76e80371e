"""Headless Chromium without a GPU or a network, and a report that is open in it."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

NEEDS = "needs Chromium and Selenium: sudo apt-get install chromium chromium-driver"

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-dev-shm-usage"
)
_PIXEL_OF = """
const view = Object.values(Bokeh.index)[0], box = view.el.getBoundingClientRect();
return [box.left + view.frame.x_scale.compute(arguments[0]),
        box.top + view.frame.y_scale.compute(arguments[1])];"""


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
    """Places are given in the map's coordinates, and reached with the browser's own mouse."""

    def __init__(self, driver: Any, path: Path, width: int = 1400, height: int = 900) -> None:
        self.driver, self.url = driver, path.as_uri()
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        driver.get("about:blank")
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.errors(), self.requests()
        driver.get(self.url)

    def ready(self) -> "Page":
        self.until("document.body.dataset.ready && Bokeh.documents[0].is_idle")
        return self

    def value(self, expression: str) -> Any:
        return self.driver.execute_script(f"return {expression}")

    def until(self, condition: str) -> None:
        """Also waits for the frame that shows it."""
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 60, 0.02).until(lambda _: self.value(condition), condition)
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def pixel_of(self, place: Any) -> tuple[int, int]:
        x, y = self.driver.execute_script(_PIXEL_OF, *map(float, place))
        return round(x), round(y)

    def move(self, *places: Any, pressed: bool = False) -> None:
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        actions = ActionBuilder(self.driver, duration=0)
        for number, place in enumerate(places):
            actions.pointer_action.move_to_location(*self.pixel_of(place))
            if pressed and not number:
                actions.pointer_action.pointer_down()
        if pressed:
            actions.pointer_action.pointer_up()
        actions.perform()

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
