"""Lists the declarations of the public headers, which keep to a few plain forms.

The record of the ABI, the Fortran module and Python's prototypes are made from the list.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Variable:
    """A parameter or a field. `extent` is such as "[3]"."""

    type: str
    name: str
    extent: str


@dataclass
class Function:
    result: str
    name: str
    parameters: list[Variable]


@dataclass
class Declarations:
    constants: dict[str, str] = field(default_factory=dict)
    enums: dict[str, dict[str, str]] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    handles: list[str] = field(default_factory=list)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    callbacks: list[Function] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


def is_sized(fields: list[Variable]) -> bool:
    """Such a struct may grow at its end."""
    return fields[0].name == "size"


def target(c_type: str) -> tuple[str, int]:
    """The type under all pointers, and their number."""
    return re.sub(r"\bconst\b|[* ]", "", c_type), c_type.count("*")


def extents(declared: Variable) -> list[str]:
    return re.findall(r"\w+", declared.extent)


def variable(text: str) -> Variable:
    found = re.fullmatch(r"([\w *]+?) ?\b(\w+)((?:\[\w+\])*)", text.strip())
    if not found:
        raise ValueError(f"a public header declares '{text.strip()}', which is not one type and one name")
    return Variable(*found.groups())


def function(head: str, parameters: str) -> Function:
    named = variable(head)
    listed = [] if parameters.strip() == "void" else parameters.split(",")
    return Function(named.type, named.name, [variable(text) for text in listed])


def add_header(text: str, found: Declarations) -> None:
    text = re.sub(r"/\*.*?\*/", " ", text, flags=re.DOTALL).replace("\\\n", " ")
    found.constants.update(re.findall(r"^#define (SUMAC_\w+) (\d+|INT32_MAX) *$", text, re.MULTILINE))
    code = " ".join(re.sub(r"^#.*", "", text, flags=re.MULTILINE).split())
    for body, name in re.findall(r"typedef enum \{(.*?)\} (\w+);", code):
        found.enums[name] = dict(re.findall(r"(\w+) = ([^,]+?) *(?:,|$)", body))
        if len(found.enums[name]) != len(re.findall(r"\bSUMAC_\w+", body)):
            raise ValueError(f"each constant of {name} must be given a number")
    found.aliases.update((name, meaning) for meaning, name in re.findall(r"typedef (\w+) (\w+);", code))
    found.handles += re.findall(r"typedef struct \w+ (\w+);", code)
    for tag, body, name in re.findall(r"(?:typedef struct|(struct \w+)) \{(.*?)\} ?(\w*);", code):
        found.structs[name or tag] = [variable(text) for text in body.split(";")[:-1]]
    found.callbacks += [function(*parts) for parts in re.findall(r"typedef ([\w *]+)\((.*?)\);", code)]
    found.functions += [function(*parts) for parts in re.findall(r"SUMAC_API (.*?)\((.*?)\);", code)]


def read(paths: Iterable[Path]) -> Declarations:
    found = Declarations()
    for path in paths:
        add_header(path.read_text(encoding="utf-8"), found)
    return found


def included_by(header: Path) -> list[Path]:
    """The headers that sumac.h names."""
    names = re.findall(r"#include <sumac/(\S+)>", header.read_text(encoding="utf-8"))
    return [header.parent / name for name in names]
