"""What the package takes from the public headers."""

import importlib

import pytest
from sumac import errors


@pytest.fixture
def tool(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "tools")
    return importlib.import_module


def test_the_generated_files_are_current(tool):
    for path, text in tool("python_module").generate().items():
        assert path.read_text(encoding="utf-8") == text, "run tools/python_module.py"


def test_each_status_has_its_exception(tool, root):
    statuses = tool("headers").read([root / "include/sumac/base.h"]).enums["sumac_status"]
    names = {status: kind.__name__.removeprefix("OutOf").upper() for status, kind in errors.BY_STATUS.items()}
    assert names == {int(n): word.split("_")[-1] + "ERROR" for word, n in statuses.items() if int(n)}
