#!/usr/bin/env python3
"""Write the Fortran module from the headers that sumac.h includes.

usage: fortran_module.py SUMAC_H TEMPLATE OUTPUT DEPFILE

The template says how C's types appear in Fortran.
"""

from __future__ import annotations

import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import headers
from headers import Declarations, Function, Variable, target

NUMBERS = {
    "double": "real(c_double)",
    "float": "real(c_float)",
    "size_t": "integer(c_size_t)",
    "int": "integer(c_int)",
    "unsigned": "integer(c_int)",
    **{f"{u}int{bits}_t": f"integer(c_int{bits}_t)" for u in ("", "u") for bits in (8, 16, 32, 64)},
}
POINTER, FUNCTION_POINTER = "type(c_ptr)", "type(c_funptr)"
ZEROS = {POINTER: "c_null_ptr", FUNCTION_POINTER: "c_null_funptr"}

# A result is an array if its name is a plural. These are single numbers all the same.
COUNTS = {"components"}
# Fortran cannot name a GPU's memory other than by its address.
DEVICE_MEMORY = {("sumac_vector_check_async", "answer")}


@dataclass
class Argument:
    """How a parameter is declared for callers and for C, and what the one passes to the other."""

    outer: str
    inner: str
    passed: str
    local: str = ""
    before: str = ""


def number(name: str, api: Declarations) -> str | None:
    return NUMBERS.get("int" if name in api.enums else api.aliases.get(name, name))


def plain(c_type: str, api: Declarations) -> str:
    """The Fortran type with the same bits."""
    name, pointers = target(c_type)
    if pointers:
        return FUNCTION_POINTER if any(name == each.name for each in api.callbacks) else POINTER
    kind = f"type({name})" if name in api.structs else number(name, api)
    if not kind:
        raise ValueError(f"a public header uses {c_type}, for which {__file__} has no Fortran type")
    return kind


def component(field: Variable, api: Declarations) -> str:
    name, pointers = target(field.type)
    extents = ", ".join(reversed(headers.extents(field)))
    declared = field.name + (f"({extents})" if extents else "")
    if (pointers == 1 and name in api.handles) or (not pointers and name in api.structs):
        return f"type({name}) :: {declared} = {name}()"
    kind = plain(field.type, api)
    return f"{kind} :: {declared} = {ZEROS.get(kind, '0')}"


def derived_type(name: str, components: list[str], access: str = "") -> list[str]:
    return [f"type, bind(c){access} :: {name}", *indent(components), "end type"]


def struct(name: str, api: Declarations) -> list[str]:
    components = [component(field, api) for field in api.structs[name]]
    if not headers.is_sized(api.structs[name]):
        return derived_type(name, components)
    # A type cannot ask for its own size, so it asks a twin.
    size = f"integer(c_size_t) :: size = storage_size({name}_twin()) / 8"
    return derived_type(f"{name}_twin", components, ", private") + derived_type(name, [size, *components[1:]])


def by_reference(parameter: Variable, kind: str, is_array: bool) -> Argument:
    intent = "in" if parameter.type.startswith("const") else "inout"
    declared = f"{kind}, intent({intent}), optional :: {parameter.name}{'(*)' if is_array else ''}"
    return Argument(declared, declared, parameter.name)


def handle(function: Function, parameter: Variable) -> Argument:
    (kind, pointers), name = target(parameter.type), parameter.name
    value = f"{POINTER}, value :: {name}"
    if "*const" in parameter.type:
        declared = f"type({kind}), intent(in) :: {name}(*)"
        return Argument(declared, declared, name)
    if pointers == 2:
        return Argument(f"type({kind}), intent(out) :: {name}", f"{POINTER} :: {name}", f"{name}%ptr")
    if function.name.endswith("_destroy"):
        return Argument(f"type({kind}), intent(inout) :: {name}", value, f"{name}%ptr")
    if parameter is function.parameters[0]:
        return Argument(f"type({kind}), intent(in) :: {name}", value, f"{name}%ptr")
    return Argument(
        f"type({kind}), intent(in), optional :: {name}",
        value,
        f"{name}_c%ptr",
        local=f"type({kind}) :: {name}_c",
        before=f"if (present({name})) {name}_c = {name}",
    )


def argument(function: Function, parameter: Variable, api: Declarations) -> Argument:
    (kind, pointers), name = target(parameter.type), parameter.name
    numeric = number(kind, api)
    if kind in api.handles:
        return handle(function, parameter)
    if parameter.type == "const char *":
        return Argument(
            f"character(*), intent(in), optional :: {name}",
            f"character(kind=c_char), intent(in), optional :: {name}(*)",
            f"{name}_c",
            local=f"character(kind=c_char), allocatable :: {name}_c(:)",
            before=f"if (present({name})) call terminate({name}, {name}_c)",
        )
    if pointers == 2:
        declared = f"{POINTER}, intent(out), optional :: {name}"
        return Argument(declared, declared, name)
    if pointers and kind in api.structs:
        is_counted = any(other.name == f"n_{name}" for other in function.parameters)
        return by_reference(parameter, f"type({kind})", is_counted or not headers.is_sized(api.structs[kind]))
    if (pointers or parameter.extent) and numeric and (function.name, name) not in DEVICE_MEMORY:
        is_plural = name.endswith("s") and name not in COUNTS
        return by_reference(
            parameter, numeric, is_plural or "const" in parameter.type or bool(parameter.extent)
        )
    declared = f"{plain(parameter.type, api)}, value :: {name}"
    return Argument(declared, declared, name)


def indent(lines: list[str]) -> list[str]:
    return ["  " + line if line else "" for line in lines]


def procedure(function: Function, name: str, body: list[str], binding: str = "") -> list[str]:
    names = ", ".join(parameter.name for parameter in function.parameters)
    kind, result = ("subroutine", "") if function.result == "void" else ("function", " result(returned)")
    return [f"{kind} {name}({names}){result}{binding}", *indent(body), f"end {kind}"]


def interface(
    function: Function, name: str, declared: list[str], binding: str, api: Declarations
) -> list[str]:
    result = [] if function.result == "void" else [f"{plain(function.result, api)} :: returned"]
    return indent(procedure(function, name, ["import", *declared, *result], binding))


def callback(function: Function, api: Declarations) -> list[str]:
    """C calls it, so handles come as bare pointers and no argument is absent."""
    declared = [
        f"{POINTER}, value :: {parameter.name}"
        if target(parameter.type)[0] in api.handles
        else argument(function, parameter, api).inner.replace(", optional", "")
        for parameter in function.parameters
    ]
    return [
        "abstract interface",
        *interface(function, function.name, declared, " bind(c)", api),
        "end interface",
    ]


def wrapper(function: Function, api: Declarations) -> list[str]:
    arguments = [argument(function, parameter, api) for parameter in function.parameters]
    call = f"in_c({', '.join(each.passed for each in arguments)})"
    kind = target(function.result)[0]
    if function.result == "void":
        result, steps = "", [f"call {call}"]
    elif kind == "char":
        result, steps = "character(:), allocatable :: returned", [f"returned = sumac_string({call})"]
    elif kind in api.handles:
        result, steps = f"type({kind}) :: returned", [f"returned%ptr = {call}"]
    else:
        result, steps = f"{plain(function.result, api)} :: returned", [f"returned = {call}"]
    if function.name.endswith("_destroy"):
        steps.append(f"{arguments[0].passed} = c_null_ptr")
    binding = f' bind(c, name="{function.name}")'
    body = [each.outer for each in arguments] + [result] + [each.local for each in arguments]
    body += ["interface", *interface(function, "in_c", [each.inner for each in arguments], binding, api)]
    body += ["end interface", *(each.before for each in arguments), *steps]
    return procedure(function, function.name, [line for line in body if line])


def declarations(api: Declarations) -> list[list[str]]:
    blocks = [
        [
            f"integer(c_int), parameter :: {name} = {value.replace('INT32_MAX', 'huge(0_c_int32_t)')}"
            for name, value in constants.items()
        ]
        for constants in [api.constants, *api.enums.values()]
    ]
    blocks += [derived_type(name, [f"{POINTER} :: ptr = c_null_ptr"]) for name in api.handles]
    return blocks + [struct(name, api) for name in api.structs] + [callback(f, api) for f in api.callbacks]


def text(blocks: list[list[str]]) -> str:
    """A line of Fortran has at most 132 characters."""
    lines = [line for block in blocks for line in [*indent(block), ""]]
    return "\n".join(" &\n".join(textwrap.wrap(line, 120, subsequent_indent=" " * 10)) for line in lines)


def main(sumac_h: str, template: str, output: str, depfile: str) -> None:
    paths = headers.included_by(Path(sumac_h))
    api = headers.read(paths)
    module = Path(template).read_text(encoding="utf-8")
    module = module.replace("@declarations@", text(declarations(api)))
    module = module.replace("@procedures@", text([wrapper(function, api) for function in api.functions]))
    Path(output).write_text(module, encoding="utf-8")
    escaped = [str(path).replace(" ", "\\ ") for path in [output, *paths]]
    Path(depfile).write_text(f"{escaped[0]}: {' '.join(escaped[1:])}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
