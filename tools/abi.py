#!/usr/bin/env python3
"""Check the public headers against the record of the ABI, or add to the record what is new in them.

The record is C: each line is an assertion for the compiler. An update checks first, so the only way to drop a
promise is to delete its line.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import headers

ROOT = Path(__file__).resolve().parents[1]
HEADERS = ["sumac.h", "mask.h", "kokkos.h", "compiled/physics.h"]
MASKS = [f"SUMAC_MASK_{part}({axis})" for part in ("UPPER", "FACE", "EDGE") for axis in range(3)]
TITLE = "# The ABI of libsumac.so.0 on 64-bit Linux. tools/abi.py checks and updates it; see docs/install.md."

PRELUDE = "".join(f"#include <sumac/{name}>\n" for name in HEADERS) + (
    """
#define SAME(a, ...) __builtin_types_compatible_p(a, __VA_ARGS__)
#define VALUE(name, value) _Static_assert((name) == (value), #name " has another value");
#define TYPE(name, ...) _Static_assert(SAME(name, __VA_ARGS__), #name " is another type");
#define SIZE(name, bytes) _Static_assert(sizeof(name) == (bytes), #name " has another size");
#define FIELD(name, field, offset, type) \\
    _Static_assert(offsetof(name, field) == (offset), #name "." #field " has moved"); \\
    _Static_assert(SAME(__typeof__(((name *)0)->field), type), #name "." #field " has another type");
#define FUNCTION(name, ...) _Static_assert(SAME(__typeof__(name), __VA_ARGS__), #name " has another type");
"""
)


def compile_c(include: Path, code: str, *arguments: str) -> None:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    command = [*compiler, "-std=c11", f"-I{include}", *arguments, "-x", "c", "-"]
    if subprocess.run(command, input=PRELUDE + code, text=True, check=False).returncode:
        sys.exit("abi: the headers do not keep the recorded ABI")


def check(include: Path, record: Path) -> None:
    lines = ["" if line.startswith("#") else line for line in record.read_text(encoding="utf-8").splitlines()]
    compile_c(include, "\n".join([f'#line 1 "{record.name}"', *lines, ""]), "-fsyntax-only")


def signature(function: headers.Function) -> str:
    parameters = ", ".join(parameter.type + parameter.extent for parameter in function.parameters)
    return f"{function.result} ({parameters or 'void'})"


def entries(found: headers.Declarations) -> list[tuple[str, str]]:
    """Each line of the record, and the C expression whose value takes the place of its %lld."""
    lines = [(f"VALUE({name}, %lld)", name) for name in [*found.constants, *MASKS]]
    lines += [(f"TYPE({name}, {meaning})", "") for name, meaning in found.aliases.items()]
    lines += [(f"TYPE({name}, struct {name})", "") for name in found.handles]
    lines += [(f"TYPE({callback.name}, {signature(callback)})", "") for callback in found.callbacks]
    for name, constants in found.enums.items():
        lines += [("", ""), (f"SIZE({name}, %lld)", f"sizeof({name})")]
        lines += [(f"VALUE({constant}, %lld)", constant) for constant in constants]
    for name, fields in found.structs.items():
        lines.append(("", ""))
        if not headers.is_sized(fields):
            lines.append((f"SIZE({name}, %lld)", f"sizeof({name})"))
        lines += [
            (f"FIELD({name}, {each.name}, %lld, {each.type}{each.extent})", f"offsetof({name}, {each.name})")
            for each in fields
        ]
    functions = sorted(f"FUNCTION({each.name}, {signature(each)})" for each in found.functions)
    return lines + [(line, "") for line in ["", *functions]]


def update(include: Path, record: Path) -> None:
    top, *others = (include / "sumac" / name for name in HEADERS)
    found = headers.read([*headers.included_by(top), *others])
    prints = "".join(
        f'printf("{line}\\n", (long long){value});\n' if value else f'puts("{line}");\n'
        for line, value in [(TITLE, ""), ("", ""), *entries(found)]
    )
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/record"
        compile_c(include, f"int main(void)\n{{\n{prints}}}\n", "-o", program)
        record.write_bytes(subprocess.check_output([program]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("--include", type=Path, default=ROOT / "include", help="the folder that holds sumac/")
    parser.add_argument("--record", type=Path, default=ROOT / "packaging" / "abi.txt")
    arguments = parser.parse_args()
    check(arguments.include, arguments.record)
    if arguments.action == "update":
        update(arguments.include, arguments.record)


if __name__ == "__main__":
    main()
