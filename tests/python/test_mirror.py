"""The package's copy of the API against the headers."""

import ctypes
import re
import subprocess

import pytest
from sumac import _prototypes, _types, errors

SCALARS = {
    "void": None,
    "int": ctypes.c_int,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "sumac_index": ctypes.c_int32,
    **{
        f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
    # Enums that Python passes as numbers.
    **dict.fromkeys(("sumac_status", "sumac_stop_reason", "sumac_cell_type"), ctypes.c_int),
}
DECLARATION = re.compile(r"(\w+)\s*([\s*]*)(\w*)(?:\[(\d+)\])?")


def mirrored(family):
    found = {
        name: kind for name, kind in vars(_types).items() if isinstance(kind, type) and kind is not family
    }
    return {name: kind for name, kind in found.items() if issubclass(kind, family)}


@pytest.fixture(scope="module")
def header(root):
    """Without comments, macros and qualifiers."""
    command = ["cc", "-E", "-P", "-Dconst=", f"-I{root}/include", f"{root}/include/sumac/sumac.h"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def parse(declaration):
    """The name that is declared, and its type for ctypes."""
    base, stars, name, length = DECLARATION.fullmatch(declaration.strip()).groups()
    depth = stars.count("*")
    kind = SCALARS[base] if base in SCALARS else getattr(_types, base.removeprefix("sumac_"), None)
    if kind is None and depth:
        kind, depth = (ctypes.c_char_p if base == "char" else ctypes.c_void_p), depth - 1
    elif kind is None:
        assert base == "void"
    elif issubclass(kind, _types.Pointer | ctypes._CFuncPtr):
        depth -= 1
    for _ in range(depth):
        kind = ctypes.POINTER(kind)
    return name, kind * int(length) if length else kind


def body(header, keyword, name):
    return re.search(rf"typedef {keyword} {{([^}}]*)}} sumac_{name};", header)[1]


def test_functions_have_their_prototypes(header):
    for name, arguments in _prototypes.ARGUMENTS.items():
        result, listed = re.search(rf"\)\)\)\s*([\w\s*]+?)\bsumac_{name}\(([^)]*)\);", header).groups()
        assert parse(result)[1] is _prototypes.RESULTS.get(name, ctypes.c_int), name
        assert tuple(parse(each)[1] for each in listed.split(",") if each != "void") == arguments, name


def test_callbacks_have_their_prototypes(header):
    for name in ("monitor", "apply_function"):
        result, listed = re.search(rf"typedef (\w+) sumac_{name}\(([^)]*)\);", header).groups()
        kinds = [parse(each)[1] for each in (result, *listed.split(","))]
        assert ctypes.CFUNCTYPE(*kinds) is getattr(_types, name)


def test_structs_have_their_fields(header):
    structs = mirrored(ctypes.Structure)
    assert len(structs) > 20
    for name, kind in structs.items():
        fields = [parse(each) for each in body(header, "struct", name).split(";")[:-1]]
        # A struct that starts with its size may have grown.
        assert kind._fields_ == fields[: len(kind._fields_) if fields[0][0] == "size" else None], name


def values_of(header, name):
    return {
        int(value): word for word, value in re.findall(r"SUMAC_(\w+) = (\d+)", body(header, "enum", name))
    }


def test_names_stand_for_their_enum_values(header):
    for name, kind in mirrored(_types.Choice).items():
        values = values_of(header, name)
        assert len(values) == len(kind.names), name
        for value, word in enumerate(kind.names):
            assert word.upper().replace("NONE", "NO") in values[value].split("_"), name
    assert values_of(header, "cell_type") == {1: "QUADRILATERAL", 2: "HEXAHEDRON"}


def test_each_status_has_its_exception(header):
    names = {status: kind.__name__.removeprefix("OutOf").upper() for status, kind in errors.BY_STATUS.items()}
    wanted = values_of(header, "status").items()
    assert names == {status: word.removeprefix("ERROR_") + "ERROR" for status, word in wanted if status}
