"""The table of calls (trial.h) has every public function, and marks every argument that can be wrong."""

import re

import pytest
from sources import ROOT, code_of

HEADERS = "".join(code_of(path) for path in sorted((ROOT / "include/sumac").glob("*.h")))
TABLE = "".join(code_of(path) for path in sorted((ROOT / "tests/guards").glob("calls_*.c")))
for name, body in re.findall(r"^#define (\w+) +((?:.*\\\n)*.*)", TABLE, re.MULTILINE):
    TABLE = re.sub(rf"\b{name}\b", body.replace("\\\n", " "), TABLE)

ENUMS = set(re.findall(r"typedef enum \{[^}]*\} (\w+);", HEADERS))
SIZED = {name: fields for fields, name in re.findall(r"struct \{\s*size_t size;([^}]*)\} (\w+);", HEADERS)}
FUNCTIONS = {
    name: (result.strip(), [] if parameters == "void" else [text.strip() for text in parameters.split(",")])
    for result, name, parameters in re.findall(
        r"^SUMAC_API ([\w\s*]+?)(\w+)\(([^)]*)\);", HEADERS, re.MULTILINE
    )
}


def split_arguments(text):
    """Up to the bracket that closes the list."""
    arguments, depth = [""], 0
    for letter in text:
        depth += (letter in "({[") - (letter in ")}]")
        if depth < 0:
            return arguments
        if letter == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += letter
    raise ValueError("the list does not end")


def entries_of(name):
    return [split_arguments(TABLE[match.end() :]) for match in re.finditer(rf"CALL\(\s*{name},", TABLE)]


def type_of(declaration):
    return declaration.removeprefix("const ").split()[0]


def marks_for(parameter):
    kind = type_of(parameter)
    if kind in SIZED:
        yield rf"(OPTIONS|INFO)\(\s*{kind}\b"
    if "*" in parameter:
        yield r"^\s*(NEED|MAY|OUT|MAY_OUT|VECTOR)\("
    elif kind in ENUMS:
        yield r"\bENUM\("
    elif kind in ("int", "int64_t") and parameter != "int handle":
        yield r"\b(LENGTH|WRONG)\("


def test_every_declaration_is_understood():
    assert len(FUNCTIONS) == len(re.findall(r"(?<!#define )SUMAC_API", HEADERS)) > 100
    assert len(SIZED) == HEADERS.count("size_t size;") > 20


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if FUNCTIONS[name][1]])
def test_function_is_covered(name):
    result, parameters = FUNCTIONS[name]
    if result != "sumac_status":
        # Each trial passes NULL to all that destroy.
        where = "objects.c" if name.endswith("_destroy") else "test_arguments.c"
        assert f"{name}(" in code_of(ROOT / "tests/guards" / where)
        return
    entries = entries_of(name)
    assert entries, f"add a CALL of {name} to tests/guards/calls_*.c"
    for place, parameter in enumerate(parameters):
        for mark in marks_for(parameter):
            assert any(re.search(mark, entry[place]) for entry in entries), f"{parameter} lacks {mark}"


@pytest.mark.parametrize("name", [name for name in SIZED if re.search(rf"OPTIONS\(\s*{name}\b", TABLE)])
def test_options_have_their_enums_marked_and_can_grow(name):
    fields = [field.strip() for field in SIZED[name].split(";")[:-1]]
    uses = "".join("".join(split_arguments(rest)) for rest in re.split(rf"OPTIONS\(\s*{name}\b", TABLE)[1:])
    for field in fields:
        if type_of(field) in ENUMS:
            assert re.search(rf"\.{field.split()[-1]} =\s*(ENUM|WRONG_AS)\(", uses), f"{field} is never wrong"

    # A later field would land in padding at the end, which an older program does not set.
    narrow = [
        "*" not in field and type_of(field) in {"int", "unsigned", "int32_t", *ENUMS} for field in fields
    ]
    assert [*reversed(narrow), False].index(False) % 2 == 0, f"{name} ends in padding"
