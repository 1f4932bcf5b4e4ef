"""The Fortran module against the C headers, and programs that use it."""

import re
import shutil
import sys

import pytest
from hosts import HERE, ROOT, build_with_cmake, of_build, tool

sys.path.append(str(ROOT / "tools"))
import headers

STRICT = ["-std=f2018", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fcheck=all"]


@pytest.fixture(scope="module")
def api():
    return headers.read(headers.included_by(ROOT / "include/sumac/sumac.h"))


@pytest.fixture(scope="module")
def source(installed):
    return installed.run("pkg-config", "--variable=fortran_module", "sumac").strip()


@pytest.fixture(scope="module")
def folder(installed, source, tmp_path_factory):
    """Holds sumac.mod and sumac.o."""
    made = tmp_path_factory.mktemp("fortran")
    installed.run(tool("gfortran"), *STRICT, "-c", source, cwd=made)
    return made


def facts(api):
    """Expressions in C and in Fortran that must agree. In Fortran each struct has a variable v_NAME."""
    for name in [*api.constants, *(name for constants in api.enums.values() for name in constants)]:
        yield name, name
    for name in [f"SUMAC_MASK_{part}({axis})" for part in ("UPPER", "FACE", "EDGE") for axis in range(3)]:
        yield name, name
    for name, fields in api.structs.items():
        yield f"sizeof({name})", f"c_sizeof(v_{name})"
        if headers.is_sized(fields):
            yield f"sizeof({name})", f"v_{name}%size"
        for field in fields:
            ours, theirs = f"(({name} *)0)->{field.name}", f"v_{name}%{field.name}"
            yield f"offsetof({name}, {field.name})", f"loc({theirs}) - loc(v_{name})"
            yield f"sizeof({ours})", f"sizeof({theirs})"


def test_constants_and_layouts_are_those_of_c(installed, api, folder):
    in_c, in_fortran = zip(*facts(api), strict=True)
    prints = [f'printf("%lld\\n", (long long)({fact}));' for fact in in_c]
    (folder / "facts.c").write_text("\n".join(["#include <sumac/sumac.h>", "int main(void) {", *prints, "}"]))
    variables = [f"type({name}) :: v_{name}" for name in api.structs]
    prints = [f"print '(i0)', {fact}" for fact in in_fortran]
    (folder / "facts.f90").write_text("\n".join(["use sumac", "implicit none", *variables, *prints, "end"]))
    flags = installed.flags("sumac")
    installed.run("cc", "facts.c", *flags, "-o", "in_c", cwd=folder)
    installed.run("gfortran", "facts.f90", "sumac.o", *flags, "-o", "in_fortran", cwd=folder)
    expected, found = (installed.run(folder / name).split() for name in ("in_c", "in_fortran"))
    assert list(zip(in_fortran, found, strict=True)) == list(zip(in_fortran, expected, strict=True))


def test_functions_have_the_types_that_they_have_in_c(installed, api, source, tmp_path):
    """GCC's link-time optimizer compares the declarations of the two languages."""
    names = ", ".join(f"(void (*)(void)){function.name}" for function in api.functions)
    signed = "#include <stdint.h>\n#define uint16_t int16_t\n"  # Fortran has no unsigned numbers.
    (tmp_path / "all.c").write_text(f"{signed}#include <sumac/sumac.h>\nvoid (*all[])(void) = {{{names}}};\n")
    link = [
        tool("gfortran"),
        "-flto",
        "-r",
        "-Werror=lto-type-mismatch",
        f"-I{installed.prefix}/include",
        "all.c",
    ]
    installed.run(*link, source, cwd=tmp_path)

    right = (installed.prefix / "include/sumac/sumac.f90").read_text()
    (tmp_path / "wrong.f90").write_text(
        right.replace("(c_int), value :: times", "(c_int64_t), value :: times")
    )
    with pytest.raises(AssertionError, match=r"sumac_mesh_refine. was previously declared"):
        installed.run(*link, "wrong.f90", cwd=tmp_path)


def test_the_client_agrees_with_its_own_matrix(installed, tmp_path):
    tool("gfortran")
    client = shutil.copytree(ROOT / "examples/clients/fortran", tmp_path / "client")
    build_with_cmake(installed, client, f"-DCMAKE_Fortran_FLAGS={' '.join(STRICT)}")
    output = installed.run(client / "build/client", cwd=tmp_path)
    assert re.findall(r"the (\w+) differs", output) == ["apply", "matrix", "solution"]
    assert (tmp_path / "ring.vtkhdf").exists()


def test_strings_handles_and_absent_arguments(installed, folder):
    flags = installed.flags("sumac")
    installed.run("gfortran", *STRICT, HERE / "calls.f90", "sumac.o", *flags, "-o", "calls", cwd=folder)
    assert (
        installed.run(folder / "calls").strip()
        == installed.run("pkg-config", "--modversion", "sumac").strip()
    )


def test_a_fortran_communicator_spans_the_ranks(installed, folder):
    mpirun, flags = of_build("TEST_MPIRUN"), installed.flags("sumac")
    installed.run(tool("mpifort"), HERE / "ranks.f90", "sumac.o", *flags, "-o", "ranks", cwd=folder)
    assert installed.run(mpirun, "-n", 2, folder / "ranks").split() == ["2", "12", "2", "12"]
