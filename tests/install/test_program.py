"""The installed program, in a prefix that has moved."""

import json


def test_the_program_solves_with_the_installed_library(installed):
    assert str(installed.prefix) in installed.run("ldd", installed.prefix / "bin/sumac")
    assert json.loads(installed.run("sumac", "info", "box:2,3", "--json"))["cells"] == 6
