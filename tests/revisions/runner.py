#!/usr/bin/python3
"""Runs action.yml as GitHub's runner would, with the inputs that the example workflow gives it.

    runner.py CACHE_FOLDER [INPUT=VALUE...]

It knows only the expressions and the two actions that action.yml uses, and refuses any other.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

TOP = Path(__file__).resolve().parents[2]


class Runner:
    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self.values = {"github.token": "the-token"}
        self.path = os.environ["PATH"]

    def expand(self, text: object) -> str:
        text = str(text).lower() if isinstance(text, bool) else str(text)
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: self.values[match[1]], text)

    def is_wanted(self, step: dict) -> bool:
        if "if" not in step:
            return True
        name, operator, value = step["if"].split()
        return (self.values[name] == value.strip("'")) == {"==": True, "!=": False}[operator]

    def use(self, step: dict) -> None:
        path, key = (self.expand(step["with"][name]) for name in ("path", "key"))
        if step["uses"] == "actions/cache/save@v4":
            shutil.copytree(path, self.cache / key, symlinks=True)
            return
        assert step["uses"] == "actions/cache/restore@v4"
        is_hit = (self.cache / key).exists()
        if is_hit:
            shutil.copytree(self.cache / key, path, symlinks=True)
        self.values[f"steps.{step['id']}.outputs.cache-hit"] = "true" if is_hit else ""

    def run(self, step: dict) -> int:
        assert "${{" not in step["run"], "an expression in a script would be run as code"
        with tempfile.NamedTemporaryFile("r") as outputs, tempfile.NamedTemporaryFile("r") as path:
            environment = {**os.environ, "PATH": self.path, "GITHUB_ACTION_PATH": str(TOP),
                           "GITHUB_OUTPUT": outputs.name, "GITHUB_PATH": path.name,
                           **{name: self.expand(v) for name, v in step.get("env", {}).items()}}
            status = subprocess.call([step["shell"], "-eo", "pipefail", "-c", step["run"]],
                                     cwd=self.expand(step.get("working-directory", ".")),
                                     env=environment)
            for name, value in (line.split("=", 1) for line in outputs.read().splitlines()):
                self.values[f"steps.{step['id']}.outputs.{name}"] = value
            self.path = ":".join([*path.read().splitlines(), self.path])
        return status


def main() -> int:
    runner = Runner(Path(sys.argv[1]))
    action = yaml.safe_load((TOP / "action.yml").read_text())
    workflow = yaml.safe_load((TOP / "examples/ci/github.yml").read_text())
    given = workflow["jobs"]["gate"]["steps"][-1]["with"]
    given.update(word.split("=", 1) for word in sys.argv[2:])
    assert given.keys() <= action["inputs"].keys()
    for name, facts in action["inputs"].items():
        value = given[name] if name in given else facts["default"]
        runner.values[f"inputs.{name}"] = runner.expand(value)
    for step in filter(runner.is_wanted, action["runs"]["steps"]):
        if "uses" in step:
            runner.use(step)
        elif status := runner.run(step):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
