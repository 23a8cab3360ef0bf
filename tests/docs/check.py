#!/usr/bin/python3
"""Runs the commands that the manual shows, and compares their output with the manual's.

    check.py BUILD_FOLDER [--update] [PAGE...]

Each page runs from the top in a folder of its own, which has the example `compress` ready built,
and lookups.cpp.

    ```c        is saved, if its first line is a comment that holds just a file's name
    ```diff     is applied by patch
    ```console  has commands after "$ ", and their output; a line "..." stands for any lines

A figure may differ a little, as the environment moves the stack. --update rewrites the output of
each command that differs; put any "..." back by hand.
"""
import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FIGURE = re.compile(r"\(?[-+]?(\d[\d,]*(?:\.\d+)?)%?\)?,?")
TOLERANCE = 0.02


def words_agree(shown: str, real: str) -> bool:
    matches = FIGURE.fullmatch(shown), FIGURE.fullmatch(real)
    if not (matches[0] and matches[1]) or ("-" in shown) != ("-" in real):
        return shown == real
    a, b = (float(match[1].replace(",", "")) for match in matches if match)
    return abs(a - b) <= TOLERANCE * max(a, b)


def lines_agree(shown: list[str], real: list[str]) -> bool:
    if not shown:
        return not real
    if shown[0] == "...":
        return any(lines_agree(shown[1:], real[skip:]) for skip in range(len(real) + 1))
    if not real or len(shown[0].split()) != len(real[0].split()):
        return False
    return (all(map(words_agree, shown[0].split(), real[0].split()))
            and lines_agree(shown[1:], real[1:]))


class Page:
    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.folder = folder
        self.environment = environment
        self.commands = 0
        self.differences = 0

    def run_step(self, step: re.Match[str]) -> str:
        command, shown = step.groups()
        real = subprocess.run(["bash", "-c", command], cwd=self.folder, env=self.environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True).stdout
        self.commands += 1
        if lines_agree(shown.splitlines(), real.splitlines()):
            return step[0]
        self.differences += 1
        print(f"$ {command}\n---- the page shows:\n{shown}---- but it prints:\n{real}")
        return f"$ {command}\n{real}"

    def run_block(self, block: re.Match[str]) -> str:
        """Returns the block with its real output."""
        language, text = block.groups()
        name = re.match(r"/\* (\w+\.c) \*/\n", text)
        if language == "c" and name:
            (self.folder / name[1]).write_text(text)
        elif language == "diff":
            subprocess.run(["patch", "-s", "-p0", "--fuzz=0"], cwd=self.folder, input=text,
                           text=True, check=True)
        elif language == "console":
            text = STEP.sub(self.run_step, text)
        return f"```{language}\n{text}```"


def check(path: Path, build: Path, update: bool) -> Page:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(build / "examples/compress", folder)
        shutil.copy(TOP / "examples/lookups.cpp", folder)
        page = Page(Path(folder), {"PATH": f"{build}/bin:{os.environ['PATH']}",
                                   "CPATH": f"{TOP}/include", "LIBRARY_PATH": f"{build}/lib",
                                   "LD_LIBRARY_PATH": f"{build}/lib"})
        text = BLOCK.sub(page.run_block, path.read_text())
    if update and page.differences:
        path.write_text(text)
    return page


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("build", type=Path)
    parser.add_argument("--update", action="store_true")
    parser.add_argument("pages", nargs="*", type=Path,
                        default=[TOP / "README.md", *sorted(TOP.glob("docs/*.md"))])
    options = parser.parse_intermixed_args()
    pages = [check(path, options.build.resolve(), options.update) for path in options.pages]
    commands = sum(page.commands for page in pages)
    differences = sum(page.differences for page in pages)
    print(f"docs: {differences} of {commands} commands print something else")
    return 0 if commands and (options.update or not differences) else 1


if __name__ == "__main__":
    sys.exit(main())
