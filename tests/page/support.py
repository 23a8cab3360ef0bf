"""What the tests of pages and of pprof share. The first argument is the build folder."""
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest
from typing import Any, NoReturn

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path(sys.argv[1]).resolve()
PMC = str(BUILD / "bin/pmc")
COMPILER_FLAGS = [f"-I{HERE.parent.parent}/include", str(BUILD / "lib/libpmc.a"), "-pthread"]
IN_CI = os.environ.get("CI") == "true"

needs_simulator = unittest.skipUnless(
    (BUILD / "libexec/pmc/vpmu-amd64-linux").exists() or (IN_CI and os.uname().machine == "x86_64"),
    "the simulator was not built")


def skip_all(reason: str) -> NoReturn:
    print(f"{'FAILED' if IN_CI else 'SKIPPED'}: {reason}")
    sys.exit(1 if IN_CI else 77)


def run(*command: str, status: int = 0) -> "subprocess.CompletedProcess[str]":
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == status, f"{command} gave {done.returncode}: {done.stderr}"
    return done


def saved(document: Any, path: str = "report.json") -> str:
    pathlib.Path(path).write_text(json.dumps(document))
    return path


def loaded(path: str) -> Any:
    return json.loads(pathlib.Path(path).read_text())


def record_maps(*options: str) -> Any:
    """Leaves the profile in maps.json."""
    run("c++", "-O1", "-g", str(HERE / "maps.cpp"), *COMPILER_FLAGS, "-o", "maps")
    run(PMC, "record", "--pmu", "sim", "-e", "l1d-misses,instructions", *options,
        "-o", "maps.json", "--", "./maps")
    return loaded("maps.json")


def count_in(profile: Any, event: str, line: str = "") -> int:
    """Of all places, or of those that are laid on a line of the program's own."""
    return sum(place["counts"].get(event, 0)
               for region in profile["regions"] for place in region.get("places", [])
               if place.get("own_line", place.get("line", "")).endswith(line))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        unittest.main(argv=[sys.argv[0], "-v", *sys.argv[2:]])
