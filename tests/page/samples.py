"""Reports that no machine here could measure, or that no program would make by chance."""
from typing import Any, Optional

Json = dict[str, Any]

HUGE = 2**63 - 25
MARKUP = ["</script><script>window.attacked=1</script>", "<!--<script>", "]]>&amp;\"'\\",
          "<img src=x onerror=window.attacked=1>", "__proto__", "constructor"]
# Each with the way it is shown.
NAMES = {**{name: name for name in MARKUP},
         "evil\u202eexe": "evil\\u202eexe", "a\x1b[31m\tb": "a\\x1b[31m\\x09b",
         "x" * 5000 + "end": "x" * 80 + "…" + "x" * 77 + "end"}


def value(total: Optional[int], own: Optional[int] = None, **more: Any) -> Json:
    each = dict.fromkeys(["min", "p50", "p90", "p99", "max", "raw"], total)
    return {"status": "exact", "total": total, "self": total if own is None else own,
            "overhead": 0, **each, **more}


def region(path: list[str], calls: int = 1, **events: Json) -> Json:
    return {"path": path, "calls": calls, "events": events}


def report(regions: list[Json], **more: Any) -> Json:
    sources = {"time": "clock", "cycles": "hardware"}
    events = [{"name": name, "unit": "ns" if name == "time" else "count",
               "source": sources.get(name, "simulated")} for name in regions[0]["events"]]
    return {"format": "pmc-report", "version": 1, "events": events,
            "machine": {"host": "anvil", "cache_model": "line=64"},
            "date": "2026-01-02T03:04:05Z", "command": ["./program", "two words"],
            "regions": regions, "problems": [], **more}


def profile(places: list[Json], name: str = "work", **more: Any) -> Json:
    total = sum(place["counts"]["instructions"] for place in places)
    sampling = {"lost": 0, "throttled": 0, "callers": True,
                "events": {"instructions": {"mechanism": "simulator"}}}
    return report([{**region([name], instructions=value(total)), "places": places}],
                  sampling=sampling, **more)


def place(function: str, count: int, **more: Any) -> Json:
    return {"function": function, "counts": {"instructions": count}, **more}


def of_statuses() -> Json:
    scaled = value(300, status="scaled", coverage=0.5, reason="it had a counter half the time")
    lacking = value(None, status="not-counted", coverage=0, reason="it never had a counter")
    spread = {"min": 10, "p50": 20, "p90": 50, "p99": 90, "max": 100}
    return report([
        region(["(process)"], instructions=value(2000), cycles=value(9000), time=value(5 * 10**6)),
        region(["load"], 2, instructions=value(1000, 300), cycles=value(800, 500),
               time=value(1234567)),
        region(["load", "parse"], 20, instructions=value(600, **spread), cycles=scaled,
               time=value(90000)),
        region(["load", "scan"], instructions=value(100), cycles=lacking, time=value(80000)),
        region(["save"], instructions=value(500), cycles=value(1000), time=value(7000)),
    ], problems=[{"kind": "stray-end", "count": 3, "message": "an END found no region"}])


def of_names(factor: int = 1) -> Json:
    regions = [region([name], 2, instructions=value(factor * (1000 - i)))
               for i, name in enumerate(NAMES)]
    return report(regions, command=list(NAMES),
                  machine={"host": MARKUP[0], "cpu": MARKUP[3], "cache_model": MARKUP[1]},
                  problems=[{"kind": "unmatched-glob", "count": 1, "message": MARKUP[0]}])


def profile_of_names() -> Json:
    data = [{"id": name, "kind": "global", "name": name} for name in NAMES]
    return profile([place(name, 1000 - i, object=name, line=f"{name}:1", callers=[name], data=name)
                    for i, name in enumerate(NAMES)], MARKUP[0], data=data)


def of_benchmarks() -> Json:
    return report([{**region([name, str(size)], 5, instructions=value(cost * size * 50)),
                    "operations": 50, "items": size}
                   for name, cost in [("slow", 12), ("fast", 3)] for size in (8, 64, 512)])


def mark_of(path: str) -> Json:
    """The mark that `pmc record` gives a source file: FNV-1a, with a NUL for each line's end."""
    number = 0xcbf29ce484222325
    with open(path, "rb") as file:
        for byte in file.read().replace(b"\n", b"\0"):
            number = (number ^ byte) * 0x100000001b3 % 2**64
    return {"path": path, "hash": f"{number:016x}"}
