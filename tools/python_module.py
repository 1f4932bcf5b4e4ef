#!/usr/bin/env python3
"""Write python/sumac/_types.py and _prototypes.py from the headers that sumac.h includes.

Run it after a change to a public header. Both files are kept in the repository, so that the package and mypy
work from a checkout; a test checks that they are current.
"""

from __future__ import annotations

import re
import textwrap
from pathlib import Path

import headers
from headers import Declarations, Function, target

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "tools/python_module.py writes this file from the public headers."

NUMBERS = {
    **{name: f"c_{name}" for name in ("double", "float", "size_t", "int")},
    **{f"{u}int{bits}_t": f"c_{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
    "unsigned": "c_uint",
    "void": "None",
}
OPAQUE_POINTERS = {"char": "c_char_p", "void": "c_void_p", "FILE": "c_void_p"}
# Python sees these enums as numbers, and all others as names.
NUMBERED = {"sumac_status", "sumac_stop_reason", "sumac_cell_type", "sumac_update"}


def short(name: str) -> str:
    return name.removeprefix("sumac_")


def ctype(declared: str, api: Declarations, module: str = "") -> str:
    """The expression for a C type. `module` goes before the names that _types.py defines."""
    name, pointers = target(declared)
    if pointers and name in OPAQUE_POINTERS:
        kind, pointers = OPAQUE_POINTERS[name], pointers - 1
    elif name in api.handles or any(name == each.name for each in api.callbacks):
        kind, pointers = module + short(name), pointers - 1
    elif name in api.structs or name in api.enums.keys() - NUMBERED:
        kind = module + short(name)
    else:
        kind = NUMBERS["int" if name in NUMBERED else api.aliases.get(name, name)]
    return "POINTER(" * pointers + kind + ")" * pointers


def signature(function: Function, api: Declarations, module: str = "") -> list[str]:
    """The type of the result, then those of the parameters."""
    parameters = [each.type + "*" * bool(each.extent) for each in function.parameters]
    return [ctype(each, api, module) for each in (function.result, *parameters)]


def choices(enum: str, constants: dict[str, str]) -> str:
    """A choice is named by its constant, without the words that all constants share or that the enum has."""
    words = [constant.lower().split("_") for constant in constants]
    shared = set(enum.split("_")) | (set(words[0]).intersection(*words) if len(words) > 1 else set())
    names = ["_".join(word for word in each if word not in shared) for each in words]
    pairs = zip(names, constants.values(), strict=True)
    return ", ".join(f'"{"none" if name == "no" else name}": {value}' for name, value in pairs)


def struct(name: str, api: Declarations) -> str:
    fields = [
        f"{field.name}={ctype(field.type, api)}" + "".join(f"*{n}" for n in headers.extents(field)[::-1])
        for field in api.structs[name]
    ]
    return f'{short(name)} = struct("{short(name)}", {", ".join(fields)})'


def in_order_of_use(api: Declarations) -> list[str]:
    """The structs, each after those that its fields name."""
    order: dict[str, None] = {}

    def visit(name: str) -> None:
        for field in api.structs[name]:
            if (used := target(field.type)[0]) in api.structs:
                visit(used)
        order[name] = None

    for name in api.structs:
        visit(name)
    return list(order)


def module(summary: str, imports: list[str], body: list[str]) -> str:
    used = sorted(set(re.findall(r"\b(?:c_\w+|POINTER|CFUNCTYPE)\b", "\n".join(body))))
    lines = [f'"""{summary}', "", NOTICE, '"""', "", "# ruff: noqa: I001", "# fmt: off"]
    lines += [f"from ctypes import ({', '.join(used)})", *imports, "", *body]
    return "".join(textwrap.fill(line, 110, subsequent_indent=" " * 8) + "\n" for line in lines)


def types(api: Declarations) -> str:
    body = [f'{short(name)} = handle("{short(name)}")' for name in api.handles] + [""]
    body += [
        f'{short(name)} = enum("{short(name)}", {{{choices(name, constants)}}})'
        for name, constants in api.enums.items()
        if name not in NUMBERED
    ]
    body += ["", *(f"{short(f.name)} = CFUNCTYPE({', '.join(signature(f, api))})" for f in api.callbacks)]
    body += ["", *(struct(name, api) for name in in_order_of_use(api))]
    imports = ["from ._declare import Pointer as Pointer, enum, handle, struct"]
    return module(
        "The handles, enums, callbacks and structs of the C API, without their prefix.", imports, body
    )


def prototypes(api: Declarations) -> str:
    built_in = [f'"{short(f.name)}"' for f in api.functions if target(f.result)[0] == "sumac_physics"]
    body = [
        f"BUILT_IN = ({', '.join(built_in)})",
        "",
        "# The type of the result, then those of the arguments.",
    ]
    body += ["PROTOTYPES: dict[str, list[Any]] = {"]
    body += [f'    "{short(f.name)}": [{", ".join(signature(f, api, "c."))}],' for f in api.functions]
    imports = ["from typing import Any", "from . import _types as c"]
    return module("The functions of the C API, without their prefix.", imports, [*body, "}"])


def generate() -> dict[Path, str]:
    api = headers.read(headers.included_by(ROOT / "include/sumac/sumac.h"))
    return {
        ROOT / "python/sumac/_types.py": types(api),
        ROOT / "python/sumac/_prototypes.py": prototypes(api),
    }


if __name__ == "__main__":
    for path, text in generate().items():
        path.write_text(text, encoding="utf-8")
