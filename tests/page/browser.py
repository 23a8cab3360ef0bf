"""Debian's Chromium, for local files alone."""
import os
import pathlib
import shutil
from typing import Optional

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


def missing() -> Optional[str]:
    return next((name for name in ("chromium", "chromedriver") if not shutil.which(name)), None)


def start() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = str(shutil.which("chromium"))
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)


def load(driver: webdriver.Chrome, path: str, width: int = 1280, height: int = 900,
         scheme: str = "light") -> float:
    """Returns as await_paint() does."""
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
    driver.get(pathlib.Path(path).resolve().as_uri())
    return await_paint(driver)


def await_paint(driver: webdriver.Chrome) -> float:
    """Returns the milliseconds since the page was asked for."""
    return float(driver.execute_async_script(
        "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"))
