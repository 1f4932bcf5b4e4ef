"""The build under test, installed into a temporary folder. It is the folder that holds $SUMAC_PROGRAM.

A folder of tests that uses these fixtures has `'depends': installed_targets` in its meson.build.
"""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Installation:
    """A prefix, with the environment in which pkg-config, CMake and the shell find it."""

    def __init__(self, prefix):
        self.prefix = prefix
        (package,) = prefix.rglob("sumac.pc")
        self.libdir = package.parents[1]
        self.environment = dict(os.environ)
        folders = {"PATH": prefix / "bin", "PKG_CONFIG_PATH": package.parent, "CMAKE_PREFIX_PATH": prefix}
        for name, folder in folders.items():
            self.environment[name] = os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))
        # Meson points this at the build folder, whose libraries would stand in for the installed ones.
        kept = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        kept = [folder for folder in kept if folder and not list(Path(folder).glob("libsumac*"))]
        self.environment["LD_LIBRARY_PATH"] = os.pathsep.join(kept)

    def run(self, *command, cwd=None, **variables):
        """The standard output of a command that must succeed. Keywords go into its environment."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.prefix.parent,
            env={**self.environment, **{name: str(value) for name, value in variables.items()}},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{shlex.join(done.args)}\n{done.stdout}{done.stderr}"
        return done.stdout

    def flags(self, *arguments):
        """What compiles and links a program with these pkg-config packages, and lets it run."""
        flags = shlex.split(self.run("pkg-config", "--cflags", "--libs", *arguments))
        return [*flags, f"-Wl,-rpath,{self.libdir}"]


@pytest.fixture(scope="session")
def build_folder():
    return Path(os.environ.get("SUMAC_PROGRAM", ROOT / "build" / "sumac")).resolve().parent


@pytest.fixture(scope="session")
def build_options(build_folder):
    """Meson's options by name."""
    options = json.loads((build_folder / "meson-info" / "intro-buildoptions.json").read_text())
    return {option["name"]: option["value"] for option in options}


@pytest.fixture(scope="session")
def install_from(tmp_path_factory):
    """Installs a finished build. The prefix ends up in another place than it was configured or staged for."""

    def install(build):
        folder = tmp_path_factory.mktemp("install")
        command = ["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", folder / "stage"]
        subprocess.run(command, check=True)
        (headers,) = (folder / "stage").rglob("include/sumac")
        return Installation(headers.parents[1].rename(folder / "prefix"))

    return install


@pytest.fixture(scope="session")
def installed(install_from, build_folder, build_options):
    if build_options["b_sanitize"] not in ("none", []):
        pytest.skip("a library with sanitizers cannot be linked as users link it")
    return install_from(build_folder)


@pytest.fixture(scope="session")
def prefix(installed):
    return installed.prefix
