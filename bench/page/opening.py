#!/usr/bin/python3 -B
"""Times how long Chromium takes to open the pages of 10,000 regions and of a very large profile.

    opening.py BUILD_FOLDER
"""
import os
import pathlib
import statistics
import sys
import tempfile

sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "tests/page"))
import browser  # noqa: E402
import samples  # noqa: E402
from support import PMC, run, saved  # noqa: E402

RUNS = 5
EVENTS = ["time", "cycles", "instructions", "l1d-misses", "llc-misses"]


def region(path: list[str], total: int) -> samples.Json:
    value = samples.value(total, min=total // 400, p50=total // 200, p90=total // 50)
    return samples.region(path, 100, **dict.fromkeys(EVENTS, value))


def flat() -> samples.Json:
    return samples.report([region([f"request_{i}"], 10**6 + 977 * i) for i in range(10000)])


def tree() -> samples.Json:
    return samples.report([region([f"module_{i}"] + [f"step_{j}"] * (j > 0),
                                  10**6 + 977 * i * j if j else 10**9)
                           for i in range(100) for j in range(100)])


def large_profile() -> samples.Json:
    return samples.profile([
        samples.place(f"function_{i // 20}", 1 + i % 997, line=f"/src/{i // 1000}.c:{i % 1000 + 1}",
                      callers=[f"step_{(i >> level) % 997}" for level in range(40, 0, -1)])
        for i in range(200000)])


def seconds_to_open() -> float:
    """In a new browser, from the request until the first frame after the script is painted."""
    driver = browser.start()
    try:
        milliseconds = browser.load(driver, "page.html")
        assert driver.execute_script("return document.querySelectorAll('tbody tr').length") >= 10
        return milliseconds / 1000
    finally:
        driver.quit()


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for title, make in [("10,000 regions side by side", flat), ("10,000 regions in a tree", tree),
                        ("200,000 places with 40 callers", large_profile)]:
        run(PMC, "report", "-o", "page.html", saved(make()))
        times = [seconds_to_open() for _ in range(RUNS)]
        print(f"{title}: JSON {os.path.getsize('report.json') / 1e6:.1f} MB, "
              f"page {os.path.getsize('page.html') / 1e6:.1f} MB; opens in "
              f"{statistics.median(times):.2f} s, at worst {max(times):.2f} s")
