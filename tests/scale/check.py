#!/usr/bin/python3
"""Large reports: the memory that they take, how work grows, and what their reader refuses.

Work is counted in instructions under the simulator, so nothing here is timed.
"""

import json
import subprocess
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from command import BUILD, PMC, TOP, CommandTest  # noqa: E402
from shapes import (  # noqa: E402
    SHAPES, Json, line_place, measure, minified, region, report, reversed_keys)

SIZE = 3 * 10**6


def chain(depth: int) -> Json:
    return report([region(["a_long_name_of_a_function"] * (i + 1)) for i in range(depth)], False)


def renamed_with_problems(count: int, parameter: str) -> Json:
    """Every region is unstable, has other parameters in the other report, and has problems."""
    names = [f"f{i}({parameter})" for i in range(count)]
    regions = [region([name]) for name in names]
    for each in regions:
        each["events"]["instructions"]["spread"] = {"runs": 3, "least": 1, "most": 9000}
    kinds = ["stray-end", "unsteady-calls", "simulator-differs"]
    problems = [{"kind": kind, "message": f'in "{name}"'} for name in names for kind in kinds]
    return report(regions, False) | {"runs": 3, "problems": problems,
                                     "conditions": {"functions_by": "simulator"}}


def one_large_sibling(count: int) -> Json:
    """The large one is only a step in paths, and loses every comparison."""
    below = [region(["large", f"s{i}"]) for i in range(count)]
    beside = [region([f"r{i}"]) for i in range(count)]
    for i in range(count):
        below[i]["events"]["instructions"]["total"] = 0
        beside[i]["events"]["instructions"]["total"] = count - i
    return report(below + beside, False)


class Memory(CommandTest):
    def extra_memory(self, *words: str, piped: Path | None = None) -> int:
        """Beyond what the command takes to start."""
        idle, _ = measure([PMC, "--version"], Path())
        return measure([PMC, *words], Path(), piped)[0] - idle

    def test_a_report_of_any_shape_takes_at_most_five_times_its_size(self) -> None:
        for name, shape in SHAPES.items():
            with self.subTest(name):
                size = Path("large.json").write_text(minified(shape(SIZE)))
                self.assertLess(self.extra_memory("report", "large.json"), 5 * size)

    def test_callers_are_shown_within_that_too(self) -> None:
        size = Path("large.json").write_text(minified(SHAPES["callers"](SIZE)))
        self.assertLess(self.extra_memory("report", "--callers", "large.json"), 5 * size)
        self.save("small.json", SHAPES["callers"](1))
        self.assertRegex(self.pmc("report", "--callers", "small.json"),
                         r"a.c:100 +own.*\n.*a.c:18 +from step_0\n")

    def test_keys_in_any_order_and_from_a_pipe(self) -> None:
        document = SHAPES["lines"](SIZE)
        self.save("usual.json", document)
        size = Path("reversed.json").write_text(minified(reversed_keys(document)))
        self.assertLess(self.extra_memory("report", "-f", "json", "-", piped=Path("reversed.json")),
                        5 * size)
        shown = Path("output").read_text()
        self.assertTrue(shown == self.pmc("report", "-f", "json", "usual.json"))
        self.assertEqual(len(json.loads(shown)["regions"][0]["places"]),
                         len(document["regions"][0]["places"]))

    def test_a_diff_takes_at_most_five_times_both_sizes(self) -> None:
        for name in "lines", "regions":
            size = Path("large.json").write_text(minified(SHAPES[name](SIZE // 2)))
            self.assertLess(self.extra_memory("diff", "-f", "json", "large.json", "large.json"),
                            5 * 2 * size)

    def test_deep_paths_are_not_copied_for_each_step(self) -> None:
        size = Path("deep.json").write_text(minified(chain(400)))
        for verb, form in [("compare", "text"), ("compare", "json"), ("compare", "bencher"),
                           ("diff", "text"), ("diff", "csv")]:
            with self.subTest(verb=verb, form=form):
                self.assertLess(self.extra_memory(verb, "-f", form, "deep.json", "deep.json"),
                                10 * size)

    def test_each_process_is_added_and_let_go(self) -> None:
        subprocess.run(["gcc", f"-I{TOP}/include", TOP / "tests/scale/children.c",
                        BUILD / "lib/libpmc.a", "-pthread", "-o", "children"], check=True)
        few, many = (self.extra_memory("run", "-e", "time", "-o", "sum.json", "./children", count)
                     for count in ("20", "200"))
        self.assertEqual(json.loads(Path("sum.json").read_text())["regions"][-1]["calls"], 200)
        self.assertLess(many, few + 4 * 10**6)


class Growth(CommandTest):
    def instructions(self, *words: str, status: int = 0) -> int:
        self.need_simulator()
        self.pmc("run", "--pmu", "sim", "-e", "instructions", "-o", "work.json", "--", PMC, *words,
                 status=status)
        process = json.loads(Path("work.json").read_text())["regions"][0]
        return process["events"]["instructions"]["total"]

    def test_problems_and_renamed_functions(self) -> None:
        counts = []
        for size in 100, 1000:
            self.save("old.json", renamed_with_problems(size, "int"))
            self.save("new.json", renamed_with_problems(size, "long"))
            counts.append(self.instructions("compare", "old.json", "new.json", status=3))
        self.assertLess(counts[1], 13 * counts[0])

    def test_sorting_by_an_event_costs_little_more(self) -> None:
        self.save("a.json", one_large_sibling(1000))
        command = ["report", "-f", "folded", "a.json"]
        self.assertLess(self.instructions(*command, "-s", "instructions"),
                        1.03 * self.instructions(*command))

    def test_a_path_takes_work_in_step_with_its_depth(self) -> None:
        for form in "json", "csv":
            with self.subTest(form):
                counts = []
                for depth in 1, 200, 2000:
                    self.save("deep.json", report([region(["r"] * depth)], False))
                    counts.append(self.instructions("report", "-f", form, "deep.json"))
                least, shallow, deep = counts
                self.assertLess(deep - least, 12 * (shallow - least))


class Mistakes(CommandTest):
    """The long lists are read apart from the rest, and must be checked just as well."""

    def setUp(self) -> None:
        super().setUp()
        places = [line_place(i) for i in range(3)]
        regions = [region([name]) | {"places": places} for name in ['"]}\\', "é["]]
        self.document = report(regions) | {"threads": [{"name": "t", "tid": 1, "regions": regions}]}
        self.text = json.dumps(self.document, indent=1, ensure_ascii=False)

    def test_brackets_in_names_and_escapes_in_keys(self) -> None:
        text = self.text.replace('"places"', '"pl\\u0061ces"')
        shown = json.loads(self.pmc("report", "-f", "json", "-", piped="\ufeff \n" + text))
        for regions in shown["regions"], shown["threads"][0]["regions"]:
            self.assertEqual([(each["path"], len(each["places"])) for each in regions],
                             [(['"]}\\'], 3), (["é["], 3)])

    def test_a_lost_mark_is_found_on_the_line_where_python_finds_it(self) -> None:
        marks = [i for i, mark in enumerate(self.text) if mark in '[]{},"']
        for at in marks[::3]:
            text = self.text[:at] + self.text[at + 1:]
            try:
                json.loads(text)
            except json.JSONDecodeError as error:
                with self.subTest(at=at):
                    self.assertIn(f"line {error.lineno} is not JSON",
                                  self.pmc("report", "-", piped=text, status=2))

    def test_other_mistakes(self) -> None:
        text = minified(self.document)
        for spoilt, message in [
            (text[:text.index("function_0")], "not JSON"),
            (text[:text.index('{"function"')], "not JSON"),
            (text + "]", "not JSON"),
            (text + "\0", "not JSON"),
            (text.replace('c:3"}]', 'c:3"},]'), "not JSON"),
            (text.replace('"places":', '"places":[],"places":'), "duplicate"),
            (text.replace('"object":', '"line":'), "duplicate"),
            (text.replace('"places":[', '"places":[1,'), '"function" is missing'),
            (text.replace('"problems":[]', '"problems":1'), '"problems" is missing'),
            (minified(reversed_keys(self.document | {"version": 2, "regions": [1]})), "newer"),
        ]:
            with self.subTest(spoilt=spoilt[-40:], message=message):
                self.assertIn(message, self.pmc("report", "-", piped=spoilt, status=2))


if __name__ == "__main__":
    unittest.main(verbosity=2)
