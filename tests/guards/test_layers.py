"""Who may use whom in src/, as docs/architecture.md has it."""

import re

from sources import ROOT, code_of


def read_table():
    """The page's table is the only one, so the two cannot drift apart."""
    section = (ROOT / "docs/architecture.md").read_text().split("## Folders")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \|.*\|([^|]*)\|$", section, re.MULTILINE)
    return {folder: re.findall(r"`(\w+)`", uses) for folder, uses in rows}


USES = read_table()
# What setup fills and the kernels read.
LAYOUTS = ("kernels/layout.h", "kernels/layout_host.h")
CODE = {
    path.relative_to(ROOT / "src").as_posix(): code_of(path)
    for path in sorted((ROOT / "src").rglob("*"))
    if path.suffix in (".c", ".h", ".cpp", ".hpp", ".cuh")
}
LIBRARY = {file: code for file, code in CODE.items() if not file.startswith("cli/")}


def folder_of(path):
    return path.split("/")[0]


def includes(code):
    """Those of our private headers, however they are spelled."""
    found = re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', code, re.MULTILINE)
    return [name for mark, name in found if mark == '"' or folder_of(name) in USES]


def below(folder):
    return {folder, "core"}.union(*(below(other) for other in USES[folder]))


def files_with(pattern, files):
    return {file for file, code in files.items() if re.search(pattern, code)}


def test_every_folder_has_its_row():
    assert {folder_of(file) for file in CODE} == set(USES)


def test_includes_follow_the_table():
    assert not [
        (file, name)
        for file, code in LIBRARY.items()
        for name in includes(code)
        if ".." in name or folder_of(name) not in below(folder_of(file))
        if not (folder_of(file) == "setup" and name in LAYOUTS)
    ]


def test_no_folder_reaches_up_through_the_public_api():
    homes = {
        name: folder_of(file)
        for file, code in LIBRARY.items()
        for name in re.findall(r"^(?:sumac_status|void) (sumac_\w+)\(", code, re.MULTILINE)
    }
    assert len(homes) > 100
    assert not [
        (file, name)
        for file, code in LIBRARY.items()
        for name in re.findall(r"\bsumac_\w+", code)
        if name in homes and homes[name] not in below(folder_of(file))
    ]


def test_kernels_see_no_mesh_and_no_space():
    assert not {"mesh", "space", "setup"} & below("kernels")


def test_only_tensor_folders_count_corners_and_sides_by_the_dimension():
    dim = r"(?:[\w.>()-]*[.>_])?(?:dim|DIM)\b"
    counting = (
        rf"<<=? \(?{dim}|\b2 \* {dim}|{dim} \* 2\b|int_power\([^;]*, {dim}|{dim} == \d \? (?:12|8|6|4) :"
    )
    others = {file: code for file, code in CODE.items() if not re.search(r"(^|/)tensor/", file)}
    assert len(others) < len(CODE)
    assert files_with(counting, CODE)
    assert not [(file, match[0]) for file, code in others.items() for match in re.finditer(counting, code)]


def test_the_program_uses_only_the_public_api():
    program = {file: code for file, code in CODE.items() if file not in LIBRARY}
    assert not [
        (file, name) for file in program for name in includes(program[file]) if f"cli/{name}" not in program
    ]


def test_only_two_modules_call_mpi():
    assert files_with(r"\bP?MPIX?_[A-Z]\w*\b|\bmpi\.h", CODE) == {"comm/module_mpi.c", "cli/launch_module.c"}


def test_only_three_folders_ask_for_the_back_end():
    question = (
        r"\b(device_get_kind|DEVICE_HOST|DEVICE_CUDA|SUMAC_TOOLKIT|sumac_device_get_info|(cuda|kokkos)_\w+)\b"
        r'|"device/(backend|cuda|kokkos)|"(cuda|kokkos)'
    )
    assert {folder_of(file) for file in files_with(question, LIBRARY)} == {"device", "kernels", "linalg"}


def test_the_library_allocates_only_where_the_test_of_memory_sees_it():
    """The modules for MPI are libraries of their own, which cannot call ours."""
    allocators = (
        r"\b(malloc|calloc|realloc(array)?|posix_memalign|aligned_alloc|memalign|strn?dup|v?asprintf|getline"
        r"|getdelim|open_memstream|realpath|mmap)\s*\("
    )
    assert {
        (file, match[1]) for file, code in LIBRARY.items() for match in re.finditer(allocators, code)
    } == {
        ("core/memory.c", "calloc"),
        ("core/memory.c", "realloc"),
        ("device/host.c", "posix_memalign"),
        ("comm/module_metis.c", "malloc"),
        ("comm/module_mpi.c", "calloc"),
        ("comm/module_mpi.c", "realloc"),
    }


def test_the_library_never_prints_aborts_or_exits():
    assert not files_with(r"\b(abort|exit|_exit|assert|printf|puts|perror)\s*\(|\bstd(out|err)\b", LIBRARY)


def test_every_parallel_region_asks_how_many_threads_it_may_take():
    regions = {file: re.findall(r"#pragma omp parallel(?:.*\\\n)*.*", code) for file, code in LIBRARY.items()}
    assert sum(map(len, regions.values())) > 30
    assert not [
        (file, line) for file, lines in regions.items() for line in lines if "num_threads" not in line
    ]
