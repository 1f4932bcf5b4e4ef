"""The manual's code, links and names against the tree. docs/extending.md gives the rule for code."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

CHECKED = {"c", "cpp", "c++", "cuda", "fortran", "python"}
UNCHECKED = {"", "sh", "meson", "cmake", "ini", "make", "text", "toml"}
BLOCK = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.M | re.S)
GAP = re.compile(r"^ *(?:/\* \.\.\. \*/|(?://|#|!) \.\.\.)$", re.M)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def sections(text):
    """The text between headings. A line of code may start with # too."""
    masked = BLOCK.sub(lambda block: " " * len(block[0]), text)
    starts = [0, *(heading.start() for heading in re.finditer(r"^#+ ", masked, re.M))]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def links(page, text):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))):
        if not re.match(r"\w+:", target):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def bare(code):
    return "".join(f"\n{line.strip()}" for line in code.splitlines() if line.strip()) + "\n"


def quotes(code, source):
    """Whether the pieces between the gaps are whole lines of the source, in its order."""
    rest = bare(source)
    for piece in map(bare, GAP.split(code)):
        if piece not in rest:
            return False
        rest = rest[rest.index(piece) + len(piece) - 1 :]
    return True


def is_run(file):
    """Whether it is a test, is named by a test or a build file, or is included by a file that is run."""
    if not {ROOT / "examples", ROOT / "tests"} & set(file.parents):
        return False
    if file.match("test_*.py"):
        return True
    if file.suffix in {".h", ".hpp"}:
        sources = (other for other in file.parent.glob("*.c*") if f'"{file.name}"' in other.read_text())
        return any(map(is_run, sources))
    builders = [folder / name for folder in file.parents[:2] for name in ("meson.build", "CMakeLists.txt")]
    builders += (ROOT / "tests").glob("*/test_*.py")
    name = re.compile(rf"\b{re.escape(file.name)}\b|['\"]{file.stem.removeprefix('test_')}['\"]")
    return any(name.search(builder.read_text()) for builder in builders if builder.exists())


def test_a_quotation_needs_whole_lines_in_order_and_marked_gaps():
    source = "a();\n    b();\n\n    c();\nd();\n"
    assert quotes("b();\nc();\n", source)
    assert quotes("a();\n/* ... */\nd();\n", source)
    for wrong in ("a();\nd();\n", "d();\n// ...\na();\n", "b()\n", "a();\n# ...\na();\n"):
        assert not quotes(wrong, source)


@each_page
def test_code_is_quoted_from_a_file_that_the_tests_run(page):
    faults = []
    for section in sections(page.read_text()):
        files = [file for file, _ in links(page, section) if file.is_file() and is_run(file)]
        for language, code in BLOCK.findall(section):
            assert language in CHECKED | UNCHECKED
            if language in CHECKED and not any(quotes(code, file.read_text()) for file in files):
                faults.append(f"none of {[file.name for file in files]} has:\n{code}")
    assert not faults, "\n".join(faults)


@each_page
def test_links_lead_to_files_and_headings(page):
    for file, anchor in links(page, page.read_text()):
        assert file.exists(), f"there is no {file}"
        assert not anchor or anchor in anchors(file), f"{file.name} has no heading for #{anchor}"


@pytest.fixture(scope="module")
def known_names():
    """The headers' names, and those that are no C: variables of the environment, build targets, datasets."""
    name = r"(?:sumac|SUMAC)_\w+"
    found = set()
    for header in (ROOT / "include").rglob("*.h*"):
        found.update(re.findall(name, re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)))
    folders = [path.parent for path in ROOT.glob("*/meson.build")] + [ROOT / "src", ROOT / "bench"]
    for file in [ROOT / "meson.build", *(file for folder in folders for file in folder.rglob("*"))]:
        if file.suffix in {".c", ".cpp", ".py"} and file.parent.name != "docs":
            found.update(re.findall(rf'"({name})"', file.read_text()))
        elif file.name == "meson.build" or file.suffix in {".in", ".cmake", ".f90"}:
            found.update(re.findall(name, file.read_text()))
    return found


@each_page
def test_names_exist(page, known_names):
    """Code is checked against its file. A name that ends in _ stands for a family."""
    prose = BLOCK.sub(lambda block: "" if block[1] in CHECKED else block[0], page.read_text())
    names = set(re.findall(r"\b(?:sumac|SUMAC)_\w+\b(?!\.(?:hpp|h|c|o)\b)", prose)) - known_names
    families = {name for name in names if name.endswith("_")}
    assert names == {name for name in families if any(known.startswith(name) for known in known_names)}
