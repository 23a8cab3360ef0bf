"""Writes reports and profiles of a chosen size and shape, and measures commands on them."""

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
EVENTS = ["instructions", "l1d-misses", "llc-misses"]


def value(total: int) -> Json:
    keys = ["total", "self", "min", "p50", "p90", "p99", "max", "raw", "p999"]
    return {"status": "exact", "overhead": 0} | dict.fromkeys(keys, total)


def region(path: list[str], events: int = 1) -> Json:
    values = {name: value(1000 + len(path)) for name in EVENTS[:events]}
    return {"path": path, "calls": 1, "thread_count": 1, "events": values}


def report(regions: list[Json], is_profile: bool = True) -> Json:
    names = list(regions[0]["events"])
    document = {
        "format": "pmc-report",
        "version": 1,
        "machine": {"cache_model": "line=64"},
        "events": [{"name": name, "unit": "count", "source": "simulated"} for name in names],
        "regions": regions,
        "problems": [],
    }
    if is_profile:
        methods = {name: {"mechanism": "simulator"} for name in names}
        document["sampling"] = {"lost": 0, "throttled": 0, "callers": True, "events": methods}
    return document


def bare_place(i: int) -> Json:
    return {"function": f"f{i}", "counts": {"instructions": 1 + i % 7}}


def line_place(i: int) -> Json:
    return bare_place(i) | {"function": f"function_{i // 20}", "object": "program",
                            "line": f"/src/file_{i // 1000}.c:{i % 1000 + 1}"}


def called_place(i: int) -> Json:
    """It is 20 calls deep in a library, from one of a few lines of the program's own."""
    callers = [f"step_{(i >> level) % 997}" for level in range(40)]
    lines = [f"a.c:{level}" for level in range(20)] + [None] * 20
    lines[19] = f"a.c:{100 + i % 5}"
    callers[19] = "own"
    return line_place(i) | {"callers": callers, "caller_lines": lines, "own_function": "own",
                            "own_line": lines[19]}


def data_profile(size: int) -> Json:
    def datum(i: int) -> Json:
        return {"id": str(i), "kind": "heap", "name": f"make_{i}", "line": f"a.c:{i}", "bytes": 8}

    numbers = list(numbers_for(size, lambda i: datum(i) | line_place(i)))
    places = [line_place(i) | {"data": str(i)} for i in numbers]
    return report([region(["work"]) | {"places": places}]) | {"data": list(map(datum, numbers))}


def numbers_for(size: int, item: Callable[[int], Json]) -> Iterator[int]:
    """As many as it takes for their items to fill `size` bytes when minified."""
    i = 0
    while size > 0:
        yield i
        size -= len(minified(item(i)))
        i += 1


def of_places(place: Callable[[int], Json]) -> Callable[[int], Json]:
    return lambda size: report(
        [region(["work"]) | {"places": [place(i) for i in numbers_for(size, place)]}])


def of_regions(item: Callable[[int], Json], is_profile: bool) -> Callable[[int], Json]:
    return lambda size: report([item(i) for i in numbers_for(size, item)], is_profile)


SHAPES = {
    "bare-places": of_places(bare_place),
    "lines": of_places(line_place),
    "callers": of_places(called_place),
    "data": data_profile,
    "regions": of_regions(lambda i: region([f"r{i}"]) | {"places": [line_place(i)]}, True),
    "plain-report": of_regions(lambda i: region([f"r{i // 100}", f"s{i}"], 3), False),
    "deep-report": of_regions(
        lambda i: region([f"tree_{i // 1000}"] + ["descend"] * (i % 1000)), False),
}


def minified(document: Any) -> str:
    return json.dumps(document, separators=(",", ":"))


def reversed_keys(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: reversed_keys(item[key]) for key in reversed(item)}
    return [reversed_keys(each) for each in item] if isinstance(item, list) else item


def measure(command: list[str], folder: Path, piped: Path | None = None) -> tuple[int, float]:
    """Its peak memory in bytes, and its seconds of CPU. Its output is left in folder/output.

    A child of Python would start with Python's peak, so GNU time stands between them.
    """
    usage = folder / "usage"
    with open(folder / "output", "wb") as output:
        done = subprocess.run(["/usr/bin/time", "-f", "%M %U %S", "-o", usage, *command],
                              stdout=output, stderr=subprocess.PIPE,
                              input=piped.read_bytes() if piped else b"")
    assert done.returncode == 0, done.stderr
    kilobytes, user, system = usage.read_text().split()
    return 1024 * int(kilobytes), float(user) + float(system)
