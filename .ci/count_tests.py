#!/usr/bin/env python3
"""Print how many test cases passed, failed and were skipped in a run of `meson test`.

usage: count_tests.py BUILD/meson-logs/testlog.json

Meson counts programs. This counts the cases inside them, from what cmocka and pytest print. Any other program
is one case.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

CMOCKA_CASE = re.compile(r"^\[ RUN +\] (.+)$", re.MULTILINE)
CMOCKA_VERDICT = re.compile(r"^\[ +(OK|SKIPPED) +\] (.+)$", re.MULTILINE)
PYTEST_SUMMARY = re.compile(r"^=* ?(\d+ \w+(?:, \d+ \w+)*) in [\d.]+s", re.MULTILINE)


def cmocka_cases(output: str) -> Counter[str]:
    """A case that starts and has no good verdict has failed, or crashed."""
    started = Counter(CMOCKA_CASE.findall(output))
    verdicts = CMOCKA_VERDICT.findall(output)
    passed = Counter(name for verdict, name in verdicts if verdict == "OK") & started
    skipped = Counter(name for verdict, name in verdicts if verdict == "SKIPPED") & (started - passed)
    return Counter(
        passed=passed.total(), skipped=skipped.total(), failed=(started - passed - skipped).total()
    )


def pytest_cases(output: str) -> Counter[str]:
    cases: Counter[str] = Counter()
    for summary in PYTEST_SUMMARY.findall(output)[-1:]:
        for number, word in re.findall(r"(\d+) (passed|failed|skipped|error)", summary):
            cases["failed" if word == "error" else word] += int(number)
    return cases


def program_cases(result: str, output: str) -> Counter[str]:
    verdict = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}.get(result, "failed")
    cases = cmocka_cases(output) + pytest_cases(output)
    # A program that finds no GPU leaves in the middle of a case.
    if verdict == "skipped":
        cases["skipped"] += cases.pop("failed", 0)
    # A leak, for one, fails a program after all its cases have passed.
    if not cases.total() or (verdict == "failed" and not cases["failed"]):
        cases[verdict] += 1
    return cases


def main(log: Path) -> None:
    total: Counter[str] = Counter()
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    for program in map(json.loads, lines):
        total += program_cases(program["result"], program["stdout"])
    print(total["passed"], total["failed"], total["skipped"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
