#!/usr/bin/env python3
"""Prints the API reference as Markdown, from the comments of the public headers.

A comment describes the declarations below it, up to a blank line or the next comment at the margin.
"""

import re
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[1] / "include" / "sumac"

FUNCTION_BODY = re.compile(r"\n\{\n.*?\n\}$", re.M | re.S)
PLUMBING = re.compile(
    r"^(#(include|if|else|elif|endif).*|#define SUMAC_(\w+_H|\w+_HPP|API .*|INLINE .*|\w+_C\b.*)"
    r"|SUMAC_(BEGIN|END)_C|namespace .*\n\{|\} // namespace.*)\n",
    re.M,
)
# Within braces a blank line is followed by an indented one, and ends nothing.
ENTRY_BREAK = re.compile(r"\n\n+(?=\S)|\n(?=/\*\*)")
ENTRY = re.compile(r"(?:/\*\*(?: @file)?(.*?)\*/)?(.*)", re.S)
DECLARED_NAME = re.compile(
    r"^(?:(?:#define|using) (\w+)|\} (\w+);|typedef [^(\n]*\b(\w+);|\w[^(\n]*\b(\w+)\()", re.M
)


def entries(header: Path) -> list[tuple[str, str]]:
    """Each comment as prose, with its declarations. The first is that of the file."""
    text = FUNCTION_BODY.sub(";", PLUMBING.sub("", header.read_text()))
    text = text.replace(" */\n", " */\n\n", 1)
    found = []
    for entry in ENTRY_BREAK.split(text.strip()):
        comment, code = ENTRY.findall(entry)[0]
        prose = re.sub(r"^ \* ?", "", comment, flags=re.M).strip()
        found.append((prose, re.sub(r"SUMAC_(API|INLINE) ", "", code).strip()))
    return found


def describe(header: Path) -> str:
    (summary, _), *declarations = entries(header)
    parts = [f"## sumac/{header.name}", summary]
    for prose, code in declarations:
        names = dict.fromkeys("".join(groups) for groups in DECLARED_NAME.findall(code))
        parts += ["### " + ", ".join(f"`{name}`" for name in names), f"```c\n{code}\n```", prose]
    return "\n\n".join(filter(None, parts))


def main() -> None:
    headers = sorted(HEADERS.glob("*.h*"), key=lambda header: (header.name != "base.h", header.name))
    contents = ", ".join(f"[{header.name}](#sumac{header.name.replace('.', '')})" for header in headers)
    print("# API reference", contents, *map(describe, headers), sep="\n\n")


if __name__ == "__main__":
    main()
