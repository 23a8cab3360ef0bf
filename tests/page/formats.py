#!/usr/bin/python3 -B
"""Reads pmc's pprof files with Go's pprof, and checks how a file's name chooses its format.

    formats.py BUILD_FOLDER [-k PATTERN]
"""
import os
import pathlib
import re
import shutil
import subprocess
import unittest

import samples
import support
from samples import place
from support import PMC, run, saved


def pprof(*options: str) -> str:
    done = run("go", "tool", "pprof", *options, "out.pb.gz")
    assert done.stderr == "", done.stderr
    return done.stdout


def top(event: str, *options: str) -> dict[str, tuple[int, int]]:
    """Each function's own count, and its count with those that it calls."""
    text = pprof("-top", "-nodefraction=0", f"-sample_index={event}", *options)
    return {name: (int(own), int(whole)) for own, whole, name in
            re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+%  (.*)$", text, re.MULTILINE)}


class Pprof(unittest.TestCase):
    def test_regions(self) -> None:
        run(PMC, "report", "-o", "out.pb.gz", saved(samples.of_statuses()))
        self.assertEqual(top("instructions-simulated"), {
            "(outside regions)": (500, 500), "load": (300, 1000), "parse": (600, 600),
            "scan": (100, 100), "save": (500, 500)})
        self.assertIn("instructions-simulated/count[dflt] cycles-scaled/count time/nanoseconds",
                      pprof("-raw"))
        self.assertEqual(pprof("-comments").splitlines(), [
            "cycles-scaled stands as 0 where it was not counted: in 1 of 5 regions",
            "an END found no region"])

    def test_stacks_and_lines(self) -> None:
        run(PMC, "report", "-o", "out.pb.gz", saved(samples.profile([
            place("get<int>(int)", 7, line="get.h:3", callers=["main", "step"],
                  caller_lines=["a.c:20", None]),
            place("copy", 2, own_function="main", own_line="a.c:21")])))
        self.assertEqual(top("0", "-lines"), {
            "[work]": (0, 9), "main a.c:20": (0, 7), "step": (0, 7), "get get.h:3": (7, 7),
            "main a.c:21": (0, 2), "copy": (2, 2)})
        self.assertRegex(pprof("-traces"), r"region:  work\n +7 +get\n +step\n +main\n +\[work\]")

    def test_every_digit_and_any_name(self) -> None:
        run(PMC, "report", "-o", "out.pb.gz", saved(samples.profile([place("f", samples.HUGE)])))
        self.assertIn(f"{samples.HUGE}: ", pprof("-raw"))
        run(PMC, "report", "-o", "out.pb.gz", saved(samples.of_names()))
        self.assertLessEqual({*samples.MARKUP, "a\\x1b[31m\\x09b"}, set(top("0")))

    @support.needs_simulator
    def test_totals_of_a_real_profile(self) -> None:
        profile = support.record_maps("--callers")
        run(PMC, "report", "-o", "out.pb.gz", "maps.json")
        for event in ("instructions", "l1d-misses"):
            lines = top(f"{event}-simulated", "-lines")
            self.assertEqual(sum(own for own, _ in lines.values()),
                             support.count_in(profile, event))
            self.assertEqual([whole for name, (_, whole) in lines.items()
                              if name.endswith("maps.cpp:15")],
                             [support.count_in(profile, event, "maps.cpp:15")])

    def test_terminal_is_refused(self) -> None:
        controller, terminal = os.openpty()
        done = subprocess.run([PMC, "report", "-f", "pprof", saved(samples.of_statuses())],
                              stdout=terminal, stderr=subprocess.PIPE, text=True)
        os.close(terminal)
        os.close(controller)
        self.assertEqual(done.returncode, 2)
        self.assertIn("not for a terminal", done.stderr)


class Extensions(unittest.TestCase):
    def test_known_ones_in_either_case(self) -> None:
        starts = {"x.HTML": b"<!DOCTYPE", "x.Pb.Gz": b"\x1f\x8b", "x.FOLDED": b"instructions (",
                  "x.TXT": b"pmc", "a.b/x": b"pmc", "x.%p": None, ".x": b"pmc"}
        os.mkdir("a.b")
        report = saved(samples.of_statuses())
        for path, start in starts.items():
            self.assertEqual(run(PMC, "report", "-o", path, report).stderr, "")
            self.assertTrue(not start or pathlib.Path(path).read_bytes().startswith(start), path)

    def test_unknown_one_gets_a_notice_and_the_table(self) -> None:
        report = saved(samples.of_statuses())
        self.assertIn("no format for .svg", run(PMC, "report", "-o", "x.svg", report).stderr)
        self.assertEqual(pathlib.Path("x.svg").read_text(), run(PMC, "report", report).stdout)
        self.assertEqual(run(PMC, "report", "-f", "csv", "-o", "x.svg", report).stderr, "")

    def test_notice_comes_before_the_run(self) -> None:
        for verb in ("run", "record"):
            done = run(PMC, verb, "-e", "page-faults", "-o", "x.pdf", "--",
                       "sh", "-c", "echo started >&2")
            self.assertRegex(done.stderr, r"(?s)no format for \.pdf.*started")

    def test_programs_point_to_the_command(self) -> None:
        benchmarks = str(support.BUILD / "tests/benchmarks")
        for path, has_notice in [("y.HTML", True), ("y.pb.gz", True), ("y.json", False)]:
            for command in (["env", f"PMC_OUTPUT={path}", benchmarks, "--list"],
                            [benchmarks, "--output", path, "--list"]):
                self.assertEqual("`pmc report -o`" in run(*command).stderr, has_notice, command)


if not shutil.which("go"):
    support.skip_all("go is missing")
support.main()
