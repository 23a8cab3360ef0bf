#!/usr/bin/python3 -B
"""Opens each kind of page in Chromium, and holds what it shows against the report's figures.

    pages.py BUILD_FOLDER [-k PATTERN]
"""
import json
import os
import pathlib
import shutil
import unittest
from typing import Any

import samples
import support
from samples import place, region, value
from support import PMC, run, saved

try:
    import browser
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.common.by import By
except ImportError:
    support.skip_all("python3-selenium is missing")


class Pages(unittest.TestCase):
    driver: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.driver = browser.start()
        cls.addClassCleanup(cls.driver.quit)

    def tearDown(self) -> None:
        """No page raises an error, breaks its policy or asks for anything."""
        self.assertEqual(self.driver.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        asked = [event["params"]["request"]["url"] for event in events
                 if event["method"] == "Network.requestWillBeSent"
                 and event["params"]["documentURL"].startswith("file:")]
        self.assertEqual(set(asked), {pathlib.Path("page.html").resolve().as_uri()})

    def open(self, verb: str, *arguments: str, status: int = 0, **window: Any) -> None:
        run(PMC, verb, "-o", "page.html", *arguments, status=status)
        browser.load(self.driver, "page.html", **window)
        self.assertEqual(self.texts("#waiting"), [])

    def texts(self, selector: str) -> Any:
        return self.driver.execute_script(
            "return Array.from(document.querySelectorAll(arguments[0]), each => each.textContent)",
            selector)

    def text(self, selector: str) -> str:
        return " ".join(self.texts(selector))

    def rows(self, section: str) -> Any:
        return self.driver.execute_script(
            "return Array.from(document.querySelectorAll(arguments[0]),"
            " row => Array.from(row.cells, cell => cell.textContent))",
            f"#{section} .scroll > table > tbody > tr:not(.details)")

    def column(self, section: str, index: int = 0) -> list[str]:
        return [row[index] for row in self.rows(section)]

    def find(self, selector: str, text: str = "") -> Any:
        index = next(i for i, each in enumerate(self.texts(selector)) if each.startswith(text))
        element = self.driver.find_elements(By.CSS_SELECTOR, selector)[index]
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def press(self, *keys: str) -> None:
        ActionChains(self.driver).send_keys(*keys).perform()

    def frames(self) -> dict[str, float]:
        """Each one's title, with its share of the width."""
        return dict(self.driver.execute_script(
            "return Array.from(document.querySelectorAll('.flame button'), frame => [frame.title,"
            " Math.round(100 * frame.offsetWidth / frame.parentNode.offsetWidth) / 100])"))

    def assert_harmless(self) -> None:
        self.assertEqual(self.driver.execute_script(
            "return [window.attacked, document.images.length, document.scripts.length]"),
            [None, 0, 3])
        self.assertNotRegex(self.text("title, header, nav, main"), "[\u202e\x1b]")
        self.assertLessEqual(self.driver.execute_script(
            "return document.documentElement.scrollWidth - innerWidth"), 0)

    def test_figures_and_statuses(self) -> None:
        self.open("report", saved(samples.of_statuses()))
        self.assertEqual(self.rows("regions"), [
            ["(process)", "1", "2,000", "9,000", "5.00 ms", "", "0.22"],
            ["load", "2", "1,000", "800", "1.23 ms", "50.0%", "1.25"],
            ["parse", "20", "600", "about 300", "90.0 µs", "60.0%", "about 2.00"],
            ["scan", "1", "100", "not counted", "80.0 µs", "10.0%", "-"],
            ["save", "1", "500", "1,000", "7.00 µs", "25.0%", "0.50"]])
        self.assertEqual(self.texts("#regions th")[2:4], ["instructionssimulated", "cycles"])
        self.assertIn(["load/parse", "20", "10", "20", "50", "90", "100", ""],
                      self.rows("distributions"))
        self.assertEqual(self.text(".command, .origin span"),
                         "./program 'two words' anvil 2026-01-02 03:04:05 UTC")
        self.assertIn("an END found no region (3 times)", self.text("#problems"))
        self.find("#regions td", "scan").click()
        self.assertIn("cycles: it never had a counter", self.text(".details"))
        self.find("#regions label", "Without").click()
        self.assertEqual(self.rows("regions")[2][:3], ["load", "2", "300"])

    def test_every_digit(self) -> None:
        self.open("report", saved(samples.profile(
            [place("f", 2**53 + 1, line="a.c:1", callers=["g"]),
             place("f", samples.HUGE - 2**53 - 1, line="a.c:2")])))
        whole = f"{samples.HUGE:,}"
        self.assertEqual(self.column("hottest-code", 1)[1], "9,007,199,254,740,993")
        self.assertEqual(self.column("regions", 2), [whole])
        self.assertIn(f"work: {whole} (100.0%)", self.frames())

    def test_samples_are_called_so(self) -> None:
        self.open("report", str(support.HERE.parent / "formats/v1/profile.json"))
        self.assertIn("from samples", self.text(".card"))
        self.assertIn("sampled", self.texts("#hottest-code th")[1])

    def test_stored_reports(self) -> None:
        for name in ("baseline", "benchmarks", "run", "report"):
            path = str(support.HERE.parent / f"formats/v1/{name}.json")
            self.open("report", path)
            rows = self.rows("benchmarks" if name == "benchmarks" else "regions")
            self.assertEqual(len(rows), len(support.loaded(path)["regions"]))

    def test_threads_and_short_regions(self) -> None:
        threads = [{"name": name, "thread": i + 1, "tid": i + 1,
                    "regions": [region(["a"], 2, time=value(total))]}
                   for i, (name, total) in enumerate([("main", 300), ("worker", 70)])]
        report = samples.report([region(["a"], 2, time=value(370))], threads=threads)
        self.open("report", saved(report))
        self.assertEqual(self.rows("regions")[0][:3], ["a", "2", "370 ns"])
        self.find("nav select").send_keys(Keys.END)
        self.assertEqual(self.rows("regions")[0][:3], ["atoo short", "2", "70 ns"])

    def test_sorting_searching_and_folding(self) -> None:
        self.open("report", saved(samples.of_statuses()))
        self.find("#regions th button", "cycles").click()
        self.assertEqual(self.column("regions"), ["(process)", "save", "load", "parse", "scan"])
        self.find("#regions th button", "cycles").click()
        self.assertEqual(self.column("regions"), ["load", "parse", "scan", "save", "(process)"])
        self.find("#regions button", "Collapse").click()
        self.assertEqual(self.column("regions"), ["load", "save", "(process)"])
        self.find("#regions input").send_keys("SCAN")
        self.assertEqual(self.column("regions"), ["load", "scan"])

    def test_keyboard(self) -> None:
        self.open("report", saved(samples.of_statuses()))
        self.press(Keys.TAB, Keys.RIGHT, Keys.RIGHT)
        self.assertIn("load: 1.23 ms (24.7%)", self.frames())
        self.find("#regions tbody tr").send_keys(Keys.DOWN)
        self.press(Keys.DOWN, Keys.LEFT, Keys.LEFT)
        self.assertEqual(self.column("regions"), ["(process)", "load", "save"])
        self.press(Keys.RIGHT, Keys.DOWN, Keys.ENTER)
        self.assertEqual(self.text(".details .whole"), "load/parse")
        self.find(".flame button").send_keys(Keys.DOWN)
        self.press(Keys.ENTER)
        self.assertEqual(self.frames()["load: 1.23 ms (24.7%)"], 1)
        self.press(Keys.ESCAPE)
        self.assertEqual(self.frames()["load: 1.23 ms (24.7%)"], 0.25)

    def test_flame_graph(self) -> None:
        self.open("report", saved(samples.of_statuses()))
        self.assertEqual(self.frames(), {
            "instructions (simulated): 2,000 (100.0%)": 1, "load: 1,000 (50.0%)": 0.5,
            "parse: 600 (30.0%)": 0.3, "scan: 100 (5.0%)": 0.05, "save: 500 (25.0%)": 0.25})
        self.find(".flame button", "load").click()
        self.assertEqual(list(self.frames().values()), [1, 1, 0.6, 0.1])
        self.find(".card", "cycles").click()
        self.assertIn("parse: about 300 (3.3%)", self.frames())
        self.assertIn("cycles was not counted in 1 region", self.text("#flame-graph"))

    def test_hostile_names(self) -> None:
        old, new = saved(samples.of_names(), "old.json"), saved(samples.of_names(2), "new.json")
        for verb, files, status, section in [("report", [old], 0, "regions"),
                                             ("compare", [old, new], 1, "figures"),
                                             ("diff", [old, new], 0, "regions")]:
            self.open(verb, *files, status=status, width=360)
            self.assertCountEqual(self.column(section), samples.NAMES.values())
            self.find(f"#{section} td", "x").click()
            self.assert_harmless()
        self.open("report", "--full-names", saved(samples.profile_of_names()), width=360)
        self.assertEqual(self.column("hottest-code", 3)[:-1], list(samples.NAMES.values())[:-1])
        self.assertEqual(len(self.rows("data")), len(samples.NAMES))
        self.assertEqual(len(self.frames()), 2 + len(samples.NAMES))
        self.assert_harmless()

    def test_policy_stops_what_gets_in(self) -> None:
        self.open("report", saved(samples.of_statuses()))
        page = pathlib.Path("page.html")
        page.write_text(page.read_text().replace("<body>", "<script>window.attacked=1</script>"))
        browser.load(self.driver, "page.html")
        self.assertIsNone(self.driver.execute_script("return window.attacked"))
        self.assertIn("Content Security Policy", str(self.driver.get_log("browser")))

    def test_light_and_dark(self) -> None:
        for scheme, colour in [("light", "245, 246, 248"), ("dark", "16, 19, 24")]:
            self.open("report", saved(samples.of_statuses()), scheme=scheme)
            self.assertIn(colour, self.find("body").value_of_css_property("background-color"))

    def test_only_recorded_source_near_counts(self) -> None:
        paths = [os.path.abspath(f"{name}.c") for name in ("same", "changed", "unmarked")]
        for path in paths:
            pathlib.Path(path).write_text("".join(
                f"{os.path.basename(path)} text {i};\n" for i in range(1, 31)))
        marks = [samples.mark_of(paths[0]), {"path": paths[1], "hash": "0" * 16}]
        places = [place("f", 30 - i, line=f"{path}:10") for i, path in enumerate(paths)]
        self.open("report", saved(samples.profile(places, sources=marks)))
        self.assertEqual(self.column("source", 3), [f"same.c text {i};" for i in range(7, 14)])
        self.assertEqual(self.rows("source")[3][:3], ["34.5%", "30", "10"])
        self.assertEqual(pathlib.Path("page.html").read_text().count(".c text "), 7)
        self.assertRegex(self.text("#source"), "changed.cThis file has changed.*text is left out"
                                               ".*unmarked.cThis file may have changed")

    def test_large_profile_is_bounded(self) -> None:
        places = [place(f"f{i}_{'n' * 900}", 1 + i, line=f"a.c:{i + 1}") for i in range(12000)]
        self.open("report", saved(samples.profile(places)))
        self.assertLess(os.path.getsize("page.html"), 9 << 20)
        self.assertEqual(self.column("hottest-code", 1)[0], "12,000")
        kept = int(self.text("#hottest-code .tools .note").split()[-1].replace(",", ""))
        rest = 12000 - kept
        self.assertIn(f"the {rest:,} places with the least counts: {rest * (rest + 1) // 2:,} ",
                      self.text("#hottest-code .left-out"))
        self.assertIn("work: 72,006,000 (100.0%)", self.frames())
        self.assertIn("(left out)", self.texts(".flame button"))

    def test_many_regions(self) -> None:
        self.open("report", saved(samples.report(
            [region([f"r{i}"], instructions=value(i)) for i in range(10000)])))
        self.assertEqual(self.column("regions"), [f"r{i}" for i in range(9999, 9899, -1)])
        self.assertIn("(9,999 narrow): 49,995,000 (100.0%)", self.frames())
        self.find("#regions button", "Show more").click()
        self.assertEqual(len(self.rows("regions")), 600)
        self.find("#regions input").send_keys("r1234")
        self.assertEqual(self.column("regions", 2), ["1,234"])

    def test_benchmarks(self) -> None:
        self.open("report", saved(samples.of_benchmarks()))
        self.assertEqual(self.column("benchmarks", 1), ["3.00"] * 3 + ["12.0"] * 3)
        self.find("nav label", "Per item").click()
        browser.await_paint(self.driver)
        self.assertEqual(self.texts(".plot circle"), [
            "fast/8: 24.0", "fast/64: 192", "fast/512: 1,536",
            "slow/8: 96.0", "slow/64: 768", "slow/512: 6,144"])
        dots = [dot.rect for dot in self.driver.find_elements(By.CSS_SELECTOR, ".plot circle")]
        self.assertAlmostEqual(dots[1]["x"], (dots[0]["x"] + dots[2]["x"]) / 2, delta=1)
        self.assertLess(dots[5]["y"], dots[2]["y"])

    def test_ratios_and_counters_of_benchmarks(self) -> None:
        document = samples.of_benchmarks()
        document["regions"][0]["benchmark"] = {
            "threads": 1, "cpu_time": 1500, "counters": {"<b>": -0.5},
            "relative": {"baseline": "<i>", "event": "time", "ratio": 4, "low": 3.9, "high": 4.2}}
        self.open("report", saved(document))
        self.find("nav label", "Per item").click()
        browser.await_paint(self.driver)
        self.assertEqual(self.rows("benchmarks")[3][-3:],
                         ["1.50 µs", "4.00 (3.90 to 4.20) × <i>", "<b> -0.500"])

    def test_verdict_and_diff(self) -> None:
        old, new = [saved(samples.report([region(["a"], instructions=value(1000)),
                                          region(["a", "b"], instructions=value(total))]),
                          f"{total}.json") for total in (400, 500)]
        self.open("compare", old, new, status=1)
        self.assertEqual(self.text(".banner"), "Failed: 1 of 2 checks over the limit")
        self.assertEqual(self.rows("figures")[0], [
            "a/b", "instructions (simulated)", "400", "500", "+25.00%", "0%", "instructions=1%",
            "regression"])
        self.assertEqual(self.text(".command"), f"pmc compare -o page.html {old} {new}")
        self.open("compare", old, "absent.json", status=3)
        self.assertIn("cannot read absent.json", self.text("main"))
        self.open("diff", new, old)
        self.assertEqual(self.rows("regions")[1][:6], ["b", "1", "500", "400", "-100", "0.800×"])

    @support.needs_simulator
    def test_real_profile(self) -> None:
        profile = support.record_maps("--data", "--callers")
        misses = support.count_in(profile, "l1d-misses", "maps.cpp:15")
        self.open("report", "maps.json")
        self.assertEqual(self.texts(".card b")[0], f"{support.count_in(profile, 'l1d-misses'):,}")
        self.assertEqual(self.rows("hottest-code")[0][1::2], [
            f"{misses:,}", "maps.cpp:15", "total += orders.at(i * 7919 % 40000);"])
        self.assertRegex(self.column("data", -1)[0], r"heap.*maps.cpp:29.*orders\[i\] = i;")
        self.assertIn("std::unordered_map::at", self.texts(".flame button"))
        self.find("#hottest-code a").click()
        self.assertIn(f"{misses:,}", self.driver.switch_to.active_element.text)
        self.find("#hottest-code label", "Innermost").click()
        self.assertIn("hashtable", self.column("hottest-code", 3)[0])

    @support.needs_simulator
    def test_history(self) -> None:
        os.mkdir("project")
        os.chdir("project")
        self.addCleanup(os.chdir, "..")
        source = pathlib.Path(shutil.copy(support.HERE.parent / "revisions/program.c", "."))
        run("git", "init", "-q")
        for turns, subject in [(10000, "Start"), (20000, samples.MARKUP[0]), (15000, "Mend")]:
            source.write_text(source.read_text().replace("PARSE_TURNS 10000", "PARSE_TURNS 20000")
                              .replace("PARSE_TURNS 20000", f"PARSE_TURNS {turns}"))
            run("git", "add", "program.c")
            run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid",
                "-c", "commit.gpgsign=false", "commit", "-qm", subject)
        build = f"cc -g -O1 program.c {' '.join(support.COMPILER_FLAGS)} -o program"
        self.open("history", "--pmu", "sim", "-r", "1", "-e", "instructions", "-o", "history.json",
                  "--build", build, "HEAD~2..HEAD", "--", "./program", status=1)
        series = next(each for each in support.loaded("history.json")["series"]
                      if each["path"] == ["all", "parse"])
        self.assertEqual(self.text(".banner"), "1 step up; 3 of 3 commits measured")
        self.assertEqual(self.column("costs", 2),
                         [f"{figure['value']:,}" for figure in series["figures"]])
        self.assertIn(samples.MARKUP[0], self.text(".plot circle.rise"))
        self.assert_harmless()


if browser.missing():
    support.skip_all(f"{browser.missing()} is missing")
support.main()
