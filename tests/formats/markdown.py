#!/usr/bin/python3
"""Puts hostile text into every name of stored reports, and renders pmc's Markdown as GitHub does.

    markdown.py PMC

The page must have the same elements as with a plain name, and show the text as it is.
"""
import json
import subprocess
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

STORED = Path(__file__).resolve().parent / "v1"
EXTENSIONS = "-e table -e autolink -e strikethrough -e tasklist -e footnotes".split()
PLAIN = "plain"
DIRECTIONS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
HOSTILE = [
    "a|b\\|c\\", "<img src=x onerror=y></table></details>", "[a](b) ![c](d) [^1]",
    "*a* _b_ ~~c~~ `d` &amp;", "# a #", "> a", "- a", "+ a", "---", "1. a", "2) a",
    "      indented", "[x] a", "```", "<!-- a",
    "http://example.invalid www.example.invalid a@example.invalid",
    "a\n\n# b\r", f"a{DIRECTIONS}b",
]


class Page(HTMLParser):
    def __init__(self, markdown: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.text = ""
        self.feed(output(["cmark-gfm", "--unsafe", *EXTENSIONS], markdown))

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.tags.append(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


def output(command: list[str], given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8")
    if not done.stdout:
        sys.exit(f"FAILED: {command} says {done.stderr}")
    return done.stdout


def spelt(name: str) -> str:
    return "".join(f"\\u{ord(c):04x}" if c in DIRECTIONS else f"\\x{ord(c):02x}" if c < " " else c
                   for c in name).strip()


def report(name: str, total: int) -> dict[str, Any]:
    """Has the name as a region, an event, a thread, a host, a reason and a problem."""
    def regions() -> list[dict[str, Any]]:
        exact = {"status": "exact", "total": total, "self": total}
        scaled = {**exact, "status": "scaled", "coverage": 0.5, "reason": name}
        events = {"instructions": exact, "l2-misses": scaled, name: exact}
        return [{"path": path, "calls": 2, "events": events} for path in ([name], [name, name])]

    return {"format": "pmc-report", "version": 1, "thread_count": 1,
            "machine": {"cpu": name, "host": name}, "rank": total,
            "events": [{"name": event, "unit": "count", "source": "hardware", "encoding": name,
                        "meaning": name} for event in ("instructions", "l2-misses", name)],
            "regions": regions(),
            "threads": [{"name": name, "thread": 1, "tid": 1, "regions": regions()}],
            "problems": [{"kind": "stray-end", "message": name, "count": total // 1000}]}


def renamed(file: str, name: str) -> dict[str, Any]:
    """A stored report, with the name in place of its first region's and of every function's."""
    stored = json.loads((STORED / file).read_text())
    first = next(each["path"][0] for each in stored["regions"] if each["path"] != ["(process)"])
    for region in stored["regions"]:
        region["path"] = [name if part == first else part for part in region["path"]]
        for place in region.get("places", []):
            place.update(function=name + place["function"], object=name)
    return stored


def commands(pmc: str, folder: Path, name: str) -> dict[str, list[str]]:
    files = {"old": report(name, 1000), "new": report(name, 2000),
             "benchmarks": renamed("benchmarks.json", name),
             "profile": renamed("profile.json", name)}
    for file, content in files.items():
        (folder / file).write_text(json.dumps(content))
    old, new, benchmarks, profile = (str(folder / file) for file in files)
    return {"report": [pmc, "report", "--details", old], "sum": [pmc, "report", old, new],
            "benchmarks": [pmc, "report", benchmarks], "profile": [pmc, "report", profile],
            "verdict": [pmc, "compare", old, new], "diff": [pmc, "diff", old, new]}


def faults(pmc: str, folder: Path, name: str, plain: dict[str, Page]) -> list[str]:
    found = []
    for what, command in commands(pmc, folder, name).items():
        markdown = output([*command, "--format", "markdown"])
        page = Page(markdown)
        if page.tags != plain[what].tags:
            found.append(f"{name!r} changes the elements of the {what}:\n{markdown}")
        elif what != "profile" and page.text.count(spelt(name)) != plain[what].text.count(PLAIN):
            found.append(f"{name!r} is not shown as it is in the {what}:\n{markdown}")
        if set(DIRECTIONS) & set(markdown + output(command)):
            found.append(f"the {what} lets a name set the direction")
    return found


def check_round_trips(pmc: str, folder: Path) -> None:
    name = HOSTILE[-1]
    runs = commands(pmc, folder, name)
    assert json.loads(output([*runs["report"], "-f", "json"]))["regions"][0]["path"] == [name]
    assert f'\nevent,all,"{name}",' in output([*runs["report"], "-f", "csv"])
    assert json.loads(output([*runs["verdict"], "-f", "json"]))["findings"][0]["path"][0] == name
    assert name in json.loads(output([*runs["verdict"], "-f", "bencher"]))
    assert spelt(name) in output([*runs["verdict"], "-f", "junit"])
    assert spelt(name) in output([*runs["report"], "-f", "folded"])


def main() -> int:
    pmc = sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        plain = {what: Page(output([*command, "--format", "markdown"]))
                 for what, command in commands(pmc, folder, PLAIN).items()}
        assert all(PLAIN in page.text and "table" in page.tags for page in plain.values())
        found = [fault for name in HOSTILE for fault in faults(pmc, folder, name, plain)]
        check_round_trips(pmc, folder)
    print("\n".join(found) or "markdown: passed")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
