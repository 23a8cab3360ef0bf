"""What the Python tests of the command share. Each script is given the build folder."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
PMC = str(BUILD / "bin/pmc")


class CommandTest(unittest.TestCase):
    """Each test runs in an empty folder."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, TOP)
        os.chdir(folder.name)
        os.environ.pop("COLUMNS", None)

    def need_simulator(self) -> None:
        if not (BUILD / "libexec/pmc/vpmu-amd64-linux").exists():
            self.assertNotEqual((os.environ.get("CI"), os.uname().machine), ("true", "x86_64"))
            self.skipTest("the simulator was not built")

    def pmc(self, *words: str, status: int = 0, piped: str = "") -> str:
        """Its output, or if it is to fail, its message."""
        done = subprocess.run([PMC, *words], input=piped, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    @staticmethod
    def save(name: str, document: Any) -> None:
        Path(name).write_text(json.dumps(document))
