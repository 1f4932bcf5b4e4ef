"""Runs the program as a user does. SUMAC_PROGRAM names it; the default is build/sumac."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Program:
    """Keyword arguments that are in capitals go into the environment, the others to subprocess.run."""

    path = os.environ.get("SUMAC_PROGRAM", str(ROOT / "build" / "sumac"))

    def run(self, *arguments, **options):
        variables = {name: str(options.pop(name)) for name in list(options) if name.isupper()}
        return subprocess.run(
            [self.path, *map(str, arguments)],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
            env={**os.environ, **variables},
            encoding="utf-8",
            errors="replace",
            timeout=300,
            check=False,
        )

    def text(self, *arguments, **options):
        """The output of a run that succeeds, and is silent on standard error."""
        run = self.run(*arguments, **options)
        assert (run.returncode, run.stderr) == (0, "")
        return run.stdout

    def json(self, *arguments, **options):
        return json.loads(self.text(*arguments, "--json", **options))

    def message(self, status, *arguments, **options):
        """The message of a run that ends with this status and prints no report."""
        run = self.run(*arguments, **options)
        assert (run.returncode, run.stdout) == (status, ""), run.stderr
        assert run.stderr.startswith("sumac: ")
        assert run.stderr.count("sumac: ") == 1
        return run.stderr

    def refusal(self, *arguments, **options):
        return self.message(1, *arguments, **options)

    def misuse(self, *arguments, **options):
        return self.message(2, *arguments, **options)


@pytest.fixture(scope="session")
def sumac():
    return Program()


@pytest.fixture(scope="session")
def root():
    """The source tree."""
    return ROOT
