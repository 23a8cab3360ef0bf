#!/usr/bin/python3
"""Prints the peak memory and the CPU time that it takes to show large profiles and reports.

    memory.py PMC [MEGABYTES [SHAPE]...]

Each file is one line of minified JSON, which is the smallest that it can be. Fails if `pmc report`
needs over five times its size.
"""

import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/support"))
from shapes import SHAPES, measure, minified  # noqa: E402


def main(pmc: str, megabytes: str = "108", *names: str) -> int:
    worst = 0.0
    print("| Shape | Size | `pmc report` | Times the size | CPU |\n|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = folder / "report.json"
        for shape in names or SHAPES:
            size = file.write_text(minified(SHAPES[shape](int(megabytes) * 10**6)))
            peak, seconds = measure([pmc, "report", str(file)], folder)
            worst = max(worst, peak / size)
            print(f"| {shape} | {size / 1e6:.0f} MB | {peak / 1e6:,.0f} MB | {peak / size:.1f} "
                  f"| {seconds:.1f} s |", flush=True)
    return worst > 5


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
