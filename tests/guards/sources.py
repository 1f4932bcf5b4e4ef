"""The text of the source tree."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def code_of(path):
    """A C file without its comments."""
    pattern = r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|(/\*.*?\*/|//[^\n]*)'
    return re.sub(pattern, lambda match: " " if match[1] else match[0], path.read_text(), flags=re.DOTALL)
