#!/usr/bin/env python3
"""Write a C file that holds source files as text, for compilation at run time.

usage: embed.py SYMBOL OUTPUT ROOT FILE...

SYMBOL becomes a list of `source_file` that ends in a NULL name. A file's name is its path below ROOT/src or
ROOT/include, which is how other files include it.
"""

import sys
from pathlib import Path

BYTES_PER_LINE = 24


def initializer(data: bytes) -> str:
    lines = (data[at : at + BYTES_PER_LINE] for at in range(0, len(data), BYTES_PER_LINE))
    return "\n".join("".join(f"{byte}," for byte in line) for line in lines)


def main(symbol: str, output: str, root: str, *files: str) -> None:
    arrays = []
    entries = []
    for number, file in enumerate(files):
        path = Path(file).resolve()
        name = "/".join(path.relative_to(Path(root).resolve()).parts[1:])
        arrays.append(
            f"static const unsigned char text{number}[] = {{\n{initializer(path.read_bytes())}0}};\n"
        )
        entries.append(f'    {{"{name}", (const char *)text{number}}},\n')
    table = f"const source_file {symbol}[] = {{\n{''.join(entries)}    {{0, 0}}}};\n"
    Path(output).write_text('#include "device/cuda/launch.h"\n' + "".join(arrays) + table, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
