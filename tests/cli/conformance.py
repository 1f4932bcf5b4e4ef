"""conformance.py PROGRAM BACKEND [LAUNCHER...]: in a full test, all reference cases of apply and solve."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

SKIPPED = 77


def main(program: str, backend: str, *launcher: str) -> int:
    checker = Path(__file__).resolve().parents[3] / "shared" / "conformance"
    if os.environ.get("SUMAC_TEST_FULL") != "1" or not checker.is_file():
        print(f"skipped: this needs SUMAC_TEST_FULL=1 and {checker}")
        return SKIPPED
    groups = ["apply", "hanging", "elasticity", "solve", "simplex", "mixed"]
    options = ["--sumac", shlex.join([*launcher, str(Path(program).resolve())]), "--", "--backend", backend]
    return subprocess.run([sys.executable, str(checker), *groups, *options], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
