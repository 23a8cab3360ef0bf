#!/usr/bin/python3
"""`pmc diff`, on a program with a known edit and on reports with known figures."""

import csv
import io
import json
import os
import random
import subprocess
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from command import BUILD, TOP, CommandTest  # noqa: E402
from shapes import Json, region, report, value  # noqa: E402


def counted(name: str, total: int, **more: object) -> Json:
    return region([name]) | {"events": {"instructions": value(total) | more}}


def repeated(total: int, runs: int, noise: int) -> Json:
    low, high = total - noise // 2, total + noise // 2
    spread = {"runs": runs, "least": low, "most": high, "low": low, "high": high}
    return plain(counted("work", total, spread=spread)) | {"runs": runs}


def plain(*regions: Json) -> Json:
    return report(list(regions), is_profile=False)


def place(function: str, line: str, count: int, **more: object) -> Json:
    return {"function": function, "line": line, "counts": {"instructions": count}} | more


def profile(*places: Json) -> Json:
    total = sum(each["counts"]["instructions"] for each in places)
    return report([counted("work", total) | {"places": list(places)}])


def sampled(samples: dict[str, int], period: int = 1000) -> Json:
    document = profile(*[place(name, "a.c:1", count * period) for name, count in samples.items()])
    document["events"][0]["source"] = "hardware"
    document["sampling"]["events"]["instructions"] = {"mechanism": "interrupt",
                                                      "samples": sum(samples.values())}
    return document


def changes(diff: Json) -> list[Json]:
    return diff["events"][0]["places"]["changes"]


def differences(diff: Json) -> list[tuple[str, int]]:
    return [(each["name"], each["difference"]) for each in changes(diff)]


def lines(change: Json) -> list[tuple[str, str, int]]:
    return [(each["old_line"], each["new_line"], each["difference"]) for each in change["lines"]]


def figures(diff: Json) -> dict[str, Json]:
    return {each["path"][-1]: each["events"]["instructions"] for each in diff["regions"]}


class DiffTest(CommandTest):
    def text(self, old: Json, new: Json, *options: str) -> str:
        self.save("old.json", old)
        self.save("new.json", new)
        return self.pmc("diff", *options, "old.json", "new.json")

    def diff(self, old: Json, new: Json, *options: str) -> Json:
        return json.loads(self.text(old, new, "-f", "json", *options))


class Regions(DiffTest):
    def test_figures_calls_and_regions_on_one_side(self) -> None:
        old = plain(counted("both", 1000), counted("gone", 5), counted("zero", 0))
        new = plain(counted("both", 2500) | {"calls": 3}, counted("added", 7), counted("zero", 4))
        found = figures(self.diff(old, new))
        self.assertEqual(
            {name: (each["difference"], each["ratio"], each["only_in"])
             for name, each in found.items()},
            {"both": (1500, 2.5, None), "zero": (4, None, None), "gone": (None, None, "old"),
             "added": (None, None, "new")})
        self.assertIsNone(found["gone"]["new"])
        text = self.text(old, new)
        self.assertRegex(text, r"calls that changed\n.*\n +1 +3 +\+2 +3.000x +both\n\n")
        self.assertIn("instructions (simulated); noise unknown", text)
        self.assertRegex(text, r"1,000 +2,500 +\+1,500 +2.500x +both")
        self.assertRegex(text, r"5 +- +only old +gone")

    def test_a_missing_value_is_not_zero_and_an_estimate_is_marked(self) -> None:
        old = plain(counted("a", 9), counted("b", 9))
        new = plain(counted("a", 0, status="not-counted", reason="no turn"),
                    counted("b", 18, status="scaled", reason="shared"))
        found = figures(self.diff(old, new))
        self.assertEqual([found["a"][key] for key in ("new", "difference", "ratio", "new_reason")],
                         [None, None, None, "no turn"])
        self.assertEqual(found["b"]["new"]["status"], "scaled")
        self.assertRegex(self.text(old, new), r"(?s)9 +- +- +a\n +9 +~18 .*no turn.*shared")

    def test_events_on_one_side_and_choosing_them(self) -> None:
        old, new = plain(region(["a"], 1), region(["b"], 1)), plain(region(["a"], 2))
        chosen = self.diff(old, new, "-e", "l1d-misses", "--regions", "a")
        self.assertEqual([(each["name"], each["old"]) for each in chosen["events"]],
                         [("l1d-misses", None)])
        self.assertEqual([each["events"]["l1d-misses"]["only_in"] for each in chosen["regions"]],
                         ["new"])

    def test_benchmarks_compare_each_operation(self) -> None:
        old = plain(counted("sort", 1000) | {"operations": 10, "calls": 5})
        new = plain(counted("sort", 600) | {"operations": 4, "calls": 2})
        self.assertEqual(figures(self.diff(old, new))["sort"]["ratio"], 1.5)
        self.assertRegex(self.text(old, new), r"100/op +150/op +\+50 ")
        self.assertNotIn("calls", self.text(old, new))
        self.assertIsNone(figures(self.diff(old, plain(counted("sort", 600))))["sort"]["ratio"])

    def test_unlike_things_get_a_caution(self) -> None:
        def machine(source: str, encoding: str = "a", **facts: str) -> Json:
            document = plain(counted("a", 1))
            document["events"][0] |= {"source": source, "encoding": encoding}
            document["machine"] |= facts
            return document

        self.assertEqual(self.diff(machine("hardware"), machine("hardware"))["cautions"], [])
        for old, new, words in [
            (machine("hardware"), machine("simulated"), "is now the simulator"),
            (machine("simulated"), machine("simulated", cache_model="l2=2M"), "the cache model"),
            (machine("hardware", cpu="A"), machine("hardware", cpu="B"), "the CPU was A"),
            (machine("hardware"), machine("hardware", "b"), "its encoding was a"),
            (plain(counted("a", 1)) | {"problems": [{"kind": "failed", "message": "it failed"}]},
             plain(counted("a", 1)), "in the old run, it failed"),
        ]:
            self.assertRegex(self.text(old, new), f"Cautions\n- .*{words}")


class Noise(DiffTest):
    def standing(self, old: Json, new: Json) -> str:
        return figures(self.diff(old, new))["work"]["standing"]

    def test_repeated_runs(self) -> None:
        for runs, total, standing in [(10, 1080, "within"), (10, 1150, "beyond"),
                                      (10, 850, "beyond"), (4, 1150, "near"), (4, 1500, "beyond")]:
            self.assertEqual(self.standing(repeated(1000, runs, 100), repeated(total, runs, 100)),
                             f"{standing}-noise")
        self.assertIn("within 10%", self.text(repeated(1000, 10, 100), repeated(1080, 10, 100)))

    def test_one_run_never_shows_that_a_change_is_beyond_it(self) -> None:
        once = plain(counted("work", 1000))
        self.assertEqual(self.standing(once, once), "noise-unknown")
        self.assertEqual(self.standing(once, repeated(2000, 10, 100)), "noise-unknown")
        self.assertEqual(self.standing(once, repeated(1020, 10, 100)), "within-noise")

    def test_the_batches_of_a_benchmark(self) -> None:
        def batches(each: int) -> Json:
            timed = counted("work", 10 * each, min=each - 5, p90=each + 5)
            document = plain(timed | {"calls": 10, "operations": 10})
            document["events"][0]["source"] = "clock"
            return document

        self.assertEqual(self.standing(batches(100), batches(104)), "within-noise")
        self.assertEqual(self.standing(batches(100), batches(200)), "beyond-noise")

    def test_chance_in_samples_is_seldom_taken_for_a_change(self) -> None:
        chance = random.Random(1)

        def draw(weight: int) -> Json:
            names = [f"f{i}" for i in range(200)]
            weights = [weight] + [10] * 200
            drawn = chance.choices(["changed"] + names, weights, k=10 * sum(weights))
            return sampled({name: drawn.count(name) for name in ["changed"] + names})

        found = changes(self.diff(draw(20), draw(40)))
        beyond = [each["name"] for each in found if each["standing"] == "beyond-noise"]
        self.assertGreater(len(found), 50)
        self.assertEqual(beyond[0], "changed")
        self.assertLessEqual(len(beyond), 3)


class Places(DiffTest):
    def test_a_known_edit_in_another_folder(self) -> None:
        self.need_simulator()
        source = (TOP / "tests/diff/program.c").read_text()
        loop = "for (int i = 0; i < 7000; i++) sink = i;\n\n\n"
        edited = source.replace("/* the edit goes here */", loop)
        for name, text in ("old", source), ("new", edited):
            file = Path(name, "program.c").resolve()
            file.parent.mkdir()
            file.write_text(text)
            subprocess.run(["gcc", "-O1", "-g", f"-I{TOP}/include", file, BUILD / "lib/libpmc.a",
                            "-pthread", "-o", f"{name}/{name}"], check=True)
            self.pmc("record", "--pmu", "sim", "-e", "instructions", "-o", f"{name}.json", "--",
                     f"{name}/{name}")
        command = ["diff", "-f", "json", "--regions", "changed,same", "old.json", "new.json"]
        diff = json.loads(self.pmc(*command))
        rise = figures(diff)["changed"]["difference"]
        self.assertAlmostEqual(rise, 4 * 7000, delta=5)  # store, add, compare and jump
        self.assertEqual(figures(diff)["same"]["difference"], 0)
        self.assertEqual(differences(diff), [("edited", rise)])
        self.assertEqual(lines(changes(diff)[0]), [(None, f"{file}:10", rise)])
        [program] = changes(json.loads(self.pmc(*command, "--by", "object")))
        self.assertEqual((program["old_name"], program["name"], program["difference"]),
                         ("old", "new", rise))

    def test_lines_of_an_unedited_file_keep_their_numbers(self) -> None:
        old = profile(place("f", "/a/x.c:1", 900), place("f", "/a/x.c:2", 100))
        new = profile(place("f", "/b/x.c:2", 900), place("f", "/b/x.c:3", 300))
        self.assertEqual(lines(changes(self.diff(old, new))[0]), [("/a/x.c:2", "/b/x.c:3", 200)])
        self.assertIn("x.c:3 (was 2)", self.text(old, new))
        old["sources"] = [{"path": "/a/x.c", "hash": "1"}]
        new["sources"] = [{"path": "/b/x.c", "hash": "1"}]
        self.assertEqual(lines(changes(self.diff(old, new))[0]),
                         [("/a/x.c:1", None, -900), ("/a/x.c:2", "/b/x.c:2", 800),
                          (None, "/b/x.c:3", 300)])

    def test_greatest_first_and_nothing_too_small_to_show(self) -> None:
        counts = {"fell": (50000, 20000), "rose": (50000, 60000), "tiny": (10, 20), "same": (5, 5)}
        old, new = (profile(*[place(name, "a.c:1", both[i]) for name, both in counts.items()])
                    for i in (0, 1))
        self.assertEqual(differences(self.diff(old, new)), [("fell", -30000), ("rose", 10000)])
        self.assertNotRegex(self.text(old, new), r"[+-]0\.0%|tiny")
        self.assertEqual(self.diff(old, new, "--top", "1")["events"][0]["places"]["rest"],
                         {"count": 2, "difference": 10010})
        self.assertEqual(changes(self.diff(old, new, "--by", "function"))[0]["lines"], [])

    def test_own_code_and_short_names(self) -> None:
        name = "void app::fill<std::pair<int, long> >(std::vector<int>&)"
        own = {"own_function": name, "own_line": "a.cc:4"}
        old, new = (profile(place("memcpy", "copy.S:9", count, **own)) for count in (100, 300))
        [change] = changes(self.diff(old, new))
        self.assertEqual(change["name"], "app::fill")
        self.assertEqual(lines(change), [("a.cc:4", "a.cc:4", 200)])
        self.assertEqual(differences(self.diff(old, new, "--full-names")), [(name, 200)])

    def test_data_are_matched_by_name_and_not_by_id(self) -> None:
        def with_data(ids: str, line: int, count: int) -> Json:
            data = [{"id": ids[i], "kind": "heap", "name": "make", "line": f"a.c:{line + i}"}
                    for i in (0, 1)]
            return profile(place("f", "a.c:1", 100, data=ids[0]),
                           place("f", "a.c:1", count, data=ids[1])) | {"data": data}

        old, new = with_data("12", 5, 100), with_data("21", 8, 400)
        [change] = changes(self.diff(old, new, "--by", "data"))
        self.assertEqual((change["name"], lines(change)), ("heap: make", [("a.c:6", "a.c:9", 300)]))

    def test_a_benchmark_with_more_operations_has_not_changed(self) -> None:
        old, new = profile(place("f", "a.c:1", 100)), profile(place("f", "a.c:1", 300))
        old["regions"][0]["operations"], new["regions"][0]["operations"] = 1, 3
        self.assertEqual(changes(self.diff(old, new)), [])


class Output(DiffTest):
    def test_long_names_fit(self) -> None:
        name = "start" + "x" * 300 + "end"
        old, new = (profile(place(name, "a.c:1", count)) for count in (10**11, 10**12))
        for width in 100, 140:
            os.environ["COLUMNS"] = str(width)
            text = self.text(old, new)
            self.assertEqual(max(map(len, text.splitlines())), width)
            self.assertRegex(text, r"startx*\.\.\.x*end")

    def test_names_stay_text(self) -> None:
        name = '=<b>|"\x1b,'
        old, new = (profile(place(name, f"{name}.c:1", count)) for count in (1, 2))
        old["regions"][0]["path"] = new["regions"][0]["path"] = [name]
        self.assertNotIn("\x1b", self.text(old, new))
        markdown = self.text(old, new, "-f", "markdown", "--full-names")
        self.assertEqual(markdown.count(r"=\<b\>\|"), 3)
        rows = list(csv.reader(io.StringIO(self.text(old, new, "-f", "csv", "--full-names"))))
        self.assertEqual({len(row) for row in rows}, {len(rows[0])})
        column = rows[0].index("difference")
        self.assertEqual([(row[0], row[1][:7], row[column]) for row in rows[1:5]],
                         [(record, "'=<b>|\"", "0" if record == "calls" else "1")
                          for record in ("calls", "region", "place", "line")])
        self.assertEqual(differences(self.diff(old, new, "--full-names")), [(name, 1)])

    def test_the_extension_chooses_the_format(self) -> None:
        old = plain(counted("a", 1))
        formats = {"txt": "text", "md": "markdown", "csv": "csv", "JSON": "json"}
        for extension, form in formats.items():
            self.assertEqual(self.text(old, old, "-o", f"out.{extension}"), "")
            self.assertEqual(Path(f"out.{extension}").read_text(), self.text(old, old, "-f", form))

    def test_mistakes(self) -> None:
        self.save("a.json", plain(counted("a", 1)))
        self.save("p.json", profile(place("f", "a.c:1", 1)))
        kept = Path("a.json").read_text()
        for words, message in [
            ("a.json", "two files"), ("- -", "only one"), ("a.json b.json", "cannot read b.json"),
            ("-e cycles a.json a.json", "neither report has"),
            ("--regions b a.json a.json", "matches no region"),
            ("--by line p.json a.json", "a.json has no places"),
            ("--by data p.json p.json", "record --data"),
            ("-o ./a.json p.json a.json", "in the place of a report"),
            ("-o a.pdf a.json a.json", "ends in"), ("-o /dev/full a.json a.json", "cannot write"),
        ]:
            self.assertIn(message, self.pmc("diff", *words.split(), status=2))
        self.assertEqual(Path("a.json").read_text(), kept)


if __name__ == "__main__":
    unittest.main(verbosity=2)
